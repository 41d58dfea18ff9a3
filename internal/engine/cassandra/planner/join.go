package planner

import (
	"cmp"
	"fmt"
	"slices"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/internal/plan"
)

// newcomers lists the members that are to stay and have yet to enter the ring.
func (p *planner) newcomers() []*plan.Member {
	return plan.Filter(p.cluster.Members, func(m *plan.Member) bool { return p.byMember[m.Name] == nil && p.l.Stays(m) })
}

func (p *planner) hasNewcomer(group string) bool {
	return slices.ContainsFunc(p.newcomers(), func(m *plan.Member) bool { return m.Group == group })
}

// applicants lists the newcomers that wait for the word.
func (p *planner) applicants() []*plan.Member {
	return plan.Filter(p.newcomers(), func(m *plan.Member) bool { return p.server(m).in(wire.Waiting) && !m.In(plan.Terminating) })
}

// found starts the first node, which alone is ever its own seed while empty. It takes the word of
// every other member that it holds nothing.
func (p *planner) found() plan.Decision {
	if p.known() {
		return plan.Decision{}
	}
	begun := plan.Filter(p.cluster.Members, func(m *plan.Member) bool { return !p.holdsNothing(m) })
	served, founders := plan.Filter(begun, func(m *plan.Member) bool { return !p.neverServed(m) }), begun
	switch {
	case len(begun) == 0 && p.cluster.Formed && p.cluster.LossOrder == "" && len(p.cluster.Members) > 0:
		return plan.First(p.awaitWord, func() plan.Decision {
			return plan.Block(plan.ReasonDataLost, "every volume is empty, though the cluster has served: "+acceptLoss)
		})
	case len(begun) == 0 && len(p.newcomers()) == 0:
		return p.withCheckedInputs(p.grow)()
	case len(begun) == 0:
		founders = p.newcomers()[:1]
	case len(served) > 0 && !slices.ContainsFunc(served, func(m *plan.Member) bool { return !m.Node.Lost || !p.l.PastHope(m) }):
		return plan.WaitFor(plan.Trouble, plan.ReasonDataLost, fmt.Sprintf(
			"every member that may hold data is on a lost node: bring node %s back, or %s", served[0].Node.Name, acceptLoss))
	case len(begun) > 1 || begun[0].Joined || begun[0].Leaving:
		return plan.Decision{}
	}
	return p.startFirst(founders[0])
}

func (p *planner) startFirst(m *plan.Member) plan.Decision {
	switch {
	case !p.server(m).in(wire.Waiting):
		return plan.Decision{}
	case p.spec.Adopt != nil:
		return p.joinOldCluster(m)
	default:
		return p.join(m, Join{Reason: "founds the cluster"})
	}
}

const acceptLoss = "`theseus replace --accept-data-loss` goes on without what is lost"

// awaitWord waits for the members that have yet to say what they hold.
func (p *planner) awaitWord() plan.Decision {
	return p.l.AwaitMembers(plan.Filter(p.cluster.Members, func(m *plan.Member) bool { return p.server(m) == nil }))
}

// grow adds one member, once the last is in the ring. During an upgrade no data is streamed.
func (p *planner) grow() plan.Decision {
	if len(p.newcomers()) > 0 || p.isUpgrading() {
		return plan.Decision{}
	}
	return firstAddOnly(p.l.Grow())
}

// bootstrap lets one member take its share of the tokens.
func (p *planner) bootstrap() plan.Decision {
	switch able, leaving := plan.Filter(p.applicants(), p.runsWithAll), p.halfLeft(); {
	case len(able) == 0:
		return plan.Decision{}
	case len(leaving) == 0:
		return p.join(able[0], Join{Seeds: p.liveSeeds(), Reason: "takes its share of the tokens"})
	case p.refusal(slices.Concat(leaving, p.leavers())) == "":
		return plan.Decision{}
	default:
		return p.withCheckedInputs(p.callOffDecommission)()
	}
}

// startInterrupted starts a server that owns tokens, and whose agent is not sure that it still does.
func (p *planner) startInterrupted() plan.Decision {
	for _, m := range p.insiders() {
		if p.server(m).in(wire.Waiting) && p.byMember[m.Name].Mode != wire.Joining && p.MayStart(m) && !m.In(plan.Terminating) {
			// It may have only the host ID of a node that it began to replace. One that has the data ignores this.
			return p.join(m, Join{Seeds: p.liveSeeds(), Replaces: p.byMember[m.Name].Node, Reason: "it still owns tokens"})
		}
	}
	return plan.Decision{}
}

func (p *planner) join(m *plan.Member, step Join) plan.Decision {
	release := p.server(m).Release
	if d := refuseUnsupported(release); !d.Idle() {
		return d
	}
	if p.known() && len(step.Seeds) == 0 {
		return plan.Await("no member can be a seed for " + m.Name + " yet")
	}
	step.Member, step.AllocateFor, step.Compatibility = m, p.allocateFor(m), cmp.Or(step.Compatibility, p.compatibilityFor(release))
	return plan.First(
		func() plan.Decision { return p.refuseTakenDatacenter(m) },
		func() plan.Decision { return p.checkTokensOf(m, step.Replaces) },
		p.withCheckedInputs(func() plan.Decision { return p.leaveTakenAddress(m, step.Replaces.HostID) }),
		func() plan.Decision { return p.l.AwaitMembers(plan.Filter(p.cluster.Members, p.mayBeJoining)) },
		func() plan.Decision { return plan.Do(step) },
	)
}

// mayBeJoining tells a silent member that the ring does not show, as it would only some time into a join.
func (r *ring) mayBeJoining(m *plan.Member) bool {
	return r.byMember[m.Name] == nil && r.server(m) == nil && m.Askable() && !m.Marooned()
}

// leaveTakenAddress gives a new pod to a member that has the address of any node but the one that it replaces.
func (p *planner) leaveTakenAddress(m *plan.Member, replaces string) plan.Decision {
	holder := slices.IndexFunc(p.nodes, func(n *node) bool {
		return n.member != m && n.Address == m.Pod.IP && n.Address != "" && n.HostID != replaces
	})
	if holder < 0 {
		return plan.Decision{}
	}
	return plan.Do(plan.Restart{Member: m, Reason: "the ring knows its address as that of " + p.nodes[holder].name()})
}

// allocateFor is 3, the usual factor, unless that would fail: the allocator wants one rack, or as many as the factor.
func (p *planner) allocateFor(m *plan.Member) int {
	others := p.filter(func(n *node) bool { return n.Datacenter == datacenterOf(m.Group) && n.group() != m.Group })
	if len(distinct(others, (*node).group)) == 1 {
		return 2
	}
	return 3
}
