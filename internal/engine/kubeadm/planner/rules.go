package planner

import (
	"slices"

	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/internal/safety"
)

// readRules counts every voter, also one that is no host of ours and so is never seen to be up.
func (p *planner) readRules() safety.Rules {
	if p.Etcd == nil {
		return safety.Rules{Unreadable: "no quorum of etcd has answered"}
	}
	var voters []string
	for _, m := range p.Etcd.Members {
		if !m.Learner {
			voters = append(voters, m.Address)
		}
	}
	rules := []safety.Rule{{Name: "etcd's voters", Guards: safety.Availability, Units: safety.Each(voters...), Tolerance: safety.Minority}}
	keepOne := func(name string, hosts []*Host) {
		if len(hosts) > 0 {
			rules = append(rules, safety.Rule{Name: name, Guards: safety.Availability, Units: safety.Each(addresses(hosts)...), Tolerance: safety.AllButOne})
		}
	}
	keepOne("the API's balancers", p.hosts(func(h *Host) bool { return slices.Contains(h.Serves, p.Record.Endpoint) }))
	for _, balancer := range p.spec.LoadBalancers {
		keepOne("the hosts of balancer "+string(balancer.Name), p.hosts(joined, p.staying, inPool(balancer.Pool)))
	}
	return safety.Rules{List: rules}
}

// mayRestart is idle if the rules allow it.
func (p *planner) mayRestart(h *Host) plan.Decision {
	return plan.Refused(safety.NewGate(p.rules, p.health, p.Record.Ledger, p.spec.Updates.AllowDowntime).Restart(h.Address))
}

// mayRemove counts on a voter whose Node is unwell, and on a host whose restart has yet to start and
// will ask the gate again. Either may itself be waiting for this removal.
func (p *planner) mayRemove(h *Host) plan.Decision {
	return plan.Refused(safety.NewGate(p.rules, p.service, nil, false).Remove(h.Address))
}

// grant enters a host in the ledger, and is idle if the rules allow that.
func (p *planner) grant(h *Host) plan.Decision {
	refusal := p.mayRestart(h)
	if refusal.Idle() && !p.granted(h) {
		p.Record.Ledger = p.Record.Ledger.With(safety.Grant{Member: h.Address})
	}
	return refusal
}
