package planner

import (
	"cmp"
	"slices"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/internal/safety"
)

// removeLost needs no successor and no turn: these hosts serve nothing any more, or never did.
func (p *planner) removeLost() plan.Decision {
	return each(p.hosts(p.going, p.isSpent), func(h *Host) plan.Decision {
		if h.isBalancer() && !h.Leaving && slices.Contains(h.Serves, p.Record.Endpoint) && !p.mayRemove(h).Idle() {
			return plan.Decision{} // the endpoint moves first
		}
		return p.leave(h)
	})
}

func (p *planner) isSpent(h *Host) bool {
	// A balancer serves before its job has ended.
	neverServed := !h.Joined && p.answers(h) && !p.busy(h) && !p.up(h) && (h.isNode() || !p.facts(h).Claimed)
	return !p.inEtcd(h) && (h.Leaving || neverServed || p.lost(h) || (h.isControl() && p.answers(h) && !p.busy(h)))
}

// remove takes healthy hosts away: balancers and control-plane hosts one at a time, workers by batch.
func (p *planner) remove() plan.Decision {
	return together(
		p.removeOf(v1alpha1.RoleLoadBalancer, func(going []*Host) plan.Decision { return p.leave(going[0]) }),
		p.removeOf(v1alpha1.RoleControlPlane, func(going []*Host) plan.Decision { return p.leave(p.nextVoterToGo(going)) }),
		p.removeOf(v1alpha1.RoleWorker, p.removeWorkers),
	)
}

// removeWorkers has the databases leave all of them at once, by their own rules.
func (p *planner) removeWorkers(going []*Host) plan.Decision {
	free := filter(going, p.mayLoseDisks)
	if d := p.closeOthers(free...); !d.Idle() {
		return d
	}
	for _, h := range free {
		h.Retiring = true
	}
	if len(free) > 0 {
		free = p.batchOf(free)
	}
	return each(append(free, filter(going, not(p.mayLoseDisks))...), p.leave)
}

func (p *planner) removeOf(role v1alpha1.PoolRole, remove func(going []*Host) plan.Decision) plan.Decision {
	ofRole := p.hosts(p.going, func(h *Host) bool { return h.Role == role })
	going := filter(ofRole, not(p.isSpent))
	if len(going) > 0 && p.window.Defers(plan.Count(len(going), "host")+" to remove") {
		going = filter(going, func(h *Host) bool { return h.Retiring || !p.up(h) })
	}
	if len(going) == 0 {
		return plan.Decision{}
	}
	if h := first(ofRole, p.isSpent, p.answers, not((*Host).isWorker)); h != nil {
		return plan.Await(h.Address + " is leaving")
	}
	// One that is silent may be dead soon, and must not keep the others waiting meanwhile.
	if answering := filter(going, p.answers); len(answering) > 0 {
		going = answering
	}
	return plan.First(
		func() plan.Decision { return p.awaitSuccessors(role) },
		func() plan.Decision { return remove(going) },
	)
}

// nextVoterToGo keeps the leader for last, so that leadership moves once.
func (p *planner) nextVoterToGo(going []*Host) *Host {
	return slices.MinFunc(going, func(a, b *Host) int {
		return cmp.Or(plan.TrueFirst(!p.up(a), !p.up(b)), plan.TrueFirst(a.Retiring, b.Retiring), plan.TrueFirst(!p.leads(a), !p.leads(b)))
	})
}

// leave takes a host its next step out. The drain comes before etcd, since a control-plane host's
// kubelet needs its own API server. The reset comes before the Node, which a live kubelet would register again.
func (p *planner) leave(h *Host) plan.Decision {
	if p.busy(h) || (!p.usable(h) && !p.lost(h)) {
		return p.awaitHost(h)
	}
	reason := p.whyGoing(h)
	if d := p.release(h, reason); !d.Idle() {
		return d
	}
	if p.inEtcd(h) {
		d := p.expel(h, reason)
		h.Drained = h.Leaving
		return d
	}
	h.Leaving, h.Drained = true, true
	switch {
	case p.usable(h) && p.facts(h).Claimed:
		return p.start(Job{Kind: Reset, Host: h, Reason: reason})
	case p.node(h) != nil:
		return plan.Do(DeleteNode{Host: h, UID: p.node(h).UID, Reason: reason})
	}
	p.forget(h)
	return plan.Do(Forget{Host: h, Reason: reason})
}

// release is idle once nothing depends on the host any more.
func (p *planner) release(h *Host, reason string) plan.Decision {
	if !p.Record.Formed || h.Drained {
		return plan.Decision{}
	}
	if refusal := p.mayRemove(h); !refusal.Idle() {
		return refusal
	}
	if p.votes(h) && slices.Contains(p.endpointsInUse(), h.Local()) {
		return trouble(ReasonEndpointDown, h.Address+" is the API's endpoint, which has nowhere to move yet")
	}
	if refusal := p.guardVolumes(h.Machine, h.Node); !refusal.Idle() {
		return refusal
	}
	if p.node(h) == nil && p.installed(h) && p.hasMembers(h.Node) {
		return plan.Await(h.Address + " has yet to register its Node again, so that its databases can move")
	}
	if d := p.closeOthers(h); !d.Idle() {
		return d
	}
	h.Retiring = true
	if d := p.awaitBalancers(h); h.isNode() && !d.Idle() {
		return d
	}
	return p.drain(h, reason)
}

// expel changes etcd's membership. It is the one place that does, and it asks the gate itself.
// A dead voter is no part of the quorum that has just answered, which so outlives its removal.
func (p *planner) expel(h *Host, reason string) plan.Decision {
	if refusal := p.mayRemove(h); !refusal.Idle() && !p.isDead(h) {
		return refusal
	}
	if d := p.handOver(h); !d.Idle() {
		return d
	}
	survivor := p.survivor(h)
	if survivor == nil {
		return trouble(ReasonNoQuorum, "no healthy member of etcd is there to remove "+h.Address)
	}
	h.Leaving = p.going(h)
	return plan.Do(Expel{Host: h, Through: survivor, Member: p.member(h).ID, Reason: reason})
}

func (p *planner) handOver(h *Host) plan.Decision {
	if to := p.survivor(h); to != nil && p.leads(h) && p.serves(h) {
		return plan.Do(HandOver{Host: h, To: to, Member: p.member(to).ID})
	}
	return plan.Decision{}
}

// survivor prefers a voter that is to stay, and among those one that has no restart ahead of it.
func (p *planner) survivor(of *Host) *Host {
	others := p.hosts(p.serves, func(h *Host) bool { return h != of && p.service[h.Address] == safety.Up })
	return cmp.Or(first(others, p.staying, p.up, not(p.needsRestart), not(p.isOutgoing)), first(others, p.staying), first(others))
}

// forget keeps the pinned key of a host that is listed for another role.
func (p *planner) forget(h *Host) {
	r := &p.Record
	r.Hosts = slices.DeleteFunc(r.Hosts, func(other *Host) bool { return other == h })
	delete(p.byAddress, h.Address)
	r.Ledger = slices.DeleteFunc(r.Ledger, func(grant safety.Grant) bool { return grant.Member == h.Address })
	r.Former = slices.DeleteFunc(r.Former, func(endpoint string) bool { return endpoint == h.Local() })
	if _, listed := p.spec.listed[h.Address]; listed && !p.spec.Dissolve {
		next := p.spec.refresh(Host{Host: h.Host, Pinned: h.Pinned})
		r.Hosts, p.byAddress[h.Address] = append(r.Hosts, next), next
		p.booked[next], p.health[h.Address] = true, safety.Unknown
	}
}

func (p *planner) whyGoing(h *Host) string {
	l, listed := p.spec.listed[h.Address]
	switch m := p.machines[h.Machine]; {
	case m != nil && m.Going != "":
		return m.Going
	case listed && l.pool.Role != h.Role:
		return "is to join pool " + string(l.pool.Name) + " instead"
	case listed:
		return "had begun to leave, and will join again"
	case !p.usable(h):
		return "no longer listed; out of reach, so it is not reset"
	}
	return "no longer listed"
}

// dissolve resets all hosts at once. One that is out of reach holds the deletion, since it has the cluster's keys.
func (p *planner) dissolve() plan.Decision {
	return each(p.hosts(begun), func(h *Host) plan.Decision {
		switch facts := p.facts(h); {
		case h.Machine != "" && !slices.Contains(p.spec.AbandonMachines, h.Machine): // its keys go with its disk
		case !p.answers(h):
			return trouble(plan.ReasonMemberDown, h.Address+" "+p.ailments[h.Address]+"; spec.whenDeleted: Retain lets the resource go without it")
		case facts.Claimed && facts.Foreign == "":
			return p.start(Job{Kind: Reset, Host: h, Reason: "the cluster is deleted"})
		}
		p.forget(h)
		return plan.Do(Forget{Host: h, Reason: "the cluster is deleted"})
	})
}
