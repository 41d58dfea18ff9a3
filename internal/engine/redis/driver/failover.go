package driver

import (
	"context"
	"errors"
	"fmt"
	"time"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/engine/redis/wire"
)

// catchUpTime is how long a candidate is given to become fit to stand.
const catchUpTime = 500 * time.Millisecond

// failOver runs one election at a time: two at once can split the vote, with writes paused.
func (d *Driver) failOver(ctx context.Context, steps []planner.Failover) error {
	var errs []error
	held, deadline := 0, time.Now().Add(timeSlice)
	for _, step := range steps {
		from, to, err := d.seen.pair(step.From, step.To)
		switch {
		case err != nil:
		case time.Now().After(deadline) || !d.elections.allow(from, to, time.Now()):
			held++
		default:
			err = d.handOver(ctx, from, to)
		}
		errs = append(errs, failed(step, err))
	}
	if held > 0 && held == len(steps) {
		return pause(ctx, holdTime)
	}
	return errors.Join(errs...)
}

func (d *Driver) handOver(ctx context.Context, from, to *server) error {
	primary, err := from.readState(ctx)
	if err != nil || primary.self.follows == to.self.id {
		return err
	}
	nodeTimeout, err := to.nodeTimeout(ctx)
	if err != nil {
		return err
	}
	if fit, err := d.awaitFit(ctx, to, primary, from.Member); !fit {
		return err
	}
	d.elections.busyUntil = time.Now().Add(electionTime)
	if err := to.Do(ctx, "CLUSTER", "FAILOVER").Err(); err != nil {
		if wire.IsReply(err) {
			d.elections.busyUntil = time.Time{}
		}
		return err
	}
	err = d.awaitHandover(ctx, from, to)
	if d.seen.rationsElections() {
		d.elections.ban(from, to, nodeTimeout, time.Now())
	}
	return err
}

// awaitFit waits until the candidate can win at once. It fails one that lacks the data: a
// replica that has never synced can be elected, and then empties its shard.
func (d *Driver) awaitFit(ctx context.Context, to *server, primary *state, primaryName string) (bool, error) {
	return poll(ctx, catchUpTime, func() (bool, error) {
		candidate, err := to.readState(ctx)
		if err != nil {
			return false, err
		}
		if !candidate.copies(primary) {
			return false, fmt.Errorf("it is not a synced replica of %s", primaryName)
		}
		informed := candidate.currentEpoch >= d.seen.epoch.Load() && candidate.knowsEpoch(d.seen.wonEpoch)
		link := candidate.nodes[primary.self.id]
		return informed && link != nil && link.connected && candidate.offset >= primary.offset, nil
	})
}

// knowsEpoch tells whether the server has heard from the winner of that election, or of a later
// one. Until then it would not count the winner's vote.
func (t *table) knowsEpoch(epoch int64) bool {
	for _, n := range t.nodes {
		if n.primary && n.epoch >= epoch {
			return true
		}
	}
	return false
}

// awaitHandover waits for the old primary to step down, which is when writes resume.
func (d *Driver) awaitHandover(ctx context.Context, from, to *server) error {
	done, err := poll(ctx, electionTime, func() (bool, error) {
		old, err := from.readState(ctx)
		if err != nil || old.self.follows != to.self.id {
			return false, err
		}
		if winner := old.nodes[to.self.id]; winner != nil {
			d.seen.wonEpoch = winner.epoch
		}
		return true, nil
	})
	if done {
		d.elections.busyUntil = time.Time{}
	} else if err == nil {
		err = fmt.Errorf("it was not elected in time, and %s stays the primary", from.Member)
	}
	return err
}

func (s *server) nodeTimeout(ctx context.Context) (time.Duration, error) {
	const key = "cluster-node-timeout"
	values, err := s.Do(ctx, "CONFIG", "GET", key).Fields()
	if err != nil {
		return 0, err
	}
	milliseconds, err := values.Int(key)
	return time.Duration(milliseconds) * time.Millisecond, err
}
