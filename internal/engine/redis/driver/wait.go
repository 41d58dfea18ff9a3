package driver

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	parallelism = 128
	// timeSlice is how long Start goes on taking up new work.
	timeSlice = time.Second
	// holdTime is spent on a step that must wait, so that a caller that repeats it does not spin.
	holdTime = 50 * time.Millisecond
)

// inParallel does all the items, whichever fail.
func inParallel[T any](items []T, do func(T) error) error {
	errs := make([]error, len(items))
	var group errgroup.Group
	group.SetLimit(parallelism)
	for i, item := range items {
		group.Go(func() error {
			errs[i] = do(item)
			return nil
		})
	}
	_ = group.Wait()
	return errors.Join(errs...)
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// poll asks until the answer is yes or the time is up, and returns the last answer.
func poll(ctx context.Context, limit time.Duration, done func() (bool, error)) (bool, error) {
	const first, longest = time.Millisecond, 10 * time.Millisecond
	deadline := time.Now().Add(limit)
	for interval := first; ; interval = min(2*interval, longest) {
		if ok, err := done(); ok || err != nil || time.Now().After(deadline) {
			return ok && err == nil, err
		}
		if err := pause(ctx, interval); err != nil {
			return false, err
		}
	}
}
