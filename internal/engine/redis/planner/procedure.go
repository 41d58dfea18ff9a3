package planner

import "theseus.dev/theseus/internal/plan"

// planner makes one decision from one snapshot.
type planner struct {
	*topology
	spec Spec
	// candidate is the software of the wanted image, or nil until a server has told.
	candidate *Software
	l         *plan.Lifecycle
	adopting  bool
	// own and foreign together are the members of the topology.
	own, foreign []*plan.Member
}

// Procedure implements plan.Planner.
func (p *planner) Procedure(l *plan.Lifecycle) []plan.Phase {
	p.l = l
	if p.adopting {
		return p.adoption()
	}
	if p.spec.Shards == 0 {
		return []plan.Phase{p.finishMoves, l.Halt}
	}
	return []plan.Phase{
		// Make what exists whole.
		p.refuseSplit,
		p.promote,
		p.finishMoves,
		p.assignSlots,
		p.reclaimSlots,
		p.replicate,
		l.Expand,
		p.withCheckedImage(l.Mend),
		p.acceptLoss,
		p.awaitOwners,
		p.dismissAdrift,

		// Others wait for these.
		l.Evacuate,
		l.Drain,

		// Follow the spec, adding before removing.
		l.Configure,
		p.withCheckedImage(l.Grow),
		l.AwaitNewcomers,
		p.emptyLeavers,
		l.Shrink,
		p.reshard,
		p.dismissEmptied,

		// Update the members that remain, then tidy up after the handovers.
		p.withCheckedImage(l.Update),
		l.AwaitHealth,
		p.spreadPrimaries,
		l.AwaitVolumes,
		l.AwaitService,
	}
}

// Rejoin implements plan.Planner. Without it a pause would wear away the copies, pod by pod.
func (p *planner) Rejoin() plan.Decision {
	if p.adopting {
		return p.follow()
	}
	return plan.First(p.refuseSplit, p.promote, p.replicate)
}
