package planner

import (
	"cmp"
	"slices"

	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/internal/safety"
)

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
	// Redis does not replicate marks. If the source has failed over too, only the keys show the move.
	return slices.ContainsFunc(t.followersOf(node), t.isOrphan) || slices.ContainsFunc(t.owners, func(source *plan.Member) bool {
		return slices.ContainsFunc(t.server(source).Moves, func(move Move) bool { return move.To == node.ID && !move.Atomic })
	})
}

// isOrphan tells a replica with keys whose primary is of its shard and does not answer.
// They may be the last copy, even if that primary had no slots.
func (t *topology) isOrphan(m *plan.Member) bool {
	if !t.answers(m) || !t.mayHoldKeys(m) {
		return false
	}
	primary, absent := t.absent[t.server(m).Follows]
	return absent && primary.Follows == "" && t.groupOf(primary.ID) == m.Group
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
			return cmp.Or(cmp.Compare(p.server(a).Offset, p.server(b).Offset), cmp.Compare(p.server(a).Keys, p.server(b).Keys),
				plan.TrueFirst(slices.Contains(node.Unaware, a.Name), slices.Contains(node.Unaware, b.Name)))
		})
		// A silent sibling may have more, or may have been elected already.
		undecided := slices.ContainsFunc(p.shardOf[best.Group].members, func(m *plan.Member) bool {
			return p.isLoading(m) || (!p.answers(m) && !m.Blank())
		})
		switch slotless := len(node.Slots) == 0; {
		case !undecided:
			// Nobody votes for a replica that names an outdated epoch.
			unelectable := slotless || slices.Contains(node.Unaware, best.Name)
			return plan.Do(Promote{Member: best, Unelected: unelectable || len(lost) > safety.Minority(len(lost)+len(p.owners))})
		case slotless:
			return p.l.AwaitMembers(p.siblings(best)) // or the move would end on a member without those keys
		}
	}
	return p.inherit()
}

// MayStart implements plan.Planner. An empty member comes back only once its shard's lost primary
// has a successor, so that nothing can mistake it for either.
func (p *planner) MayStart(m *plan.Member) bool {
	unsure := slices.ContainsFunc(p.siblings(m), func(other *plan.Member) bool { return !p.answers(other) && other.In(plan.Running) })
	return m.Claim != nil || p.adopting || !slices.ContainsFunc(p.servers.Absent, func(node Node) bool {
		lost := p.members[node.Member]
		return lost != nil && lost.Group == m.Group && p.isLostOwner(node) && (unsure || len(p.heirsOf(node)) > 0)
	})
}
