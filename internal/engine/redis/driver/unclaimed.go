package driver

import (
	"context"
	"slices"
	"strconv"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/engine/redis/wire"
)

// findUnclaimed looks into the slots that no server claims, and that none gives to an absent node.
// It sends no command while there are none.
func (v *view) findUnclaimed(ctx context.Context, absent []planner.Node) planner.Unclaimed {
	unclaimed := v.unclaimedSlots(absent)
	primaries := slices.DeleteFunc(slices.Clone(v.servers), func(s *server) bool { return !s.self.primary })
	if len(unclaimed) == 0 || slices.ContainsFunc(primaries, func(s *server) bool { return s.loading }) {
		return planner.Unclaimed{}
	}
	found, keyless := planner.Unclaimed{Dropped: map[string]planner.Slots{}}, unclaimed
	for _, s := range primaries {
		held, heldErr := s.slotsWithKeys(ctx, unclaimed)
		hides, hidesErr := s.hidesKeys(ctx)
		if heldErr != nil || hidesErr != nil {
			return planner.Unclaimed{}
		}
		if hides {
			found.Hiding = append(found.Hiding, s.Member)
		}
		found.Dropped[s.Member], keyless = held, keyless.Minus(held)
	}
	found.Vacant = keyless
	for _, s := range primaries {
		credited := v.creditedTo(s)
		found.Vacant = found.Vacant.Minus(credited)
		found.Dropped[s.Member] = found.Dropped[s.Member].Plus(credited.Common(keyless)).Minus(s.slotsOfOthers())
	}
	return found
}

func (v *view) unclaimedSlots(absent []planner.Node) planner.Slots {
	var claimed []planner.Range
	for _, s := range v.servers {
		claimed = append(claimed, s.self.slots...)
	}
	for _, node := range absent {
		claimed = append(claimed, node.Slots...)
	}
	return planner.AllSlots().Minus(planner.NewSlots(claimed...))
}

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
	commands := make([]wire.Command, len(slots))
	for i, slot := range slots {
		commands[i] = wire.Command{"CLUSTER", "GETKEYSINSLOT", strconv.Itoa(slot), "1"}
	}
	var held []planner.Range
	for i, reply := range s.Pipeline(ctx, wire.Patience, commands...) {
		keys, err := reply.Strings()
		if err != nil {
			return nil, err
		}
		if len(keys) > 0 {
			held = append(held, planner.Range{First: slots[i], Last: slots[i]})
		}
	}
	return planner.NewSlots(held...), nil
}

// creditedTo returns the slots that any server takes to be the owner's.
func (v *view) creditedTo(owner *server) planner.Slots {
	var credited []planner.Range
	for _, s := range v.servers {
		if known := s.nodes[owner.self.id]; known != nil {
			credited = append(credited, known.slots...)
		}
	}
	return planner.NewSlots(credited...)
}

// slotsOfOthers includes those that the server has just handed over, whose new owner may have
// been read a moment too early.
func (t *table) slotsOfOthers() planner.Slots {
	var slots []planner.Range
	for _, n := range t.nodes {
		if n != t.self {
			slots = append(slots, n.slots...)
		}
	}
	return planner.NewSlots(slots...)
}
