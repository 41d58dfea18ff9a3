package planner

import (
	"slices"

	"theseus.dev/theseus/internal/plan"
)

// acceptLoss ends an outage at the user's word. It first gives up the members that are out of
// reach, so that any replica that is left takes over. Only slots that no member has start empty.
func (p *planner) acceptLoss() plan.Decision {
	lost := AllSlots().Minus(p.owned)
	if p.cluster.LossOrder == "" || len(lost) == 0 || p.unformed {
		return plan.Decision{}
	}
	if d := p.l.GiveUp(p.l.Forfeited()); !d.Idle() || !p.nothingCanReturn() {
		return d
	}
	return plan.First(
		func() plan.Decision { return p.l.GiveUp(plan.Filter(p.cluster.Members, p.followsLostNode)) },
		p.forgetAbsent,
		p.withCheckedImage(p.l.Grow),
		func() plan.Decision { return p.assignLost(lost) },
	)
}

// nothingCanReturn is the proof that the slots without an owner are nowhere.
func (p *planner) nothingCanReturn() bool {
	// A new member that finds no room must not keep the cluster down. One that is starting is worth the wait.
	unheard := func(m *plan.Member) bool {
		return p.isLoading(m) || (!p.answers(m) && (!m.Blank() || !m.In(plan.Stuck)))
	}
	hasHeir := func(node Node) bool { return len(p.heirsOf(node)) > 0 }
	// A replica whose primary no server remembers has no heir's standing, but it has the data.
	keepsCopy := func(m *plan.Member) bool { return p.followsLostNode(m) && p.server(m).Keys > 0 }
	return p.behind == nil && !slices.ContainsFunc(p.cluster.Members, unheard) &&
		!slices.ContainsFunc(p.servers.Absent, hasHeir) && !slices.ContainsFunc(p.cluster.Members, keepsCopy)
}

func (t *topology) followsLostNode(m *plan.Member) bool {
	return t.answers(m) && !t.isPrimary(m) && t.primaryOf(m) == nil
}

// forgetAbsent frees the slots: a server refuses one that it knows to have an owner.
func (p *planner) forgetAbsent() plan.Decision {
	var steps []plan.Step
	for _, node := range p.servers.Absent {
		if len(node.Slots) > 0 {
			steps = append(steps, Forget{ID: node.ID})
		}
	}
	if len(steps) == 0 {
		return plan.Decision{}
	}
	d := plan.Await("the members are forgetting the nodes that are lost")
	d.Upkeep = steps
	return d
}

// assignLost shares the slots among the shards that have none, so that no other data has to move.
func (p *planner) assignLost(lost Slots) plan.Decision {
	var takers []*plan.Member
	for _, s := range p.shards {
		primaries := plan.Filter(s.members, func(m *plan.Member) bool { return p.isPrimary(m) && !m.Leaving })
		if s.wanted && len(primaries) > 0 && !slices.ContainsFunc(s.members, p.ownsSlots) {
			// One with keys may have been receiving some of these very slots.
			takers = append(takers, slices.MaxFunc(primaries, func(a, b *plan.Member) int {
				return plan.TrueFirst(p.holdsOriginals(b), p.holdsOriginals(a))
			}))
		}
	}
	if len(takers) == 0 {
		takers = p.owners
	}
	var steps []plan.Step
	for i, m := range takers {
		if slots := lost.Lowest(lost.Count() / (len(takers) - i)); len(slots) > 0 {
			steps = append(steps, AssignSlots{Member: m, Slots: slots})
			lost = lost.Minus(slots)
		}
	}
	return plan.Do(steps...)
}
