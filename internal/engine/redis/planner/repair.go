package planner

import (
	"fmt"
	"slices"

	"theseus.dev/theseus/internal/plan"
)

// refuseSplit stops everything when two strangers claim one slot. If they met, the one with the
// lower epoch would delete its keys.
func (p *planner) refuseSplit() plan.Decision {
	for _, a := range p.owners {
		for _, name := range p.server(a).Strangers {
			b := p.members[name]
			if b == nil || !p.ownsSlots(b) || !slices.Contains(p.server(b).Strangers, a.Name) || p.isSuperseded(a) || p.isSuperseded(b) {
				continue
			}
			if both := p.server(a).Slots.Common(p.server(b).Slots); len(both) > 0 {
				return p.settleClaims(a, b, both)
			}
		}
	}
	return plan.Decision{}
}

// isSuperseded tells a primary that was failed over while it was away. Its successor may have
// been replaced since by a member that it never knew, but the lineage is handed down.
func (t *topology) isSuperseded(m *plan.Member) bool {
	old := t.server(m)
	return old.Lineage != "" && slices.ContainsFunc(t.siblings(m), func(other *plan.Member) bool {
		return t.isPrimary(other) && t.server(other).Lineage == old.Lineage && t.server(other).Epoch > old.Epoch
	})
}

// awaitOwners holds all change while some slots have no owner and no member is left to return.
func (p *planner) awaitOwners() plan.Decision {
	missing := SlotCount - p.owned.Count()
	if missing == 0 || p.unformed {
		return plan.Decision{}
	}
	for _, node := range p.servers.Absent {
		if heirs := p.heirsOf(node); len(heirs) > 0 {
			return plan.WaitFor(plan.Trouble, plan.ReasonMemberDown,
				fmt.Sprintf("the primary of %s is gone, and %s cannot take over until it is known to have the most", shardTitle(heirs[0].Group), heirs[0].Name))
		}
	}
	if !p.allAnswer() || p.behind != nil || p.moving || slices.ContainsFunc(p.cluster.Members, p.isLoading) {
		return plan.Decision{}
	}
	return plan.Block(plan.ReasonDataLost, fmt.Sprintf(
		"every member answers and none has %s: bring back a volume that had them, or give them up with `theseus replace %s --accept-data-loss`",
		plan.Count(missing, "slot"), p.cluster.Name))
}

func (t *topology) isLoading(m *plan.Member) bool { return t.answers(m) && t.server(m).Loading }

// dismissAdrift removes the members of a wanted shard that has no slots and only replicas: one that
// was emptied, which Redis may answer by turning it to the receiver, and is wanted again.
// No command makes a replica a primary without flushing it.
func (p *planner) dismissAdrift() plan.Decision {
	var adrift []*plan.Member
	for _, s := range p.shards {
		staying := plan.Filter(s.members, func(m *plan.Member) bool { return !m.Leaving })
		if s.wanted && s.head == nil && len(plan.Filter(staying, p.isAdrift)) == len(staying) {
			adrift = append(adrift, staying...)
		}
	}
	if len(adrift) == 0 || !p.awaitAgreement().Idle() {
		return plan.Decision{}
	}
	return p.l.Dismiss(adrift, "its shard has neither slots nor a primary")
}

func (p *planner) isAdrift(m *plan.Member) bool {
	if !p.answers(m) || p.isPrimary(m) {
		return false
	}
	if p.primaryOf(m) != nil {
		return true
	}
	node, known := p.absent[p.server(m).Follows]
	return known && p.goneForGood(node)
}
