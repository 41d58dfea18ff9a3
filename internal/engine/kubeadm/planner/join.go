package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/plan"
)

// found starts the cluster on one host. Nobody has its kubeconfig yet, so a failed try may be wiped.
func (p *planner) found() plan.Decision {
	founder := p.Record.Host(p.Record.Founder)
	if refusal := p.followRestore(); !refusal.Idle() {
		return refusal
	}
	if founder != nil && (p.busy(founder) || !p.answers(founder)) && (p.staying(founder) || !p.lost(founder)) {
		return together(p.awaitHost(founder), p.balance())
	}
	if going := p.hosts(p.going); len(going) > 0 {
		return each(going, p.leave)
	}
	if founder == nil || !founder.isControl() || !p.usable(founder) {
		founder = p.find((*Host).isControl, p.usable)
	}
	balancer, _, balanced := p.spec.apiRole()
	if founder == nil || (balanced && p.find(p.usable, inPool(balancer.Pool)) == nil) {
		return each(p.hosts(not(p.usable)), p.awaitHost)
	}
	r := &p.Record
	r.Founder, r.Version, r.Endpoint, founder.Node = founder.Address, p.spec.Version, founder.Local(), p.facts(founder).Hostname
	if balanced {
		r.Endpoint = p.balancerEndpoint()
	}
	return together(p.sow(founder, r.Endpoint), p.balance())
}

func (p *planner) joinJob(kind JobKind, h *Host, version, kubelet string) Job {
	return Job{
		Kind: kind, Host: h, Reason: "listed in pool " + string(h.Pool), Version: version, Kubelet: kubelet,
		Settings: p.spec.Settings, Registry: string(p.spec.Mirror.Registry), Endpoint: p.Record.Endpoint,
	}
}

// needsJoin tells a host that is new, has been wiped, failed to join, or came back after it was given up.
func (p *planner) needsJoin(h *Host) bool {
	switch {
	case p.going(h) || !p.usable(h) || p.busy(h):
		return false
	case !p.installed(h):
		return true
	case h.isControl():
		return !p.inEtcd(h)
	default:
		return h.isWorker() && !h.Joined && p.node(h) == nil
	}
}

// join gives the kubelet the version of the oldest API server, so that hosts can be added during an upgrade.
func (p *planner) join(h *Host) plan.Decision {
	name := p.facts(h).Hostname
	if h.Joined = false; p.node(h) != nil {
		return together(plan.Do(DeleteNode{Host: h, UID: p.node(h).UID, Reason: "its Node is left from an earlier join"}), p.jobFailure(h))
	}
	if p.API.Nodes[name] != nil || p.find(func(other *Host) bool { return other != h && other.Node == name }) != nil {
		return plan.Block(ReasonUnfitHost, fmt.Sprintf("%s has the host name %s, as another Node does: rename it", h.Address, name))
	}
	h.Node = name
	return p.start(p.joinJob(Join, h, p.API.Version, p.oldestAPIServer()))
}

func (p *planner) joinWorkers() plan.Decision {
	if p.outage() != "" {
		return plan.Decision{}
	}
	return each(p.hosts((*Host).isWorker, p.needsJoin, not(p.inEtcd)), p.join)
}

// awaitControlJobs never cancels a job that may be changing or stopping etcd, whatever the spec has become.
// A host that has just fallen silent may be running one too.
func (p *planner) awaitControlJobs() plan.Decision {
	return each(p.hosts((*Host).isControl, begun), func(h *Host) plan.Decision {
		changesEtcd := p.busy(h) && slices.Contains([]JobKind{Found, Join, Upgrade, Restart}, p.facts(h).Job.Kind)
		if changesEtcd || (!h.Joined && !p.answers(h) && !p.hasLasted(h.SilentSince)) {
			return p.awaitHost(h)
		}
		return plan.Decision{}
	})
}

// dropBrokenMembers comes before any join: a dead voter counts against the quorum of a larger membership.
func (p *planner) dropBrokenMembers() plan.Decision {
	broken := p.hosts(p.inEtcd, p.isBroken)
	switch h := cmp.Or(first(broken, p.isDead), first(broken, not(p.votes)), first(broken)); {
	case h == nil:
		return plan.Decision{}
	case p.staying(h):
		return together(p.expel(h, "its etcd member is left from an earlier join"), p.jobFailure(h))
	default:
		return p.expel(h, p.whyGoing(h))
	}
}

// isBroken is false for a member of which only the Node or SSH is out. A kubelet that reports does so through its own API server.
func (p *planner) isBroken(h *Host) bool {
	switch {
	case p.usable(h) && !p.busy(h) && (!h.isControl() || !p.installed(h)):
		return true
	case p.staying(h) || p.serves(h) || (!p.answers(h) && p.votes(h) && p.isHeard(h)):
		return false
	}
	return h.Leaving || !h.Joined || p.hasLasted(h.DownSince)
}

// isDead tells a host that is lost, or that has been reinstalled.
func (p *planner) isDead(h *Host) bool { return p.lost(h) || (p.usable(h) && !p.facts(h).Claimed) }

// joinControl adds one member at a time, and only to an etcd that is whole. kubeadm has it learn before it votes.
// Its certificate will name only the endpoint that the cluster advertises, so no other may be in use.
func (p *planner) joinControl() plan.Decision {
	h := p.find((*Host).isControl, p.needsJoin)
	if h == nil || p.outage() != "" {
		return plan.Decision{}
	}
	return plan.First(p.awaitWholeEtcd, p.finishMove, func() plan.Decision { return p.join(h) })
}

func (p *planner) awaitWholeEtcd() plan.Decision {
	for _, m := range p.Etcd.Members {
		if h := p.Record.Host(m.Address); h == nil || !h.Begun {
			return plan.Block(plan.ReasonUnsafe, "etcd has a member at "+m.Address+" that Theseus does not know: list that host, or remove the member with etcdctl")
		}
	}
	return each(p.hosts(p.inEtcd, not(p.up)), func(h *Host) plan.Decision {
		switch {
		case p.going(h) && p.serves(h):
			return plan.Decision{} // its Node may be why it is replaced
		case h.Draining:
			return p.restart(h) // its restart is what mends it
		}
		return p.awaitHost(h)
	})
}

// awaitNewcomers keeps adding ahead of all else. A host that cannot join holds up only the removals that need it.
func (p *planner) awaitNewcomers() plan.Decision {
	if p.outage() != "" {
		return plan.Decision{}
	}
	arriving := func(h *Host) bool {
		last := p.facts(h).Job
		return last.Failure == "" && (h.isBalancer() || p.booked[h] || last.Running || (p.installed(h) && last.Age < patienceSeconds))
	}
	// A made worker is waited for only by the machine that it succeeds.
	newcomers := p.hosts(p.staying, p.usable, not(joined), arriving, func(h *Host) bool { return h.Machine == "" || !h.isWorker() })
	if len(newcomers) == 0 {
		return p.awaitCreation(func(m *Machine) bool { return m.Role != v1alpha1.RoleWorker })
	}
	return plan.Await("joining: " + strings.Join(addresses(newcomers[:min(len(newcomers), 4)]), ", "))
}

// awaitSuccessors holds a removal until the hosts that the spec wants in that role are there.
func (p *planner) awaitSuccessors(role v1alpha1.PoolRole) plan.Decision {
	wanted := p.hosts(func(h *Host) bool {
		l, listed := p.spec.listed[h.Address]
		return listed && l.pool.Role == role
	})
	d := each(wanted, func(h *Host) plan.Decision {
		switch {
		case role != v1alpha1.RoleControlPlane && (h.Joined || p.going(h) || h.Machine != ""):
			return plan.Decision{}
		case p.going(h):
			return plan.Await(h.Address + " has to leave its old role before it can join the control plane")
		case h.Draining && !p.up(h):
			return p.restart(h) // its restart is what mends it
		}
		return p.awaitHost(h)
	})
	return together(d, each(filter(p.crews, func(c *crew) bool { return c.pool.Role == role }), p.awaitCount))
}
