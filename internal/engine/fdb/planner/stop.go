package planner

import (
	"slices"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/plan"
)

// prepareStop lets one domain's members stop, from a whole database, with their storage in maintenance.
func (p *planner) prepareStop(batch []*plan.Member, stop plan.Stop) (plan.Decision, []*plan.Member) {
	if useless := plan.Filter(batch, func(m *plan.Member) bool { return p.isUseless(m, stop) }); len(useless) > 0 {
		return plan.Decision{}, append(useless, p.alreadyLetGo(batch, stop)...)
	}
	if len(batch) == 0 {
		return plan.Decision{}, nil
	}
	together := stop == plan.ForRestart && p.spec.Updates.Batch == v1alpha1.BatchAll && len(p.domains.Among(batch)) > 1
	if !together {
		first := append(plan.Filter(batch, p.l.Granted), batch...)[0]
		batch = p.inDomain(p.domains.Of(first), batch)
	}
	if d := plan.First(p.awaitDatabase, func() plan.Decision { return p.awaitTurn(batch, stop) }); !d.Idle() {
		return d, nil
	}
	// Stateless members are in no rule, and must not spend a recovery on a wave that cannot go.
	if stateful := plan.Filter(batch, isStateful); len(stateful) > 0 {
		admitted, objection := p.l.Admit(stateful, stop)
		if len(admitted) == 0 {
			return objection, nil
		}
		batch = plan.Filter(batch, func(m *plan.Member) bool { return !isStateful(m) || slices.Contains(admitted, m) })
	}
	if d := p.beginMaintenance(batch); !together && !d.Idle() {
		return d, nil
	}
	return plan.Decision{}, batch
}

// isUseless tells a member that need not wait for a whole database, which its restart may be the way
// to. One that the database still uses may have the only copy, whatever its agent says.
func (p *planner) isUseless(m *plan.Member, stop plan.Stop) bool {
	down := p.l.Down(m) || (p.l.Granted(m) && !p.l.Up(m) && stop == plan.ForRestart)
	return down && (!p.db.Available || p.processes[m.Name] == nil || (p.db.Copies != nil && p.awaitCopies().Idle()))
}

// alreadyLetGo keeps the evictions that have been granted, which would otherwise be withdrawn.
func (p *planner) alreadyLetGo(batch []*plan.Member, stop plan.Stop) []*plan.Member {
	return plan.Filter(batch, func(m *plan.Member) bool { return stop == plan.ForEviction && p.l.Granted(m) && !p.isUseless(m, stop) })
}

func (p *planner) awaitTurn(batch []*plan.Member, stop plan.Stop) plan.Decision {
	neighbours := p.inDomain(p.domains.Of(batch[0]), p.filter(func(m *plan.Member) bool { return !p.isAdrift(m) || slices.Contains(batch, m) }))
	// The database cannot be whole again until a drained node is back, and that drain has to end first.
	if stop == plan.ForEviction && slices.ContainsFunc(neighbours, p.l.Granted) {
		return p.awaitCopies()
	}
	return plan.First(p.awaitOrders, func() plan.Decision {
		return p.l.AwaitMembers(p.filter(func(m *plan.Member) bool {
			return m.In(plan.Terminating) && p.l.Stays(m) && !m.Lingers() && !m.Node.Lost
		}))
	}, func() plan.Decision {
		// The database calls itself whole until it has missed them.
		return p.l.AwaitMembers(p.filter(func(m *plan.Member) bool {
			return isStateful(m) && !slices.Contains(neighbours, m) && !p.isLongDown(m) && !p.holdsNothing(m) && !p.isUnplaced(m)
		}))
	}, func() plan.Decision {
		return p.awaitWholeBut(neighbours)
	}, func() plan.Decision {
		return p.paceFor(batch)
	})
}
