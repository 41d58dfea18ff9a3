package planner

import (
	"slices"

	"theseus.dev/theseus/internal/plan"
)

// assignSlots forms a new cluster, once each of its shards has a primary.
func (p *planner) assignSlots() plan.Decision {
	if !p.unformed || p.headless() != nil {
		return plan.Decision{}
	}
	var steps []plan.Step
	free := AllSlots().Minus(p.owned)
	_, short := p.imbalance()
	for _, s := range short {
		if slots := free.Lowest(s.slots); len(slots) > 0 {
			steps = append(steps, AssignSlots{Member: s.member, Slots: slots})
			free = free.Minus(slots)
		}
	}
	return plan.Do(steps...)
}

// replicate has each member follow the primary of its shard.
func (p *planner) replicate() plan.Decision {
	var steps []plan.Step
	for _, m := range p.own {
		if head := p.shardOf[m.Group].head; head != nil && p.shouldFollow(m, head) {
			steps = append(steps, Replicate{Member: m, Primary: head})
		}
	}
	return plan.Do(steps...)
}

func (p *planner) shouldFollow(m, head *plan.Member) bool {
	s := p.server(m)
	switch {
	case s == nil || m == head || m.Leaving || p.primaryOf(m) == head || p.holdsOriginals(m):
		return false
	case !p.shardOf[m.Group].wanted && !p.ownsSlots(head):
		return false
	case s.Follows == "":
		return !slices.Contains(s.Behind, head.Name)
	default:
		// A replica gives up its copy when it turns, so its slots must be seen elsewhere.
		return p.awaitAgreement().Idle()
	}
}
