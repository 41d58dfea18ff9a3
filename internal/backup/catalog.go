package backup

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"gocloud.dev/blob"
)

// Entry is a folder that has a manifest.
type Entry struct {
	Location Location
	Manifest Manifest
	// Problem says why the manifest cannot be read.
	Problem error
}

// Manifest reads that of one backup.
func (s *Store) Manifest(ctx context.Context, id string) (Manifest, error) {
	key := path.Join(id, manifestName)
	m, err := ReadDocument[Manifest](ctx, s, key)
	if err != nil {
		return m, err
	}
	if err := m.check(); err != nil {
		return m, &unreadableError{fmt.Errorf("%s %w", s.Path(File{Key: key}), err)}
	}
	return m, nil
}

// folders lists in order those that are named like backups, and the others.
func (s *Store) folders(ctx context.Context) (ids, others []string, err error) {
	err = s.list(ctx, asPrefix(s.Folder), "/", func(object *blob.ListObject) {
		if name := path.Base(object.Key); object.IsDir && idPattern.MatchString(name) {
			ids = append(ids, name)
		} else if object.IsDir && !strings.HasSuffix("/"+object.Key, "//") && name != "." && name != ".." {
			others = append(others, name)
		}
	})
	slices.Sort(ids)
	return ids, others, err
}

// entries leaves out the folders that have no manifest.
func (s *Store) entries(ctx context.Context, ids []string) (entries []Entry, err error) {
	for _, id := range ids {
		m, err := s.Manifest(ctx, id)
		if _, unreadable := errors.AsType[*unreadableError](err); unreadable || err == nil {
			entries = append(entries, Entry{Location: s.At(id), Manifest: m, Problem: err})
		} else if !errors.Is(err, ErrMissing) {
			return nil, err
		}
	}
	return entries, nil
}

// Catalog lists the backups of the store's folder and, down to that depth, of the folders below it.
// Those of one cluster come oldest first.
func (s *Store) Catalog(ctx context.Context, depth int) ([]Entry, error) {
	if s.ID != "" {
		return s.entries(ctx, []string{s.ID})
	}
	ids, others, err := s.folders(ctx)
	if err != nil {
		return nil, err
	}
	if len(ids) > 0 || depth == 0 {
		return s.entries(ctx, ids)
	}
	var all []Entry
	for _, name := range others {
		below := *s
		below.Folder = path.Join(s.Folder, name)
		found, err := below.Catalog(ctx, depth-1)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// Siblings lists all backups of the store's folder, whichever of them the store names.
func (s *Store) Siblings(ctx context.Context) ([]Entry, error) {
	cluster := *s
	cluster.ID = ""
	return cluster.Catalog(ctx, 0)
}

// Resolve reads the manifest of the store's backup or, if it names none, of the newest in its folder.
// It never passes over one that is damaged: that choice is the user's.
func (s *Store) Resolve(ctx context.Context) (Manifest, error) {
	ids, _, err := s.folders(ctx)
	if err != nil {
		return Manifest{}, err
	}
	for _, id := range slices.Backward(ids) {
		if s.ID != "" && id != s.ID {
			continue
		}
		if m, err := s.Manifest(ctx, id); !errors.Is(err, ErrMissing) {
			m.ID = id
			return m, err
		}
	}
	return Manifest{}, fmt.Errorf("there is no finished backup at %s: `theseus backup list` shows those of a bucket", s.Location)
}

// Unlock makes the store fit to download a backup's files.
func (s *Store) Unlock(m Manifest) error {
	switch {
	case m.Recipient == "":
		s.identity = nil
	case s.identity == nil:
		return fmt.Errorf("the backup is encrypted: give the key of %s", m.Recipient)
	case m.Recipient != s.recipient():
		return fmt.Errorf("the backup is encrypted to %s, and this key is that of %s: give the other", m.Recipient, s.recipient())
	}
	return nil
}

// checkPresent finds a file that is missing or cut short, without reading any.
func (s *Store) checkPresent(ctx context.Context, files []File) error {
	byRoot := map[string]map[string]int64{}
	for _, f := range files {
		if byRoot[f.Root] == nil {
			sizes, err := s.Objects(ctx, f.Root, "")
			if err != nil {
				return err
			}
			byRoot[f.Root] = sizes
		}
		if size, found := byRoot[f.Root][f.Key]; !found {
			return fmt.Errorf("%s %w", s.Path(f), ErrMissing)
		} else if size != f.Bytes {
			return fmt.Errorf("%s is damaged: it has %d bytes, and was stored with %d", s.Path(f), size, f.Bytes)
		}
	}
	return nil
}
