package driver

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/engine/redis/wire"
)

// laneCount is how many connections share a batch of SETSLOTs on Valkey. It answers each only
// when its replicas have it, which defeats a pipeline, but it waits for all clients at once.
const laneCount = 32

func setSlot(slot int, change ...string) wire.Command {
	return append(wire.Command{"CLUSTER", "SETSLOT", strconv.Itoa(slot)}, change...)
}

func (s *server) setSlots(ctx context.Context, slots []int, change ...string) error {
	commands := make([]wire.Command, len(slots))
	for i, slot := range slots {
		commands[i] = setSlot(slot, change...)
	}
	return s.sendMarks(ctx, commands)
}

// claim makes the server the owner of slots that it is importing.
//
// Closing a marked slot raises the epoch and tells every node, each of which then syncs a file.
// Where commands run in order, only the first and the last slot need to do that.
func (s *server) claim(ctx context.Context, slots []int) error {
	var commands []wire.Command
	for i, slot := range slots {
		if !s.replicatesMarks() && i > 0 && i < len(slots)-1 {
			commands = append(commands, setSlot(slot, "STABLE"))
		}
		commands = append(commands, setSlot(slot, "NODE", s.self.id))
	}
	return s.sendMarks(ctx, commands)
}

func (s *server) replicatesMarks() bool { return s.software.Product == planner.Valkey }

func (s *server) sendMarks(ctx context.Context, commands []wire.Command) (err error) {
	if s.replicatesMarks() && len(commands) > 1 {
		err = s.spread(ctx, commands)
	} else {
		err = wire.FirstError(s.Pipeline(ctx, wire.Patience, commands...))
	}
	if err != nil {
		return fmt.Errorf("marking slots on %s: %w", s.Member, err)
	}
	return nil
}

// spread sends the commands over several connections, and returns one error at most.
func (s *server) spread(ctx context.Context, commands []wire.Command) error {
	shares := slices.Collect(slices.Chunk(commands, (len(commands)+laneCount-1)/laneCount))
	lanes, err := s.openLanes(ctx, s.self.id, len(shares))
	if err != nil {
		return err
	}
	var group errgroup.Group
	for i, share := range shares {
		group.Go(func() error { return wire.FirstError(lanes[i].Pipeline(ctx, wire.Patience, share...)) })
	}
	return group.Wait()
}
