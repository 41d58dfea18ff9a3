package driver

import (
	"context"
	"slices"

	"theseus.dev/theseus/internal/engine/redis/planner"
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
