package driver

import (
	"context"
	"time"

	"theseus.dev/theseus/internal/engine/redis/planner"
)

// promote asks for votes wherever there are enough voters, since they keep two replicas from both winning.
func (d *Driver) promote(ctx context.Context, step planner.Promote) error {
	s, err := d.seen.server(step.Member)
	if err != nil {
		return err
	}
	if time.Now().Before(d.elections.busyUntil) {
		return pause(ctx, holdTime)
	}
	// The replica may have turned to a newly elected primary since it was observed.
	if now, err := s.readState(ctx); err != nil || now.self.follows != s.self.follows {
		return err
	}
	mode := "FORCE"
	if step.Unelected {
		mode = "TAKEOVER"
	}
	if err := s.Do(ctx, "CLUSTER", "FAILOVER", mode).Err(); err != nil {
		return err
	}
	won, err := poll(ctx, timeSlice, func() (bool, error) {
		now, err := s.readState(ctx)
		return err == nil && now.self.primary, err
	})
	if !won {
		d.elections.busyUntil = time.Now().Add(electionTime)
	}
	return err
}

// inherit raises the epoch first, so that the claim outbids the lost primary's.
func (d *Driver) inherit(ctx context.Context, step planner.Inherit) error {
	s, err := d.seen.server(step.Member)
	if err != nil {
		return err
	}
	if err := s.Do(ctx, "CLUSTER", "BUMPEPOCH").Err(); err != nil {
		return err
	}
	return s.setSlots(ctx, numbers(step.Slots), "NODE", s.self.id)
}
