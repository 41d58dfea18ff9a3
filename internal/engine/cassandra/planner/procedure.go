package planner

import "theseus.dev/theseus/internal/plan"

// planner makes one decision from one snapshot.
type planner struct {
	*Engine
	*ring
	l *plan.Lifecycle
}

// Procedure implements plan.Planner.
func (p *planner) Procedure(l *plan.Lifecycle) []plan.Phase {
	p.l = l
	return []plan.Phase{
		// Make what exists whole.
		l.Expand,
		p.withCheckedInputs(l.Mend),
		p.startInterrupted,
		p.dismissOutsiders,

		// Others wait for these.
		l.Drain,
		l.Evacuate,

		// The ring changes by one node at a time, and the dead go first.
		p.removeDead,
		p.finishDepartures,
		p.awaitMovement,
		p.found,
		p.replaceDead,
		p.removeUnwanted,
		p.awaitTasks,
		p.whenCalm(p.keepLogins, p.fill, p.repairHeirs, p.bootstrap, p.withCheckedInputs(p.grow), p.extend, p.decommission),

		// Update the members that remain, then tidy up.
		p.withCheckedInputs(p.upgrade),
		p.withCheckedInputs(p.update),
		p.awaitDeadStrangers,
		l.AwaitHealth,
		p.awaitSchema,
		p.whenCalm(p.runOperations, p.cleanUp, p.advanceCompatibility, p.upgradeSSTables),
		l.AwaitVolumes,
		p.awaitLogins,
		l.AwaitService,
	}
}

// Rejoin implements plan.Planner.
func (p *planner) Rejoin() plan.Decision { return p.startInterrupted() }

// whenCalm skips phases while the ring is disrupted, since a later one may be what mends it.
// Allowing downtime changes nothing here: ranges that move while a replica is down can lose writes.
func (p *planner) whenCalm(phases ...plan.Phase) plan.Phase {
	return func() plan.Decision {
		if !p.known() || p.disruption(nil) != nil {
			return plan.Decision{}
		}
		return plan.First(phases...)
	}
}
