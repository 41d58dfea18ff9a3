package planner

import (
	"fmt"
	"slices"

	"theseus.dev/theseus/internal/plan"
)

// Unclaimed is what the servers show of the slots that none of them claims, as after CLUSTER DELSLOTS.
type Unclaimed struct {
	// Dropped holds, by member, the slots in which a primary has keys or, if none is seen to
	// have any, those that its peers still take to be its own.
	Dropped map[string]Slots `json:"dropped,omitempty"`
	// Vacant slots have no owner in any server's eyes, and no primary lists a key in them.
	Vacant Slots `json:"vacant,omitempty"`
	// Hiding names the primaries that may have keys in slots for which they list none.
	Hiding []string `json:"hiding,omitempty"`
}

// reclaimSlots gives slots without an owner back to the primary that has their keys.
func (p *planner) reclaimSlots() plan.Decision {
	if p.unformed || p.moving || !p.allAnswer() {
		return plan.Decision{}
	}
	var steps []plan.Step
	holders := plan.Filter(p.cluster.Members, func(m *plan.Member) bool { return len(p.dropped(m)) > 0 })
	for i, m := range holders {
		for _, other := range holders[:i] {
			if both := p.dropped(m).Common(p.dropped(other)); len(both) > 0 {
				return plan.Block(plan.ReasonSplit, fmt.Sprintf(
					"%s and %s both have keys in %s without an owner: choose whose are kept with CLUSTER ADDSLOTS",
					other.Name, m.Name, plan.Count(both.Count(), "slot")))
			}
		}
		steps = append(steps, AssignSlots{Member: m, Slots: p.dropped(m)})
	}
	if len(steps) == 0 {
		return p.fillVacancies()
	}
	return plan.Do(steps...)
}

func (p *planner) fillVacancies() plan.Decision {
	vacant := p.servers.Unclaimed.Vacant.Minus(p.owned)
	switch hiding := p.servers.Unclaimed.Hiding; {
	case len(vacant) == 0 || !p.noShardIsLost():
		return plan.Decision{}
	case len(hiding) == 0:
		return plan.Do(AssignSlots{Member: p.poorestOwner(), Slots: vacant})
	case len(hiding) == 1:
		return plan.Do(AssignSlots{Member: p.members[hiding[0]], Slots: vacant})
	default:
		return plan.Block(plan.ReasonSplit, fmt.Sprintf(
			"%s and %s may both have keys in %s without an owner, and do not say in which: give each slot back with CLUSTER ADDSLOTS",
			hiding[0], hiding[1], plan.Count(vacant.Count(), "slot")))
	}
}

// dropped leaves out a primary with nothing left, which may have lost the keys as well.
func (t *topology) dropped(m *plan.Member) Slots {
	if !t.holdsOriginals(m) {
		return nil
	}
	return t.servers.Unclaimed.Dropped[m.Name].Minus(t.owned)
}

// noShardIsLost tells that a slot without keys is empty, and not what is left of a lost shard.
func (t *topology) noShardIsLost() bool {
	return len(t.owners) > 0 && len(t.servers.Absent) == 0 &&
		!slices.ContainsFunc(t.shards, func(s *shard) bool { return !slices.ContainsFunc(s.members, t.ownsSlots) })
}

func (t *topology) poorestOwner() *plan.Member {
	return slices.MinFunc(t.owners, func(a, b *plan.Member) int { return t.server(a).Slots.Count() - t.server(b).Slots.Count() })
}
