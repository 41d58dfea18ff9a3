package planner

import (
	"slices"

	"theseus.dev/theseus/internal/plan"
)

// Inherit has a primary claim slots that its lost predecessor had gained without its knowing.
type Inherit struct {
	Member *plan.Member
	Slots  Slots
}

// Summary implements plan.Step.
func (s Inherit) Summary() plan.Summary {
	summary := plan.Summarize("inherit-slots", s.Member, "the last primary of "+shardTitle(s.Member.Group)+" had just been given them")
	summary.Slots = s.Slots.Count()
	return summary
}

func (s Inherit) predict(servers *Servers) {
	heir := servers.Answered[s.Member.Name]
	heir.Slots = heir.Slots.Plus(s.Slots)
	for i := range servers.Absent {
		servers.Absent[i].Slots = servers.Absent[i].Slots.Minus(s.Slots)
	}
}

// inherit completes a promotion. A replica gets keys by its link and news of slots by the bus, so
// when a primary is lost just after a move, its successor has keys of slots that it does not claim.
func (p *planner) inherit() plan.Decision {
	for _, node := range p.servers.Absent {
		lost, left := p.members[node.Member], p.leftBy(node)
		if lost == nil || len(left) == 0 || !p.goneForGood(node) || p.moving || !p.hearsAllOwnersBut(node) {
			continue
		}
		// A member that came back empty holds no originals, and would serve the slots empty.
		if heirs := plan.Filter(p.shardOf[lost.Group].members, p.holdsOriginals); len(heirs) == 1 && !p.isLoading(heirs[0]) {
			return plan.Do(Inherit{Member: heirs[0], Slots: left})
		}
	}
	return plan.Decision{}
}

// leftBy returns the node's slots that no other is said to have.
func (t *topology) leftBy(node Node) Slots {
	left := node.Slots.Minus(t.owned)
	for _, other := range t.servers.Absent {
		if t.groupOf(other.ID) != t.groupOf(node.ID) {
			left = left.Minus(other.Slots)
		}
	}
	return left
}

// hearsAllOwnersBut tells that no silent member can have taken the node's slots since.
func (t *topology) hearsAllOwnersBut(node Node) bool {
	return !slices.ContainsFunc(t.cluster.Members, func(m *plan.Member) bool {
		return m.Name != node.Member && !t.answers(m) && !m.Blank()
	})
}
