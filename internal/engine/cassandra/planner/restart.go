package planner

import (
	"slices"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/internal/plan"
)

// Leads implements plan.Planner. No node leads another.
func (*planner) Leads(*plan.Member) bool { return false }

// CanConfigure implements plan.Planner. A server reads its settings when it starts.
func (*planner) CanConfigure([]string) bool { return false }

// ObjectionToRestart implements plan.Planner. checkRelease has refused an image that cannot read the data.
func (*planner) ObjectionToRestart(*plan.Member) string { return "" }

// NeedsCover implements plan.Planner. One more node adds no replica.
func (*planner) NeedsCover(*plan.Member) bool { return false }

// Prepare implements plan.Planner. The agent drains its server when the pod stops, so there is
// only the moment to choose.
func (p *planner) Prepare(batch []*plan.Member, stop plan.Stop) (plan.Decision, []*plan.Member) {
	if stop == plan.ForRemoval {
		return p.handOver(batch)
	}
	if d := p.awaitMovement(); !d.Idle() {
		return d, nil
	}
	mends := plan.Filter(batch, func(m *plan.Member) bool { return !p.l.Up(m) })
	switch wait := p.disruption(batch); {
	case p.spec.Updates.AllowDowntime && stop == plan.ForRestart:
		return plan.Decision{}, batch
	case len(mends) > 0 && stop == plan.ForRestart:
		return plan.Decision{}, mends
	case wait != nil && stop == plan.ForRestart:
		return plan.Decision{Wait: wait}, nil
	default:
		// A drain has only the rules to answer to, so that the nodes of one zone can go together.
		return plan.Decision{}, batch
	}
}

// update replaces one member at a time, since the ring takes no more.
func (p *planner) update() plan.Decision {
	d := firstAddOnly(p.l.Update())
	if len(d.Steps) == 0 && d.Wait != nil && len(p.applicants()) > 0 {
		// A stand-in that is waited for may itself wait for a dead node to be dealt with.
		return plan.First(p.awaitDeadStrangers, func() plan.Decision { return d })
	}
	return d
}

func firstAddOnly(d plan.Decision) plan.Decision {
	if len(d.Steps) > 0 {
		if _, adds := d.Steps[0].(plan.Add); adds {
			d.Steps = d.Steps[:1]
		}
	}
	return d
}

// MayStart implements plan.Planner. A node that came back after its tokens were given away would
// take them again, with old data.
func (p *planner) MayStart(m *plan.Member) bool {
	n := p.byMember[m.Name]
	switch heir := p.heirOf(m); {
	case !m.Leaving:
		return true
	case n == nil, m.RemoveOrder != "", m.Forfeited, p.isBeingRemoved(), p.isWrittenOff(n), slices.Contains(p.seen.Disputed, n.HostID):
		return false
	case heir == nil || p.server(heir).in(wire.Normal) || (p.byMember[heir.Name] != nil && p.byMember[heir.Name].Mode == wire.Normal):
		return !p.isBeingReplaced(m.Group)
	default:
		return p.holdsNothing(heir) && p.whyIrreplaceable(n) != ""
	}
}

func (r *ring) isBeingRemoved() bool {
	return slices.ContainsFunc(r.cluster.Members, func(m *plan.Member) bool {
		task := r.server(m).running()
		return task != nil && task.Kind == wire.RemoveNode
	})
}

// isBeingReplaced tells that a member of the rack may be on its way into the ring, perhaps in another's place.
func (r *ring) isBeingReplaced(group string) bool {
	return slices.ContainsFunc(r.cluster.Members, func(m *plan.Member) bool {
		return m.Group == group && (r.server(m).in(wire.Joining) || (r.server(m).in(wire.Starting) && r.byMember[m.Name] == nil) || r.mayBeJoining(m))
	})
}
