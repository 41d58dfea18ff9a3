package planner

import (
	"cmp"
	"slices"

	"theseus.dev/theseus/internal/plan"
)

// renewSeconds is what is left of a certificate's year when it is renewed.
const renewSeconds = 90 * 24 * 60 * 60

// renew needs no grant and no working cluster: etcd and the API server read new files as they run.
// Hosts take turns, since each restarts its controller manager and its scheduler.
func (p *planner) renew() plan.Decision {
	controls := p.hosts((*Host).isControl, p.installed, func(h *Host) bool { return p.staying(h) || p.lingers(h) })
	if h := first(controls, p.busy, func(h *Host) bool { return p.facts(h).Job.Kind == Renew }); h != nil {
		return p.awaitJob(h)
	}
	due := filter(controls, func(h *Host) bool { return p.facts(h).Expiry != 0 && p.facts(h).Expiry-p.Time < renewSeconds })
	h := cmp.Or(first(due, func(h *Host) bool { return p.facts(h).Job.Failure == "" }), first(due))
	if h == nil {
		return plan.Decision{}
	}
	return p.start(Job{Kind: Renew, Host: h, Reason: "its certificates expire within 90 days"})
}

// names returns those that every API server must answer to, and those that one may: kubeadm adds
// the endpoint's even if that is another host's own.
func (p *planner) names() (needed, allowed []string) {
	for _, endpoint := range append(p.endpointsInUse(), p.wantedEndpoint()) {
		if allowed = append(allowed, HostOf(endpoint)); p.controlAt(endpoint) == nil {
			needed = append(needed, HostOf(endpoint))
		}
	}
	return sorted(needed), allowed
}

func (p *planner) coverNames() plan.Decision {
	return p.cover(append(p.endpointsInUse(), p.wantedEndpoint()))
}

// coverEndpoints waits for no turn: a host that has missed a move already gets connections that it cannot serve.
func (p *planner) coverEndpoints() plan.Decision { return p.cover(p.endpointsInUse()) }

func (p *planner) cover(endpoints []string) plan.Decision {
	needed, _ := p.names()
	return p.certify(needed, "its certificate is to cover the endpoint", func(h *Host) bool {
		return slices.ContainsFunc(endpoints, func(endpoint string) bool {
			name := HostOf(endpoint)
			return slices.Contains(needed, name) && name != h.Address && !slices.Contains(p.facts(h).Names, name)
		})
	})
}

func (p *planner) dropOldNames() plan.Decision {
	needed, allowed := p.names()
	return quietly(p.certify(needed, "", func(h *Host) bool {
		return slices.ContainsFunc(p.facts(h).Names, func(name string) bool { return !slices.Contains(allowed, name) })
	}), "dropping a former endpoint from the certificates")
}

func (p *planner) certify(names []string, reason string, outdated func(*Host) bool) plan.Decision {
	return each(p.hosts((*Host).isControl, p.installed, p.votes), func(h *Host) plan.Decision {
		if outdated(h) || (p.busy(h) && p.facts(h).Job.Kind == Certify) {
			return p.start(Job{Kind: Certify, Host: h, Reason: reason, Names: names})
		}
		return plan.Decision{}
	})
}
