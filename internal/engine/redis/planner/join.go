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
	for _, m := range p.cluster.Members {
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

// Upkeep implements plan.Planner.
func (p *planner) Upkeep() []plan.Step {
	if !p.refuseSplit().Idle() {
		return nil
	}
	var steps []plan.Step
	for _, m := range plan.Filter(p.cluster.Members, p.answers) {
		if behind := p.server(m).Behind; len(behind) > 0 {
			steps = append(steps, Meet{Member: m, Peers: behind})
		}
	}
	if p.mayHaveOpenSlots() {
		return steps
	}
	for _, node := range p.servers.Absent {
		if len(node.Slots) == 0 && p.goneForGood(node) && len(p.followersOf(node)) == 0 {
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
		return !node.Foreign && len(t.byID) == len(t.cluster.Members)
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
