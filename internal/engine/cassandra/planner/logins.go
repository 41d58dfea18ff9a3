package planner

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/internal/plan"
)

// systemReplicas is how many each datacenter keeps of the system keyspaces, if it has the nodes.
const systemReplicas = 3

// keepLogins has the system keyspaces follow the ring. They change by one replica at a time, with
// a repair in between, so that every quorum holds every role.
func (p *planner) keepLogins() plan.Decision {
	if p.seen.Layout == nil || p.isUpgrading() {
		return plan.Decision{}
	}
	return plan.First(p.rebuildNewDatacenter, p.owed(wire.RepairLogins, "the system keyspaces have other replicas"), p.replicate)
}

func (p *planner) rebuildNewDatacenter() plan.Decision {
	for _, m := range p.owing(wire.Rebuild) {
		if source := p.sourceOf(wire.AuthKeyspace, m); source != "" {
			task := wire.Task{ID: string(wire.Rebuild), Kind: wire.Rebuild, Source: source}
			return p.run(Run{Member: m, Task: task, Reason: "its datacenter is new, and copies from " + source})
		}
	}
	return plan.Decision{}
}

// sourceOf names another datacenter that has the keyspace, if any does. A foreign one comes first, since it is never unfilled.
func (r *ring) sourceOf(keyspace string, m *plan.Member) string {
	factors := r.factors(keyspace)
	for _, datacenter := range append(r.foreignDatacenters(), distinct(r.nodes, (*node).datacenter)...) {
		if datacenter != datacenterOf(m.Group) && factors[datacenter] > 0 {
			return datacenter
		}
	}
	return ""
}

func (p *planner) replicate() plan.Decision {
	wanted, foreign := p.nextFactors(), p.foreignDatacenters()
	ours := func(factors map[string]int) map[string]int {
		factors = maps.Clone(factors)
		maps.DeleteFunc(factors, func(datacenter string, _ int) bool { return slices.Contains(foreign, datacenter) })
		return factors
	}
	if !slices.ContainsFunc(wire.SystemKeyspaces(), func(keyspace string) bool { return !maps.Equal(ours(p.factors(keyspace)), ours(wanted)) }) {
		return plan.Decision{}
	}
	able := plan.Filter(p.insiders(), func(m *plan.Member) bool { return p.l.Up(m) && p.server(m).Secured })
	var through []string
	switch {
	case len(able) == 0 && len(p.foreignSeeds()) > 0:
		// Nobody can log in here until the roles have a replica here.
		able, through = plan.Filter(p.insiders(), p.l.Up), p.foreignSeeds()
	case len(able) == 0 && len(p.owners("")) < quorum(p.factors(wire.AuthKeyspace)[p.nodes[0].Datacenter]):
		return plan.Decision{} // Only growing brings the quorum back.
	case len(able) == 0:
		return p.awaitLogins()
	}
	var parts []string
	for _, datacenter := range slices.Sorted(maps.Keys(ours(wanted))) {
		parts = append(parts, fmt.Sprintf("%d in %s", wanted[datacenter], datacenter))
	}
	task := wire.Task{ID: string(wire.Replicate), Kind: wire.Replicate, Factors: wanted, Foreign: foreign, Through: through, Schema: p.server(able[0]).Schema}
	return p.run(Run{Member: able[0], Task: task, Reason: "replicas of the system keyspaces: " + strings.Join(parts, ", ")})
}

// nextFactors counts the dead too, and lowers a factor only as far as the spec asks. Cassandra
// demands a replica in each datacenter that has a node, and refuses to name one that has none.
func (p *planner) nextFactors() map[string]int {
	current, next := p.factors(wire.AuthKeyspace), map[string]int{}
	leaving := ""
	if leavers := p.leavers(); len(leavers) > 0 && p.refusal(leavers) == "" {
		leaving = datacenterOf(leavers[0].Group)
	}
	for _, datacenter := range distinct(p.owners(""), (*node).datacenter) {
		nodes := len(p.owners(datacenter))
		if datacenter == leaving {
			nodes--
		}
		have, possible, wanted := current[datacenter], min(nodes, systemReplicas), min(p.wantedNodes(datacenter), systemReplicas)
		switch {
		case slices.Contains(p.foreignDatacenters(), datacenter):
		case have < min(possible, wanted):
			have++
		case have > max(possible, wanted):
			have--
		}
		next[datacenter] = max(have, 1)
	}
	return next
}

func (p *planner) awaitLogins() plan.Decision {
	for _, m := range p.insiders() {
		switch s := p.server(m); {
		case s == nil || s.Secured:
		case s.Problem != "" && p.cluster.Time-s.Started/1000 >= settlingSeconds:
			return plan.WaitFor(plan.Trouble, plan.ReasonMemberDown, m.Name+" takes no logins: "+s.Problem)
		default:
			return plan.Await(m.Name + " takes no logins yet")
		}
	}
	return plan.Decision{}
}
