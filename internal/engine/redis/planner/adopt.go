package planner

import (
	"cmp"
	"fmt"
	"slices"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/plan"
)

// adoption is the procedure for as long as the old cluster is there. It moves no slot and repairs nothing
// of that cluster, whose servers elect their own primaries.
func (p *planner) adoption() []plan.Phase {
	l := p.l
	if p.spec.Adopt.Intent == v1alpha1.IntentAbandon {
		return []plan.Phase{p.refuseSplit, p.awaitOldCluster, p.handBack, p.stopMembers, p.awaitForgetting, p.dismissMembers, plan.Abandoned}
	}
	return []plan.Phase{
		p.refuseSplit,
		l.Expand,
		p.withCheckedImage(l.Mend),
		p.awaitOldCluster,
		p.follow,
		l.Evacuate,
		l.Drain,
		l.Configure,
		p.withCheckedImage(l.Grow),
		l.AwaitNewcomers,
		l.Shrink,
		p.dismissUnmatched,
		p.withCheckedImage(l.Update),
		l.AwaitHealth,
		l.AwaitVolumes,
		l.AwaitService,
		p.awaitConsent,
		p.refuseTakeOver,
		p.takeOver,
		p.release,
		plan.TakenOver,
	}
}

func (p *planner) awaitOldCluster() plan.Decision {
	for _, node := range p.servers.Absent {
		if len(node.Slots) > 0 && node.Member != "" && p.members[node.Member] == nil {
			return plan.RefuseAdoption("the old servers go by the names that the members would get: give this cluster another name")
		}
	}
	if p.covered {
		return plan.Decision{}
	}
	silent := plan.Filter(p.own, func(m *plan.Member) bool { return !p.answers(m) && p.wasPrimary(m) })
	return plan.First(func() plan.Decision { return p.l.AwaitMembers(silent) }, func() plan.Decision {
		return plan.AwaitOldCluster(cmp.Or(p.servers.old().Problem, "not every slot has one owner that answers"))
	})
}

// checkOldSoftware comes before any member joins, so that a refusal leaves no trace.
func (p *planner) checkOldSoftware() plan.Decision {
	for _, m := range p.owners {
		switch running := p.server(m).Software; {
		case p.candidate == nil:
			return p.l.Try(m.Group)
		case !p.candidate.Reads(running):
			return plan.Block(plan.ReasonIncompatible, fmt.Sprintf(
				"spec.image: %s cannot replicate from %s, which %s runs: use that release or a later one", p.candidate, running, m.Name))
		}
	}
	return plan.Decision{}
}

// mayMeet keeps members from a cluster that is not seen in full, and from one that they are to leave.
func (p *planner) mayMeet() bool {
	if !p.adopting {
		return true
	}
	leading := slices.ContainsFunc(p.own, p.ownsSlots)
	return leading || (p.covered && p.spec.Adopt.Intent != v1alpha1.IntentAbandon)
}

func (p *planner) follow() plan.Decision {
	if !p.covered || !p.mayMeet() {
		return plan.Decision{}
	}
	if len(p.setLogins()) > 0 {
		return plan.Await("the members are getting the logins of their primaries")
	}
	return p.replicate()
}

// dismissUnmatched removes the members of a shard that the old cluster no longer has.
func (p *planner) dismissUnmatched() plan.Decision {
	unmatched := plan.Filter(p.own, func(m *plan.Member) bool { return !p.shardOf[m.Group].wanted })
	return p.l.Dismiss(unmatched, "the old cluster no longer has its shard")
}

func (p *planner) awaitConsent() plan.Decision {
	if p.spec.Adopt.Intent == v1alpha1.IntentTakeOver {
		return plan.Decision{}
	}
	return plan.AwaitConsent()
}

func (p *planner) refuseTakeOver() plan.Decision {
	if problem := p.servers.old().UsersProblem; problem != "" {
		return plan.AwaitOldCluster("its users cannot be compared with those of the members: " + problem)
	}
	if p.servers.old().WrongPassword {
		return plan.RefuseAdoption("clients would be sent to members that refuse their password: name the old one in spec.auth.passwordSecret")
	}
	for _, m := range plan.Filter(p.own, p.answers) {
		if s := p.server(m); s.MaxMemory > 0 && s.UsedMemory > s.MaxMemory && p.isForeign(p.primaryOf(m)) {
			return plan.RefuseAdoption(m.Name + " holds more than its maxmemory, and as a primary would evict keys or refuse writes: raise spec.resources.limits.memory")
		}
	}
	return plan.Decision{}
}

func (p *planner) takeOver() plan.Decision {
	old := plan.Filter(p.owners, p.isForeign)
	choices := make([][]*plan.Member, len(old))
	for i, primary := range old {
		choices[i] = plan.Filter(p.siblings(primary), func(m *plan.Member) bool { return p.l.Dependable(m) && p.primaryOf(m) == primary })
		if len(choices[i]) == 0 {
			return plan.Await(primary.Name + " has no synced member to hand over to")
		}
	}
	var handovers []plan.Step
	load := countByPlace(plan.Filter(p.own, p.ownsSlots))
	for i, heir := range plan.PickEvenly(load, choices, placeOf) {
		handovers = append(handovers, Failover{From: old[i], To: heir, Reason: "which is of the old cluster"})
	}
	return p.onceAgreed(handovers)
}

// release waits until the old servers agree that they own nothing, since they hear no more from then on.
func (p *planner) release() plan.Decision {
	if p.missesOldServer() {
		return plan.AwaitOldCluster("a server that does not answer could still be elected: " + p.servers.old().Problem)
	}
	var steps []plan.Step
	for _, m := range p.foreign {
		if p.holdsOriginals(m) {
			return plan.AwaitOldCluster(m.Name + " has keys of its own, and no slots for them")
		}
		steps = append(steps, Release{Node: m})
	}
	return p.onceAgreed(steps)
}

// missesOldServer tells that one runs, by its peers' word, and does not answer.
func (p *planner) missesOldServer() bool {
	return slices.ContainsFunc(p.servers.Absent, func(node Node) bool { return node.Heard && node.Member == "" })
}

// mayForget leaves the old cluster's dead to its owner. Those that were taken over may go by any name.
func (p *planner) mayForget(node Node) bool {
	switch {
	case p.adopting:
		return (node.Member != "" && p.goneForGood(node)) || slices.ContainsFunc(p.own, func(m *plan.Member) bool { return p.hasLeft(m) && isNodeOf(node, m) })
	case p.spec.Adopt != nil && node.Foreign:
		return !node.Heard
	default:
		return p.goneForGood(node)
	}
}
