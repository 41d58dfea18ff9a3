package planner

import (
	"fmt"
	"slices"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/internal/plan"
)

// removeDead has the others take over the ranges of a member that an Operation gives up.
func (p *planner) removeDead() plan.Decision {
	forfeited := p.l.Forfeited()
	if !p.known() {
		// Any other member may yet start, and would then need to be told.
		if slices.ContainsFunc(p.cluster.Members, func(m *plan.Member) bool { return !p.neverServed(m) && !slices.Contains(forfeited, m) }) {
			return plan.Decision{}
		}
		return p.l.GiveUp(forfeited)
	}
	for _, m := range p.cluster.Members {
		if (m.RemoveOrder != "" || slices.Contains(forfeited, m)) && !p.isBeingRemoved() {
			if d := p.giveUp(m); !d.Idle() {
				return d
			}
		}
	}
	return plan.Decision{}
}

func (p *planner) giveUp(m *plan.Member) plan.Decision {
	const reason = "an Operation gives it up"
	switch n := p.byMember[m.Name]; {
	case n != nil:
		return p.removeNode(n, reason)
	case p.unsure[m.Name] && !m.Forfeited:
		return plan.Decision{}
	default:
		return p.l.Fence(m, reason)
	}
}

// removeUnwanted is for a member that is to go, has died before it could hand over, and has nobody to take its place.
func (p *planner) removeUnwanted() plan.Decision {
	for _, m := range p.insiders() {
		n, why := p.byMember[m.Name], p.whyGoing(m)
		if why == "" || !p.isVacant(n) || p.hasNewcomer(m.Group) || m.Node.ZoneLost {
			continue
		}
		refusal := p.refusal([]*plan.Member{m})
		if refusal == "" {
			return p.removeNode(n, why)
		}
		if m.StandsFor != "" && !m.Leaving && p.whyIrreplaceable(n) == "" {
			return p.fence(n, why) // Its original then gets another stand-in, which takes its place.
		}
		if d := p.withCheckedInputs(p.update)(); len(d.Steps) > 0 {
			return d
		}
		return plan.Block(plan.ReasonUnsafe, refusal)
	}
	return plan.Decision{}
}

// finishDepartures is for a node that died while it was leaving, or whose removal was cut short.
func (p *planner) finishDepartures() plan.Decision {
	for _, n := range p.filter(func(n *node) bool { return n.Mode == wire.Leaving && p.isAbandoned(n) }) {
		return p.removeNode(n, "it died while it was leaving")
	}
	return plan.Decision{}
}

// removalPrefix and a host ID make the ID of a RemoveNode.
const removalPrefix = string(wire.RemoveNode) + "/"

func (p *planner) removeNode(n *node, reason string) plan.Decision {
	peers := plan.Filter(p.insiders(), func(peer *plan.Member) bool { return p.l.Dependable(peer) && p.server(peer).running() == nil })
	if !p.dead(n) || len(peers) == 0 || p.isBeingRemoved() || p.isBeingReplaced(n.group()) || p.isMixed() {
		return plan.Decision{}
	}
	return plan.First(
		func() plan.Decision { return p.refuseLoss(n) },
		func() plan.Decision { return p.refuseLockout(n) },
		func() plan.Decision { return p.oweRepairs(n) },
		func() plan.Decision { return p.fence(n, reason) },
		func() plan.Decision {
			task := wire.Task{ID: removalPrefix + n.HostID, Kind: wire.RemoveNode, HostID: n.HostID}
			return p.run(Run{Member: peers[0], Task: task, Peer: n.name(), Reason: "copies the ranges of " + n.name()})
		},
	)
}

// refuseLockout holds since the factor can be lowered only by somebody who can log in.
func (p *planner) refuseLockout(n *node) plan.Decision {
	left := len(p.owners(n.Datacenter)) - 1
	if left == 0 || left >= quorum(p.factors(wire.AuthKeyspace)[n.Datacenter]) || n.Mode == wire.Leaving || (n.member != nil && n.member.Forfeited) {
		return plan.Decision{}
	}
	return plan.Block(plan.ReasonUnsafe, fmt.Sprintf(
		"without %s nobody could log in to %s: give rack %s one more node to take its place, and shrink afterwards", n.name(), n.Datacenter, n.Rack))
}

func oweRepairID(dead *node) string { return string(wire.OweRepair) + "/" + dead.HostID }

// oweRepairs comes before a removal: whoever gains a range gets only what one replica happens to have.
func (p *planner) oweRepairs(dead *node) plan.Decision {
	unmarked := plan.Filter(p.insiders(), func(m *plan.Member) bool {
		return p.l.Up(m) && !slices.Contains(p.server(m).Owes, wire.Repair)
	})
	if slices.ContainsFunc(unmarked, func(m *plan.Member) bool { return p.server(m).running() != nil }) {
		return p.awaitTasks()
	}
	return p.runOn(unmarked, wire.Task{ID: oweRepairID(dead), Kind: wire.OweRepair}, dead.name()+" is about to be removed")
}

// isWrittenOff tells that the node's removal has been prepared, and can go ahead.
func (p *planner) isWrittenOff(n *node) bool {
	prepared := slices.ContainsFunc(p.cluster.Members, func(m *plan.Member) bool { return p.server(m).resultOf(oweRepairID(n)) != nil })
	return prepared && p.whyIrreplaceable(n) == ""
}
