package planner

import (
	"slices"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/internal/safety"
)

// handBack undoes a takeover that has begun, where an old server still has all the data.
func (p *planner) handBack() plan.Decision {
	var handovers []plan.Step
	for _, m := range plan.Filter(p.own, p.holdsOriginals) {
		heirs := plan.Filter(p.siblings(m), func(other *plan.Member) bool {
			return p.isForeign(other) && p.primaryOf(other) == m && p.replicaCondition(other).Health == safety.Up
		})
		if len(heirs) == 0 {
			return plan.AwaitOldCluster(m.Name + " has taken over, and no old server is its synced replica: bring one back, or set the intent to TakeOver")
		}
		handovers = append(handovers, Failover{From: m, To: heirs[0], Reason: "which is to leave"})
	}
	return p.onceAgreed(handovers)
}

// stopMembers comes first, since a node that still runs is not forgotten for long.
func (p *planner) stopMembers() plan.Decision {
	var steps []plan.Step
	for _, m := range plan.Filter(p.own, func(m *plan.Member) bool { return m.Pod != nil && !m.In(plan.Terminating) }) {
		steps = append(steps, plan.Halt{Member: m, Reason: "the adoption is abandoned"})
	}
	if len(steps) > 0 {
		return plan.Do(steps...)
	}
	return p.l.AwaitMembers(plan.Filter(p.own, func(m *plan.Member) bool { return !p.hasLeft(m) }))
}

func (p *planner) hasLeft(m *plan.Member) bool {
	return p.spec.Adopt.Intent == v1alpha1.IntentAbandon && (m.Pod == nil || (m.In(plan.Terminating) && m.Node.Lost))
}

func isNodeOf(node Node, m *plan.Member) bool { return node.Member == m.Name || node.ID == m.Identity }

// awaitForgetting keeps the members on record until upkeep has had every old server forget them.
func (p *planner) awaitForgetting() plan.Decision {
	for _, node := range p.servers.Absent {
		if node.Member != "" || slices.ContainsFunc(p.own, func(m *plan.Member) bool { return isNodeOf(node, m) }) {
			return plan.Await("the old servers are forgetting the members")
		}
	}
	if p.missesOldServer() && len(p.own) > 0 {
		return plan.AwaitOldCluster("a server that does not answer would remember the members: " + p.servers.old().Problem)
	}
	return plan.Decision{}
}

func (p *planner) dismissMembers() plan.Decision {
	return p.l.Dismiss(p.own, "the adoption is abandoned")
}
