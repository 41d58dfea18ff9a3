package planner

import (
	"slices"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/internal/plan"
)

// removeDead has the others take over the ranges of a member that an Operation gives up.
func (p *planner) removeDead() plan.Decision {
	forfeited := p.l.Forfeited()
	if !p.known() {
		// Any other member may yet start, and would then need to be told.
		if slices.ContainsFunc(p.cluster.Members, func(m *plan.Member) bool { return !p.holdsNothing(m) && !slices.Contains(forfeited, m) }) {
			return plan.Decision{}
		}
		return p.l.GiveUp(forfeited)
	}
	for _, m := range p.cluster.Members {
		if (m.RemoveOrder != "" || slices.Contains(forfeited, m)) && !p.isBeingRemoved() {
			if d := p.removeNode(m, "an Operation gives it up"); !d.Idle() {
				return d
			}
		}
	}
	return plan.Decision{}
}

// removeUnwanted is for a member that is to go, has died before it could hand over, and has nobody to take its place.
func (p *planner) removeUnwanted() plan.Decision {
	for _, m := range p.insiders() {
		if why := p.whyGoing(m); why != "" && p.isVacant(p.byMember[m.Name]) && !p.hasNewcomer(m.Group) && !m.Node.ZoneLost {
			if refusal := p.refusal([]*plan.Member{m}); refusal != "" {
				return plan.Block(plan.ReasonUnsafe, refusal)
			}
			return p.removeNode(m, why)
		}
	}
	return plan.Decision{}
}

// removalPrefix and a host ID make the ID of a RemoveNode.
const removalPrefix = string(wire.RemoveNode) + "/"

func (p *planner) removeNode(m *plan.Member, reason string) plan.Decision {
	n := p.byMember[m.Name]
	if n == nil {
		return p.l.Fence(m, reason)
	}
	peers := plan.Filter(p.insiders(), func(peer *plan.Member) bool { return p.l.Dependable(peer) && p.server(peer).running() == nil })
	if !p.dead(n) || len(peers) == 0 || p.isBeingReplaced(m.Group) || p.isMixed() {
		return plan.Decision{}
	}
	return plan.First(
		func() plan.Decision { return p.refuseLoss(n) },
		func() plan.Decision { return p.l.Fence(m, reason) },
		p.oweRepairs,
		func() plan.Decision {
			task := wire.Task{ID: removalPrefix + n.HostID, Kind: wire.RemoveNode, HostID: n.HostID}
			return p.run(Run{Member: peers[0], Task: task, Peer: m.Name, Reason: "copies the ranges of " + m.Name})
		},
	)
}

// oweRepairs comes before a removal: whoever gains a range gets only what one replica happens to have.
func (p *planner) oweRepairs() plan.Decision {
	unmarked := plan.Filter(p.insiders(), func(m *plan.Member) bool {
		return p.l.Up(m) && !slices.Contains(p.server(m).Owes, wire.Repair)
	})
	if slices.ContainsFunc(unmarked, func(m *plan.Member) bool { return p.server(m).running() != nil }) {
		return p.awaitTasks()
	}
	return p.runOn(unmarked, wire.Task{ID: string(wire.OweRepair), Kind: wire.OweRepair}, "a dead node is about to be removed")
}
