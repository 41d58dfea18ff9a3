package driver

import (
	"context"
	"fmt"
	"slices"

	"theseus.dev/theseus/internal/engine/redis/planner"
)

// searchesPerPass bounds what a new driver costs a large cluster. Later passes do the rest.
const searchesPerPass = 8

// findStrays adds to the servers' open slots those in which they have keys and no mark.
//
// Redis does not replicate the marks of a classic move. If both ends fail over, the keys that
// had moved are all that shows it, and clients cannot see them until it is finished.
// A server that has none is not searched again until it has been a replica.
func findStrays(ctx context.Context, inquiries []*inquiry) {
	suspects := slices.DeleteFunc(slices.Clone(inquiries), func(q *inquiry) bool { return q.err != nil || !q.mayHaveStrays() })
	_ = inParallel(suspects[:min(len(suspects), searchesPerPass)], func(q *inquiry) error {
		strays, err := q.readStrays(ctx)
		if err != nil {
			q.err = fmt.Errorf("looking for keys in the slots of others: %w", err)
		} else if q.open = append(q.open, strays...); len(strays) == 0 {
			q.searched = q.history
		}
		return nil
	})
}

func (s *server) mayHaveStrays() bool {
	losesMarks := !s.replicatesMarks() && s.software.Migration == planner.Classic
	return losesMarks && s.self.primary && !s.loading && s.keys > 0 && s.searched != s.history
}

func (s *server) readStrays(ctx context.Context) ([]planner.Move, error) {
	var strays []planner.Move
	var slots []int
	for id, owner := range s.nodes {
		if owner == s.self {
			continue
		}
		for _, slot := range numbers(owner.slots) {
			strays = append(strays, planner.Move{From: id, To: s.self.id, Slots: planner.Slots{{First: slot, Last: slot}}})
			slots = append(slots, slot)
		}
	}
	lists, err := s.keysIn(ctx, slots, 1)
	if err != nil {
		return nil, err
	}
	var found []planner.Move
	for i, keys := range lists {
		if len(keys) > 0 && !s.hasOpen(strays[i].Slots) {
			found = append(found, strays[i])
		}
	}
	return found, nil
}

func (t *table) hasOpen(slots planner.Slots) bool {
	return slices.ContainsFunc(t.open, func(move planner.Move) bool { return len(move.Slots.Common(slots)) > 0 })
}
