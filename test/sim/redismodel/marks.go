package redismodel

import (
	"slices"

	"theseus.dev/theseus/internal/engine/redis/planner"
)

// mark is slots that are open towards one peer.
type mark struct {
	peer  *node
	slots planner.Slots
}

// marks are never changed in place, so that a replica can share its primary's.
type marks []mark

func (all marks) with(peer *node, slots planner.Slots) marks {
	return append(all.closed(slots), mark{peer, slots})
}

func (all marks) closed(slots planner.Slots) marks {
	var rest marks
	for _, m := range all {
		if m.slots = m.slots.Minus(slots); len(m.slots) > 0 {
			rest = append(rest, m)
		}
	}
	return rest
}

func (all marks) without(peer *node) marks {
	return slices.DeleteFunc(slices.Clone(all), func(m mark) bool { return m.peer == peer })
}

func (all marks) slots() planner.Slots {
	var slots planner.Slots
	for _, m := range all {
		slots = slots.Plus(m.slots)
	}
	return slots
}

func (all marks) peerAt(slot int) *node {
	for _, m := range all {
		if contains(m.slots, slot) {
			return m.peer
		}
	}
	return nil
}
