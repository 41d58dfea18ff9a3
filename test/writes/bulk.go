package writes

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	batchSize       = 1000
	parallelBatches = 4
	attemptTimeout  = 10 * time.Second
	batchTimeout    = time.Minute
	keysToName      = 5
)

// Fill writes n values of size bytes as fast as it can. Verify checks them too.
func (c *Checker) Fill(ctx context.Context, n, size int) error {
	writes := make([]write, n)
	for i := range writes {
		writes[i] = c.next(size)
	}
	return inBatches(ctx, writes, func(ctx context.Context, batch []write) error {
		entries := make([]Entry, len(batch))
		for i, w := range batch {
			entries[i] = c.entry(w)
		}
		if err := c.store.Put(ctx, entries); err != nil {
			return fmt.Errorf("filling: %w", err)
		}
		c.acknowledge(batch...)
		return nil
	})
}

// Verify reads back every write acknowledged so far. If one cannot be read, it returns an error
// and no verdict.
func (c *Checker) Verify(ctx context.Context) (Report, error) { return c.VerifyIn(ctx, c.store) }

// VerifyIn is Verify on another store, to which the writes should have been copied.
func (c *Checker) VerifyIn(ctx context.Context, store Store) (Report, error) {
	c.mu.Lock()
	report, writes := c.report, slices.Clone(c.acknowledged)
	c.mu.Unlock()

	var missing []string
	err := inBatches(ctx, writes, func(ctx context.Context, batch []write) error {
		keys, err := c.missingOf(ctx, store, batch)
		c.mu.Lock()
		defer c.mu.Unlock()
		missing = append(missing, keys...)
		return err
	})
	if err != nil {
		return Report{}, err
	}
	slices.Sort(missing)
	report.Acknowledged, report.Missing = len(writes), len(missing)
	report.MissingKeys = missing[:min(len(missing), keysToName)]
	return report, nil
}

func (c *Checker) missingOf(ctx context.Context, store Store, batch []write) ([]string, error) {
	keys := make([]string, len(batch))
	for i, w := range batch {
		keys[i] = c.key(w)
	}
	values, err := store.Get(ctx, keys)
	if err != nil {
		return nil, fmt.Errorf("reading back: %w", err)
	}
	var missing []string
	for i, w := range batch {
		if value, found := values[keys[i]]; !found || value != w.value() {
			missing = append(missing, keys[i])
		}
	}
	return missing, nil
}

func inBatches(ctx context.Context, writes []write, do func(context.Context, []write) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelBatches)
	for batch := range slices.Chunk(writes, batchSize) {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return retry(ctx, func(ctx context.Context) error { return do(ctx, batch) })
		})
	}
	return group.Wait()
}

// retry gives a client whose picture of the cluster is out of date the time to notice.
func retry(ctx context.Context, do func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	for {
		attempt, cancelAttempt := context.WithTimeout(ctx, attemptTimeout)
		err := do(attempt)
		cancelAttempt()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(50 * time.Millisecond):
		}
	}
}
