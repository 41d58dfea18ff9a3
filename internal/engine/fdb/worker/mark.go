package fdbworker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/backup"
	fdbagent "theseus.dev/theseus/internal/engine/fdb/agent"
)

// startPatience is how long the stream's first pod may take to begin it.
const startPatience = 2 * time.Minute

// mark copies nothing. It waits until the stream has all that was acknowledged, and lists its files.
func mark(ctx context.Context, job *backup.Job, part *backup.PartWriter) error {
	v, err := enter(ctx, job)
	if err != nil {
		return err
	}
	image, imageErr := fdbagent.FindImage(ctx, "")
	at, err := v.awaitStream(ctx)
	if err := cmp.Or(imageErr, err); err != nil {
		return err
	}
	files, err := listStream(ctx, job.Store, at.Stream)
	if err == nil {
		files, err = needed(ctx, job.Store, files, at)
	}
	if errors.Is(err, backup.ErrMissing) {
		return fmt.Errorf("%w: remove spec.backup and put it back, so that another stream begins", err)
	} else if err != nil {
		return err
	}
	for _, f := range files {
		if err := part.AddStored(ctx, dataRoot, f.key); err != nil {
			return err
		}
	}
	at.Since = files[0].begin
	return backup.Describe(part, server+image.Release, at)
}

func (v visit) awaitStream(ctx context.Context) (point, error) {
	promised, err := v.db.Version(ctx)
	if err != nil {
		return point{}, err
	}
	for seen := time.Now(); time.Since(seen) < startPatience; {
		s, err := v.status(ctx)
		if err != nil || !agent.Pause(ctx, poll) {
			return point{}, cmp.Or(ctx.Err(), err)
		}
		if at := (point{Stream: v.streamOf(s), Version: s.LatestRestorablePoint.Version}); at.Stream != "" && at.Version >= promised {
			return at, nil
		} else if at.Stream != "" {
			seen = time.Now()
		}
	}
	return point{}, errors.New("the continuous backup is not running: see the cluster's condition BackedUp")
}
