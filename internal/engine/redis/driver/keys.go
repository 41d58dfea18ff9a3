package driver

import (
	"context"
	"strconv"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/engine/redis/wire"
)

// hidesKeys tells that the server may have keys that slotsWithKeys cannot see. Since it has had
// atomic moves, Redis lists none in a slot that it does not own.
func (s *server) hidesKeys(ctx context.Context) (bool, error) {
	if s.keys == 0 || s.software.Migration != planner.AtomicImport {
		return s.otherDatabases, nil
	}
	commands := []wire.Command{{"MULTI"}, {"DBSIZE"}}
	for _, slot := range numbers(s.self.slots) {
		commands = append(commands, wire.Command{"CLUSTER", "COUNTKEYSINSLOT", strconv.Itoa(slot)})
	}
	replies := s.Pipeline(ctx, wire.Patience, append(commands, wire.Command{"EXEC"})...)
	counts, err := replies[len(commands)].Numbers()
	if err != nil || len(counts) == 0 {
		return true, err
	}
	hidden := counts[0]
	for _, count := range counts[1:] {
		hidden -= count
	}
	return hidden > 0, nil
}

func (s *server) slotsWithKeys(ctx context.Context, among planner.Slots) (planner.Slots, error) {
	if s.keys == 0 {
		return nil, nil
	}
	slots := numbers(among)
	lists, err := s.keysIn(ctx, slots, 1)
	if err != nil {
		return nil, err
	}
	var held []planner.Range
	for i, keys := range lists {
		if len(keys) > 0 {
			held = append(held, planner.Range{First: slots[i], Last: slots[i]})
		}
	}
	return planner.NewSlots(held...), nil
}

// keysIn lists at most limit keys for each slot.
func (s *server) keysIn(ctx context.Context, slots []int, limit int) (keys [][]string, err error) {
	commands := make([]wire.Command, len(slots))
	for i, slot := range slots {
		commands[i] = wire.Command{"CLUSTER", "GETKEYSINSLOT", strconv.Itoa(slot), strconv.Itoa(limit)}
	}
	keys = make([][]string, len(slots))
	for i, reply := range s.Pipeline(ctx, wire.Patience, commands...) {
		if keys[i], err = reply.Strings(); err != nil {
			return nil, err
		}
	}
	return keys, nil
}
