package planner

import (
	"fmt"
	"slices"

	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/internal/safety"
)

// Rules implements plan.Planner. A member's data outlasts its restart, so only a removal is a
// matter of durability.
func (p *planner) Rules() safety.Rules {
	holders := p.filter(func(m *plan.Member) bool { return isStateful(m) && !p.holdsNothing(m) })
	rules := []safety.Rule{{
		Name: "the members that may hold data", Guards: safety.Durability, Units: safety.Each(plan.Names(holders)...),
		Tolerance: func(left int) int {
			if left < len(holders) {
				return -1
			}
			return left
		},
	}}
	if !p.db.Available {
		insiders := p.filter(func(m *plan.Member) bool { return !p.neverRan(m) })
		return safety.Rules{List: append(rules, safety.Rule{
			Name: "the members of a database that is not available", Guards: safety.Availability,
			Units: safety.Each(plan.Names(insiders)...), Tolerance: func(int) int { return 0 },
		})}
	}
	placed := plan.Filter(holders, func(m *plan.Member) bool { return !p.isAdrift(m) && !p.isUnplaced(m) })
	domains := safety.Each(plan.Names(plan.Filter(holders, p.isAdrift))...)
	for _, domain := range p.domains.Among(placed) {
		domains = append(domains, plan.Names(p.inDomain(domain, placed)))
	}
	tolerance := p.tolerance()
	return safety.Rules{Foreign: p.foreignCoordinators(), List: append(rules,
		safety.Rule{Name: "the " + p.domains.Noun() + "s", Guards: safety.Availability, Units: domains, Tolerance: func(int) int { return tolerance }},
		safety.Rule{Name: "the coordinators", Guards: safety.Availability, Units: safety.Each(p.servers.Coordinators...), Tolerance: safety.Minority},
	)}
}

// isAdrift tells a member that is down, and whose copies may have been placed under another node than
// the one it has now. Its new neighbours may hold the other copies, so it counts as a domain of its own.
func (p *planner) isAdrift(m *plan.Member) bool {
	condition, _ := p.Condition(m)
	return p.spec.ByNode && m.Claim != nil && !m.Claim.Local && condition.Health != safety.Up && !p.isUnplaced(m)
}

// isUnplaced tells a newcomer that has found no node. That is enough to go on without it, but not to delete its volume.
func (p *planner) isUnplaced(m *plan.Member) bool {
	return !m.Joined && m.Identity == "" && p.processes[m.Name] == nil && m.In(plan.Starting, plan.Stuck) && m.Pod.Node == ""
}

// copies is what the database keeps now.
func (p *planner) copies() int { return p.db.Configuration.Copies() }

func (p *planner) tolerance() int {
	usable := p.filter(func(m *plan.Member) bool {
		return isStateful(m) && !p.neverRan(m) && !p.isUnplaced(m) && !p.isExcluded(m)
	})
	return tolerance(p.copies(), len(p.domains.Among(usable))+len(p.foreignDomains(wire.Log, p.domains.Among(usable))))
}

// tolerance counts the domains that may fail. One copy must be left, and new logs need as many
// domains as there are copies.
func tolerance(copies, domains int) int { return max(0, min(copies-1, domains-copies)) }

// OutlivesAnyLoss implements plan.Planner.
func (p *planner) OutlivesAnyLoss() bool { return p.db.Available && p.tolerance() > 0 }

func (e *Engine) fragility(domains int) string {
	wanted, noun := e.spec.Configuration, (&plan.Domains{ByNode: e.spec.ByNode}).Noun()
	const cost = "tolerates no failure, and restarts need spec.updates.allowDowntime"
	switch {
	case wanted.Copies() == 1:
		return "single redundancy " + cost
	case tolerance(wanted.Copies(), domains) > 0:
		return ""
	default:
		return fmt.Sprintf("%s redundancy on %s %s: it needs %d", wanted.Redundancy, plan.Count(domains, noun), cost, wanted.Copies()+1)
	}
}

// zones are those that members can be in.
func (e *Engine) zones(c *plan.Cluster) []string {
	if len(e.spec.Zones) > 0 {
		return e.spec.Zones
	}
	zones := slices.Clone(c.Zones)
	for _, m := range plan.Filter(c.Members, func(m *plan.Member) bool { return m.Zone != "" }) {
		zones = append(zones, m.Zone)
	}
	slices.Sort(zones)
	return slices.Compact(zones)
}

func (p *planner) refuseTooFewZones() plan.Decision {
	wanted, zones := p.spec.Configuration, len(p.zones(p.cluster))
	if p.spec.ByNode || max(zones, 1) >= wanted.Copies() {
		return plan.Decision{}
	}
	return plan.Block(plan.ReasonInvalidSpec, fmt.Sprintf(
		"spec.redundancy: %s needs %d zones, and the nodes are in %d: add zones, lower it, or make the cluster with faultDomain: Node",
		wanted.Redundancy, wanted.Copies(), zones))
}

// awaitSpread makes sure of what the server does not check: that the members which count have
// storage and logs in enough domains. With too few, the database stops or misplaces its data.
func (p *planner) awaitSpread(copies int, counts func(*plan.Member) bool, purpose string) plan.Decision {
	for _, class := range StatefulClasses() {
		members := p.filter(func(m *plan.Member) bool { return m.Group == class && p.l.Stays(m) })
		have := len(p.domains.Among(plan.Filter(members, counts)))
		if have >= copies {
			continue
		}
		message := fmt.Sprintf("%s needs %s members in %s, and would have them in %d", purpose, class, plan.Count(copies, p.domains.Noun()), have)
		awaited := plan.Filter(members, func(m *plan.Member) bool {
			hasHeir := p.l.PastHope(m) && slices.ContainsFunc(members, func(other *plan.Member) bool { return other.StandsFor == m.Name })
			return !counts(m) && !hasHeir
		})
		if d := p.l.AwaitMembers(awaited); d.Wait != nil {
			d.Wait.Message = message + ": " + d.Wait.Message
			return d
		}
		return plan.Block(plan.ReasonUnsafe, fmt.Sprintf("%s: raise spec.processes.%s.count, or add %ss", message, class, p.domains.Noun()))
	}
	return plan.Decision{}
}

// awaitWantedSpread is awaitSpread for the redundancy of the spec.
func (p *planner) awaitWantedSpread(counts func(*plan.Member) bool) plan.Decision {
	wanted := p.spec.Configuration
	return p.awaitSpread(wanted.Copies(), counts, wanted.Redundancy+" redundancy")
}

// awaitSpreadWithout is awaitSpread for the present redundancy, ahead of an exclusion.
func (p *planner) awaitSpreadWithout(whom string) plan.Decision {
	return p.awaitSpread(p.copies(), p.l.Dependable, "without "+whom+", "+p.db.Configuration.Redundancy+" redundancy")
}
