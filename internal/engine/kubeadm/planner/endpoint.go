package planner

import (
	"cmp"
	"slices"

	"theseus.dev/theseus/internal/plan"
)

// Probes lists the balancers' endpoints that an observation must try.
func Probes(spec Spec, record Record) []string {
	p := &planner{spec: spec.withMachines(&record), World: World{Record: record}}
	endpoints := []string{record.Endpoint}
	balancer, role, _ := spec.apiRole()
	for _, h := range p.hosts(p.staying, inPool(balancer.Pool)) {
		endpoints = append(endpoints, endpointOn(h, balancer, role))
	}
	return slices.DeleteFunc(sorted(endpoints), func(endpoint string) bool { return endpoint == "" || p.controlAt(endpoint) != nil })
}

// wantedEndpoint stays where it is for as long as the spec allows, since every move is felt by all clients.
func (p *planner) wantedEndpoint() string {
	if endpoint := p.balancerEndpoint(); endpoint != "" {
		return endpoint
	}
	holder := p.controlAt(p.Record.Endpoint)
	if holder != nil && p.staying(holder) && p.votes(holder) {
		return p.Record.Endpoint
	}
	fit := p.hosts((*Host).isControl, p.staying, joined, p.up)
	next := cmp.Or(first(fit, not(p.isOutgoing)), first(fit))
	if next == nil && (p.outage() != "" || (holder == nil && p.find((*Host).isControl, p.staying) == nil)) {
		// No host can join without an endpoint, nor can a balancer leave to become one. So one that is to go holds it meanwhile.
		next = p.find((*Host).isControl, p.up, func(h *Host) bool { return !h.Retiring })
	}
	if next == nil {
		return p.Record.Endpoint
	}
	return next.Local()
}

// balancerEndpoint is empty without an API role, and while all of its hosts are still in other roles.
func (p *planner) balancerEndpoint() string {
	balancer, role, _ := p.spec.apiRole()
	hosts := p.hosts(p.staying, inPool(balancer.Pool))
	if len(hosts) == 0 {
		return ""
	}
	holder := cmp.Or(first(hosts, func(h *Host) bool { return endpointOn(h, balancer, role) == p.Record.Endpoint }), first(hosts, not(p.isOutgoing)), hosts[0])
	return endpointOn(holder, balancer, role)
}

func (p *planner) endpointsInUse() []string {
	return append([]string{p.Record.Endpoint}, p.Record.Former...)
}

// moveEndpoint keeps the old endpoint on record, and so in service, until nothing is seen to use it.
func (p *planner) moveEndpoint() plan.Decision {
	return plan.First(p.coverNames, p.switchEndpoint, p.finishMove)
}

func (p *planner) finishMove() plan.Decision {
	return plan.First(p.awaitKubelets, p.advertise, p.retireFormer)
}

func (p *planner) switchEndpoint() plan.Decision {
	r, to := &p.Record, p.wantedEndpoint()
	if to == r.Endpoint {
		return plan.Decision{}
	}
	servers := filter(p.balancers, p.staying)
	if h := first(servers, p.isUnsettled); h != nil && p.controlAt(to) == nil {
		return p.awaitSettled(h)
	}
	if problem := p.probe(to); problem != "" {
		return plan.First(
			func() plan.Decision { return each(filter(servers, not(p.usable)), p.awaitHost) },
			func() plan.Decision { return trouble(ReasonEndpointDown, problem) },
		)
	}
	move := Move{From: r.Endpoint, To: to, Member: HostOf(to)}
	if h := r.Host(HostOf(to)); h != nil {
		move.Member, move.Zone = h.Name(), h.Zone
	}
	r.Endpoint, r.Former = to, slices.DeleteFunc(p.endpointsInUse(), func(endpoint string) bool { return endpoint == to })
	return plan.Do(move)
}

// awaitKubelets passes over a host that is down: it is repointed when it is back.
func (p *planner) awaitKubelets() plan.Decision {
	if len(p.Record.Former) == 0 {
		return plan.Decision{}
	}
	return together(p.awaitEndpoint(), each(p.hosts((*Host).isNode, begun, func(h *Host) bool { return !h.Leaving }), func(h *Host) plan.Decision {
		switch facts := p.facts(h); {
		case !p.answers(h) && p.isHeard(h), p.busy(h) && facts.Job.Failure == "":
			return p.awaitHost(h)
		case p.installed(h) && facts.Endpoint != p.Record.Endpoint && !p.needsJoin(h):
			return plan.Await(h.Address + " has yet to follow the endpoint")
		}
		return plan.Decision{}
	}))
}

// advertise also catches the kube-proxy of a Node that was down during the move. It never names an endpoint that
// is down: after a recovery, that would keep the only host from the health that it needs to take over.
func (p *planner) advertise() plan.Decision {
	if p.outage() != "" {
		return plan.Decision{}
	}
	moved := len(p.Record.Former) > 0 || slices.ContainsFunc(p.API.Proxies, func(endpoint string) bool { return endpoint != "" })
	differs := func(endpoint string) bool { return endpoint != p.Record.Endpoint }
	if slices.ContainsFunc(p.API.Endpoints, differs) || (moved && slices.ContainsFunc(p.API.Proxies, differs)) {
		return quietly(plan.Do(Advertise{Endpoint: p.Record.Endpoint}), "kube-proxy has yet to follow the endpoint")
	}
	return plan.Decision{}
}

func (p *planner) retireFormer() plan.Decision {
	p.Record.Former = nil
	return plan.Decision{}
}
