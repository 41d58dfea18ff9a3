package backup

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
)

// earlier lists, oldest first, the backups that this life of the cluster began before the store's own.
// Nothing else is ever deleted or built upon.
func (s *Store) earlier(ctx context.Context) ([]Entry, error) {
	ids, _, err := s.folders(ctx)
	if err != nil {
		return nil, err
	}
	return s.entries(ctx, slices.DeleteFunc(ids, func(id string) bool { return !s.Follows(id) }))
}

// Follows tells that the ID is that of such a backup.
func (s *Store) Follows(id string) bool {
	_, life := splitID(id)
	_, own := splitID(s.ID)
	return idPattern.MatchString(id) && life == own && id < s.ID
}

// expired picks from the earlier backups those that neither rule keeps. The new one counts as the first.
func expired(earlier []Entry, keep, keepDays int, now time.Time) (ids []string) {
	kept := 1
	for _, e := range slices.Backward(earlier) {
		switch began, _ := splitID(e.Location.ID); {
		case e.Problem != nil:
		case kept < keep || began.After(now.AddDate(0, 0, -keepDays)):
			kept++
		default:
			ids = append(ids, e.Location.ID)
		}
	}
	return ids
}

// expire deletes the manifests first, so that no backup ever lacks a file.
func (s *Store) expire(ctx context.Context, ids []string) error {
	for _, id := range slices.Backward(ids) {
		if err := s.Delete(ctx, "", path.Join(id, manifestName)); err != nil {
			return err
		}
	}
	return s.sweep(ctx)
}

// sweep deletes from earlier folders what no manifest lists. It reads the objects before the
// manifests, so that it never judges a file by an older picture.
func (s *Store) sweep(ctx context.Context) error {
	objects, err := s.Objects(ctx, "", "")
	if err != nil {
		return err
	}
	entries, err := s.Siblings(ctx)
	if err != nil {
		return err
	}
	return s.Delete(ctx, "", s.unused(objects, entries)...)
}

// unused spares whatever a manifest that cannot be read may list.
func (s *Store) unused(objects map[string]int64, entries []Entry) []string {
	used, unknownUpTo := map[string]bool{}, ""
	for _, e := range entries {
		used[path.Join(e.Location.ID, manifestName)] = true
		for _, f := range e.Manifest.Files() {
			used[f.Key] = true
		}
		if e.Problem != nil {
			unknownUpTo = max(unknownUpTo, e.Location.ID)
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(objects)), func(key string) bool {
		id, _, _ := strings.Cut(key, "/")
		return used[key] || !s.Follows(id) || id <= unknownUpTo
	})
}
