package driver

import (
	"context"
	"errors"

	"theseus.dev/theseus/internal/engine/redis/planner"
)

// findKeyless notes which of the slots that a stranger claims too are empty on each primary.
func (v *view) findKeyless(ctx context.Context, servers *planner.Servers) {
	for _, s := range v.servers {
		described := servers.Answered[s.Member]
		var contested planner.Slots
		for _, stranger := range described.Strangers {
			contested = contested.Plus(s.self.slots.Common(v.byMember[stranger].self.slots))
		}
		if len(contested) == 0 || s.loading || len(described.Moves) > 0 {
			continue
		}
		held, heldErr := s.slotsWithKeys(ctx, contested)
		if hides, hidesErr := s.hidesKeys(ctx); heldErr == nil && hidesErr == nil && !hides {
			described.Keyless = contested.Minus(held)
		}
	}
}

// releaseSlots deletes no key. It claims the slots again if a client has written there since the observation.
func (d *Driver) releaseSlots(ctx context.Context, step planner.ReleaseSlots) error {
	s, err := d.seen.server(step.Member)
	if err != nil {
		return err
	}
	if err := s.Do(ctx, withRanges(step.Slots, "CLUSTER", "DELSLOTSRANGE")...).Err(); err != nil {
		return err
	}
	if err := s.checkNoKeysIn(ctx, step.Slots); err != nil {
		return errors.Join(err, s.Do(ctx, withRanges(step.Slots, "CLUSTER", "ADDSLOTSRANGE")...).Err())
	}
	// A peer that still believed in the claim could press it on the rival, which would delete its keys.
	return inParallel(d.seen.servers, func(peer *server) error {
		known := peer.nodes[s.self.id]
		if peer == s || known == nil || len(known.slots.Common(step.Slots)) == 0 {
			return nil
		}
		return peer.Do(ctx, withRanges(known.slots.Common(step.Slots), "CLUSTER", "DELSLOTSRANGE")...).Err()
	})
}

func (s *server) checkNoKeysIn(ctx context.Context, released planner.Slots) error {
	st, err := s.readState(ctx)
	if err != nil {
		return err
	}
	now := &server{Target: s.Target, session: s.session, state: st}
	held, heldErr := now.slotsWithKeys(ctx, released)
	hides, hidesErr := now.hidesKeys(ctx)
	if err := errors.Join(heldErr, hidesErr); err != nil || len(held) == 0 && !hides {
		return err
	}
	return errors.New("it has keys in those slots by now")
}
