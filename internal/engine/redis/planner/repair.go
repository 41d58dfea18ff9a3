package planner

import (
	"cmp"
	"fmt"
	"slices"

	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/internal/safety"
)

// refuseSplit stops everything when two strangers claim one slot. If they met, the one with the
// lower epoch would delete its keys.
func (p *planner) refuseSplit() plan.Decision {
	for _, a := range p.owners {
		for _, name := range p.server(a).Strangers {
			b := p.members[name]
			if b == nil || !p.ownsSlots(b) || !slices.Contains(p.server(b).Strangers, a.Name) {
				continue
			}
			if both := p.server(a).Slots.Common(p.server(b).Slots); len(both) > 0 {
				return plan.Block(plan.ReasonSplit, fmt.Sprintf(
					"%s and %s do not know each other and both claim %s: joining them would delete the keys of one",
					a.Name, b.Name, plan.Count(both.Count(), "slot")))
			}
		}
	}
	return plan.Decision{}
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
	if len(p.byID) < len(p.cluster.Members) || p.behind != nil || p.moving || slices.ContainsFunc(p.cluster.Members, p.isLoading) {
		return plan.Decision{}
	}
	return plan.Block(plan.ReasonDataLost, fmt.Sprintf(
		"every member answers and none has %s: bring back a volume that had them, or start afresh by deleting the cluster and any claims",
		plan.Count(missing, "slot")))
}

func (t *topology) isLoading(m *plan.Member) bool { return t.answers(m) && t.server(m).Loading }

// isLostOwner tells that the node had data that nobody has taken over, and will never return.
func (t *topology) isLostOwner(node Node) bool {
	return (len(node.Slots.Minus(t.owned)) > 0 || t.wasReceivingFirstKeys(node)) && t.goneForGood(node)
}

// wasReceivingFirstKeys tells that the node had keys but no slot yet, so the servers elect no successor.
func (t *topology) wasReceivingFirstKeys(node Node) bool {
	lost := t.members[node.Member]
	if len(node.Slots) > 0 || lost == nil || slices.ContainsFunc(t.shardOf[lost.Group].members, t.holdsOriginals) {
		return false
	}
	return slices.ContainsFunc(t.owners, func(source *plan.Member) bool {
		return slices.ContainsFunc(t.server(source).Moves, func(move Move) bool { return move.To == node.ID && !move.Atomic })
	})
}

// heirsOf lists the replicas with data of a lost owner.
func (t *topology) heirsOf(node Node) []*plan.Member {
	if !t.isLostOwner(node) {
		return nil
	}
	return plan.Filter(t.followersOf(node), func(m *plan.Member) bool { return t.server(m).Offset > 0 || t.mayHoldKeys(m) })
}

// promote has the replica with the most writes take over from a lost primary, one shard a pass.
// The servers would elect one too, but later, and only while most primaries are up.
func (p *planner) promote() plan.Decision {
	lost := slices.DeleteFunc(slices.Clone(p.servers.Absent), func(n Node) bool { return len(n.Slots.Minus(p.owned)) == 0 })
	for _, node := range p.servers.Absent {
		heirs := p.heirsOf(node)
		// A takeover claims all that the heir believes its primary had, and would win it.
		if len(heirs) == 0 || len(node.Slots.Common(p.owned)) > 0 {
			continue
		}
		best := slices.MaxFunc(heirs, func(a, b *plan.Member) int {
			return cmp.Or(cmp.Compare(p.server(a).Offset, p.server(b).Offset), cmp.Compare(p.server(a).Keys, p.server(b).Keys))
		})
		// A silent sibling may have more, or may have been elected already.
		undecided := slices.ContainsFunc(p.shardOf[best.Group].members, func(m *plan.Member) bool {
			return p.isLoading(m) || (!p.answers(m) && !m.Blank())
		})
		switch slotless := len(node.Slots) == 0; {
		case !undecided:
			return plan.Do(Promote{Member: best, Unelected: slotless || len(lost) > safety.Minority(len(lost)+len(p.owners))})
		case slotless:
			return p.l.AwaitMembers(p.siblings(best)) // or the move would end on a member without those keys
		}
	}
	return plan.Decision{}
}

// MayStart implements plan.Planner. An empty server that got the address of its shard's lost
// primary would be copied by the replicas, so it waits while any of them may have the data.
func (p *planner) MayStart(m *plan.Member) bool {
	unsure := slices.ContainsFunc(p.siblings(m), func(other *plan.Member) bool { return !p.answers(other) && other.In(plan.Running) })
	return m.Claim != nil || !slices.ContainsFunc(p.servers.Absent, func(node Node) bool {
		lost := p.members[node.Member]
		return lost != nil && lost.Group == m.Group && p.isLostOwner(node) && (unsure || len(p.heirsOf(node)) > 0)
	})
}

// takeBack undoes the election of a member whose own shard is to go. Redis turns an emptied
// primary into a replica of the receiver, where it can win a failover before it is removed.
func (p *planner) takeBack() plan.Decision {
	var steps []plan.Step
	for _, s := range p.shards {
		if !s.wanted || s.head != nil {
			continue
		}
		i := slices.IndexFunc(s.members, func(m *plan.Member) bool {
			primary := p.primaryOf(m)
			return primary != nil && !p.shardOf[primary.Group].wanted && p.ownsSlots(primary) && p.server(m).Synced
		})
		if i >= 0 {
			steps = append(steps, Failover{From: p.primaryOf(s.members[i]), To: s.members[i], Reason: "which is of another shard"})
		}
	}
	return p.onceAgreed(steps)
}

// dismissAdrift removes the members of a wanted shard that has no slots and only replicas: one that
// was emptied and is wanted again. No command makes a replica a primary without flushing it.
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
	if primary := p.primaryOf(m); primary != nil {
		return !p.ownsSlots(primary) || p.shardOf[primary.Group].wanted
	}
	node, known := p.absent[p.server(m).Follows]
	return known && p.goneForGood(node)
}
