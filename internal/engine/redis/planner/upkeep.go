package planner

import (
	"slices"

	"theseus.dev/theseus/internal/plan"
)

// Upkeep implements plan.Planner.
func (p *planner) Upkeep() []plan.Step {
	if !p.refuseSplit().Idle() {
		return nil
	}
	steps := p.setLogins()
	for _, m := range plan.Filter(p.cluster.Members, p.answers) {
		if behind := p.server(m).Behind; len(behind) > 0 && p.mayMeet() {
			steps = append(steps, Meet{Member: m, Peers: behind})
		}
	}
	if p.mayHaveOpenSlots() {
		return steps
	}
	for _, node := range p.servers.Absent {
		if len(node.Slots) == 0 && p.mayForget(node) && len(p.followersOf(node)) == 0 {
			steps = append(steps, Forget{ID: node.ID})
		}
	}
	return steps
}

// mayHaveOpenSlots holds Forget back. A server drops the marks that name a forgotten node, and
// they may be all that shows where half of a slot's keys are.
func (t *topology) mayHaveOpenSlots() bool {
	return t.moving || slices.ContainsFunc(t.servers.Absent, func(n Node) bool {
		return n.Follows == "" && t.members[n.Member] != nil && !t.goneForGood(n)
	})
}

// goneForGood tells that no member can come back as this node.
func (t *topology) goneForGood(node Node) bool {
	if node.Member == "" {
		return !node.Foreign && !node.Heard && t.allAnswer()
	}
	m := t.members[node.Member]
	return m == nil || t.answers(m) || (m.Claim == nil && (m.Pod == nil || m.In(plan.Ended)))
}

func (t *topology) followersOf(node Node) []*plan.Member {
	candidates := t.cluster.Members
	if m := t.members[node.Member]; m != nil {
		candidates = t.shardOf[m.Group].members
	}
	return plan.Filter(candidates, func(m *plan.Member) bool { return t.answers(m) && t.server(m).Follows == node.ID })
}
