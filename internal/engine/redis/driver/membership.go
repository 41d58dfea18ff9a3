package driver

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/engine/redis/wire"
)

// assignSlots relies on the server to refuse a slot that it knows to have an owner.
func (d *Driver) assignSlots(ctx context.Context, step planner.AssignSlots) error {
	s, err := d.seen.server(step.Member)
	if err != nil {
		return err
	}
	missing := step.Slots.Minus(s.self.slots)
	if len(missing) == 0 {
		return nil
	}
	if err := d.giveEpoch(ctx, s); err != nil {
		return err
	}
	return s.Do(ctx, withRanges(missing, "CLUSTER", "ADDSLOTSRANGE")...).Err()
}

func withRanges(slots planner.Slots, command ...string) wire.Command {
	for _, r := range slots {
		command = append(command, strconv.Itoa(r.First), strconv.Itoa(r.Last))
	}
	return command
}

func (d *Driver) replicate(ctx context.Context, step planner.Replicate) error {
	s, primary, err := d.seen.pair(step.Member, step.Primary)
	if err != nil || s.self.follows == primary.self.id {
		return err
	}
	// The server checks this again at the last moment, with a less helpful error.
	if s.self.primary && (s.keys > 0 || len(s.self.slots) > 0) {
		return fmt.Errorf("it is a primary with %d keys and %d slots, which following %s would discard",
			s.keys, s.self.slots.Count(), primary.Member)
	}
	if known := s.nodes[primary.self.id]; known == nil || !known.primary {
		return pause(ctx, holdTime) // They have yet to meet.
	}
	if !primary.foreign {
		if err := errors.Join(primary.admitReplicas(ctx), s.admitReplicas(ctx)); err != nil {
			return err
		}
	}
	return s.Do(ctx, "CLUSTER", "REPLICATE", primary.self.id).Err()
}

// admitReplicas turns on the shard's replication user, which a new server starts without.
func (s *server) admitReplicas(ctx context.Context) error {
	user, err := s.replicationUser(ctx)
	if err != nil {
		return err
	}
	return s.Do(ctx, "ACL", "SETUSER", user, "on").Err()
}

func (s *server) replicationUser(ctx context.Context) (string, error) {
	const key = "masteruser"
	values, err := s.Do(ctx, "CONFIG", "GET", key).Fields()
	return values[key], err
}

// forget goes to all servers at once, since any that remembers the node teaches it to the others
// when their ban ends. A replica cannot forget its primary, and must first be given another.
func (d *Driver) forget(ctx context.Context, step planner.Forget) error {
	if s := d.seen.byID[step.ID]; s != nil {
		return fmt.Errorf("node %s is %s, which is running", step.ID, s.Member)
	}
	return forgetOn(ctx, d.seen.servers, step.ID)
}

func forgetOn(ctx context.Context, servers []*server, id string) error {
	return inParallel(servers, func(s *server) error {
		if s.nodes[id] == nil || s.self.follows == id {
			return nil
		}
		if err := s.Do(ctx, "CLUSTER", "FORGET", id).Err(); err != nil && !wire.Said(err, "Unknown node") {
			return fmt.Errorf("on %s: %w", s.Member, err)
		}
		return nil
	})
}
