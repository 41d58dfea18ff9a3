package planner

import (
	"cmp"
	"fmt"
	"slices"

	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/internal/plan"
)

// coordinatorCount keeps a majority through the loss of all copies but one.
func coordinatorCount(copies int) int { return 2*copies - 1 }

func (p *planner) isCoordinator(m *plan.Member) bool {
	return slices.Contains(p.servers.Coordinators, m.Name)
}

func (p *planner) firstCoordinator() *plan.Member {
	return append(p.filter(p.isCoordinator), p.cluster.Members...)[0]
}

// moveCoordinators changes them only if they must, or can be better: a change costs a recovery.
func (p *planner) moveCoordinators() plan.Decision {
	if !p.db.Available || p.copies() == 0 {
		return plan.Decision{}
	}
	wanted := coordinatorCount(p.copies())
	chosen := p.chooseCoordinators(p.copies(), func(m *plan.Member) bool { return p.l.Dependable(m) && !p.isExcluded(m) })
	must, reason := p.whyCoordinatorsMustMove(wanted), ""
	switch {
	case must != "" && len(chosen) < wanted:
		return plan.First(p.l.AwaitNewcomers, func() plan.Decision {
			return plan.WaitFor(plan.Trouble, plan.ReasonUnsafe, fmt.Sprintf("%s, and only %d members could be coordinators, of %d", must, len(chosen), wanted))
		})
	case len(chosen) == wanted:
		reason = cmp.Or(must, p.whyCoordinatorsAreWorseThan(chosen))
	}
	if reason == "" {
		return plan.Decision{}
	}
	return plan.First(p.l.AwaitNewcomers, func() plan.Decision {
		// One that will be back in a moment may be all that a domain has.
		return p.l.AwaitMembers(p.filter(func(m *plan.Member) bool { return p.isCoordinator(m) && p.l.Stays(m) && !p.isLongDown(m) }))
	}, p.pace, func() plan.Decision {
		newcomers := plan.Filter(chosen, func(m *plan.Member) bool { return !p.isCoordinator(m) })
		return p.order(Order{
			Kind: wire.ChangeCoordinators, Member: append(newcomers, chosen...)[0], Coordinators: chosen,
			Reason: reason + "; they become " + list(plan.Names(chosen)),
		})
	})
}

func (p *planner) whyCoordinatorsMustMove(wanted int) string {
	for _, name := range p.servers.Coordinators {
		if len(p.filter(func(m *plan.Member) bool { return m.Name == name && isStateful(m) && p.l.Stays(m) && !p.isWiped(m) })) == 0 {
			return "coordinator " + name + " is going"
		}
	}
	if len(p.servers.Coordinators) != wanted {
		return fmt.Sprintf("%s redundancy has %s", p.db.Configuration.Redundancy, plan.Count(wanted, "coordinator"))
	}
	return ""
}

func (p *planner) whyCoordinatorsAreWorseThan(chosen []*plan.Member) string {
	present := p.filter(p.isCoordinator)
	switch down, spread := plan.Filter(present, p.isLongDown), slices.Compare(p.crowds(chosen), p.crowds(present)); {
	case spread < 0:
		return "the coordinators can be spread over more " + p.domains.Noun() + "s"
	case spread == 0 && len(down) > 0:
		return "coordinator " + down[0].Name + " is down"
	default:
		return ""
	}
}

func (p *planner) isLongDown(m *plan.Member) bool {
	return !p.l.Up(m) && (p.isWiped(m) || p.hasBeenDownLong(m))
}

// crowds counts the members of each domain, the fullest first.
func (p *planner) crowds(members []*plan.Member) (counts []int) {
	for _, domain := range p.domains.Among(members) {
		counts = append(counts, len(p.inDomain(domain, members)))
	}
	slices.Sort(counts)
	slices.Reverse(counts)
	return counts
}

// chooseCoordinators spreads them evenly, and prefers members that will not have to stop soon.
// It returns too few if too few are fit.
func (p *planner) chooseCoordinators(copies int, isFit func(*plan.Member) bool) (chosen []*plan.Member) {
	candidates := p.filter(func(m *plan.Member) bool { return isStateful(m) && p.l.Stays(m) && isFit(m) })
	taken, logsAreReplaced := map[string]int{}, p.spec.replacesLogs()
	for len(chosen) < coordinatorCount(copies) && len(candidates) > 0 {
		best := slices.MinFunc(candidates, func(a, b *plan.Member) int {
			return cmp.Or(
				cmp.Compare(taken[p.domains.Of(a)], taken[p.domains.Of(b)]),
				plan.TrueFirst(!a.Node.Cordoned, !b.Node.Cordoned),
				plan.TrueFirst(!p.l.Outdated(a), !p.l.Outdated(b)),
				plan.TrueFirst(p.isCoordinator(a), p.isCoordinator(b)),
				plan.TrueFirst((a.Group == wire.Log) != logsAreReplaced, (b.Group == wire.Log) != logsAreReplaced),
			)
		})
		taken[p.domains.Of(best)]++
		chosen, candidates = append(chosen, best), plan.Filter(candidates, func(m *plan.Member) bool { return m != best })
	}
	slices.SortFunc(chosen, func(a, b *plan.Member) int { return cmp.Compare(a.Number, b.Number) })
	return chosen
}
