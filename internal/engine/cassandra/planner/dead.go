package planner

import (
	"fmt"
	"slices"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/internal/plan"
)

// replaceDead has a new member take over a dead node's tokens. A member whose own volume came back
// empty is new in this sense, and its former self is dead.
func (p *planner) replaceDead() plan.Decision {
	for _, m := range p.applicants() {
		n := p.vacancyFor(m)
		if n == nil {
			continue
		}
		if !p.runsWithAll(m) {
			return p.refuseMixedReplacement(m, n)
		}
		return plan.First(
			func() plan.Decision { return p.refuseLoss(n) },
			p.withCheckedInputs(p.callOffDecommission),
			p.withCheckedInputs(func() plan.Decision { return p.freeAddress(n) }),
			func() plan.Decision { return p.fence(n, m.Name+" takes its place") },
			func() plan.Decision {
				return p.join(m, Join{Seeds: p.liveSeeds(), Replaces: n.Node, Peer: n.name(), Reason: "takes over the tokens of " + n.name()})
			},
		)
	}
	return p.addForVacancy()
}

// refuseMixedReplacement stands aside if the update that ends the mix may go on.
func (p *planner) refuseMixedReplacement(m *plan.Member, n *node) plan.Decision {
	if p.spec.Updates.AllowDowntime {
		return plan.Decision{}
	}
	return plan.Block(plan.ReasonUnsafe, fmt.Sprintf("%s cannot take over from %s until all members run one major version, and none is updated while a node is dead: "+
		"set spec.image back if no other member has it yet, or else spec.updates.allowDowntime accepts the outage", m.Name, n.name()))
}

// freeAddress moves a member off the address of a dead node, since a replacement names its node by that.
func (p *planner) freeAddress(dead *node) plan.Decision {
	for _, n := range p.filter(func(n *node) bool {
		return n != dead && n.Address == dead.Address && n.Address != "" && n.member != nil && p.up(n)
	}) {
		return plan.Do(plan.Restart{Member: n.member, Reason: "it has the address of " + dead.name() + ", which is to be replaced"})
	}
	return plan.Decision{}
}

// isVacant tells a node whose tokens another can take over.
func (p *planner) isVacant(n *node) bool { return n.Mode == wire.Normal && p.isAbandoned(n) }

// isAbandoned tells a dead node that nobody waits for any more.
func (p *planner) isAbandoned(n *node) bool {
	switch {
	case !p.dead(n) || n.foreign:
		return false
	case n.member == nil:
		return !slices.ContainsFunc(p.cluster.Members, func(m *plan.Member) bool { return p.unsure[m.Name] && m.Group == n.group() })
	default:
		return p.l.PastHope(n.member) || (n.member.Leaving && (n.member.Marooned() || n.member.Lingers() || !p.MayStart(n.member)))
	}
}

// vacancyFor prefers the member's original to any other of its rack.
func (p *planner) vacancyFor(m *plan.Member) *node {
	if original := p.byMember[m.StandsFor]; original != nil && p.isVacant(original) {
		return original
	}
	for _, n := range p.filter(func(n *node) bool { return n.group() == m.Group && p.isVacant(n) }) {
		if n.member == nil {
			return n
		}
		if heir := p.heirOf(n.member); p.whyGoing(n.member) != "" && !slices.Contains(p.newcomers(), heir) {
			return n
		}
	}
	return nil
}

// addForVacancy lets a rack grow in spite of the disruption, since that is what mends it.
func (p *planner) addForVacancy() plan.Decision {
	for _, n := range p.filter(func(n *node) bool { return (n.member == nil || n.member.Leaving) && p.isVacant(n) }) {
		if !p.hasNewcomer(n.group()) {
			if d := p.withCheckedInputs(func() plan.Decision { return p.l.GrowGroup(n.group()) })(); !d.Idle() {
				return d
			}
		}
	}
	return plan.Decision{}
}

func (p *planner) refuseLoss(n *node) plan.Decision {
	why := p.whyIrreplaceable(n)
	if why == "" || (p.cluster.LossOrder != "" && (n.member == nil || n.member.Forfeited)) {
		return plan.Decision{}
	}
	return plan.WaitFor(plan.Trouble, plan.ReasonDataLost, fmt.Sprintf("%s is dead, and %s: bring the other replicas back, or %s", n.name(), why, acceptLoss))
}

func (p *planner) fence(n *node, reason string) plan.Decision {
	if n.member == nil {
		return plan.Decision{}
	}
	return p.l.Fence(n.member, reason)
}
