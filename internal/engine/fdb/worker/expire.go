package fdbworker

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"theseus.dev/theseus/internal/backup"
)

// expire keeps each stream from the oldest backup that it has on, so that every time since can be restored.
func expire(ctx context.Context, job *backup.Job, kept []backup.Manifest) error {
	oldest := map[string]horizon{}
	for _, m := range slices.Backward(kept) {
		at, err := backup.DetailsOf[point](m.Parts[0])
		if err != nil {
			return err
		}
		oldest[at.Stream] = horizon{at.Since, m.Began.Add(-time.Hour)}
	}
	streams, err := job.Store.Objects(ctx, indexRoot, "")
	for _, name := range slices.Sorted(maps.Keys(streams)) {
		id, isStream := strings.CutPrefix(name, streamPrefix)
		if from, used := oldest[name]; used {
			err = cmp.Or(err, from.trim(ctx, clock{job.Store, name}))
		} else if isStream && job.Store.Follows(id) {
			err = cmp.Or(err, dropStream(ctx, job.Store, name))
		}
	}
	return err
}

// horizon is where the part of a stream that is kept begins.
type horizon struct {
	version int64
	time    time.Time
}

// trim does what `fdbbackup expire` does, which may delete one of two logs of a version that a manifest both lists.
func (h horizon) trim(ctx context.Context, c clock) error {
	files, filesErr := listStream(ctx, c.store, c.stream)
	pages, err := c.store.Objects(ctx, "", c.stream)
	if err := cmp.Or(filesErr, err); err != nil {
		return err
	}
	var keys []string
	for _, f := range files {
		if f.end < h.version {
			keys = append(keys, f.key)
		}
	}
	old := slices.DeleteFunc(slices.Sorted(maps.Keys(pages)), func(page string) bool { return page >= c.page(h.time) })
	return cmp.Or(c.store.Delete(ctx, dataRoot, keys...), c.store.Delete(ctx, "", old...))
}

// dropStream deletes last the object by which the stream is found.
func dropStream(ctx context.Context, store *backup.Store, name string) error {
	for _, root := range []string{dataRoot, ""} {
		objects, err := store.Objects(ctx, root, name)
		if err := cmp.Or(err, store.Delete(ctx, root, slices.Collect(maps.Keys(objects))...)); err != nil {
			return err
		}
	}
	return store.Delete(ctx, indexRoot, name)
}
