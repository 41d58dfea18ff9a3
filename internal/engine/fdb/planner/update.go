package planner

import (
	"fmt"
	"slices"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/internal/plan"
)

func (s Spec) replacesLogs() bool {
	return s.Updates.Strategy == v1alpha1.StrategyReplaceTransactionSystem
}

// update stops no member while others are joining, and adds no stand-ins while the last are taking
// over, so that one batch at a time is doubled.
func (p *planner) update() plan.Decision {
	d := p.l.Update()
	if newcomers := p.l.AwaitNewcomers(); len(d.Steps) > 0 && newcomers.Wait != nil && newcomers.Wait.Kind == plan.Progress && adds(d) == nil {
		return newcomers
	}
	if wait := p.l.Shrink().Wait; adds(d) != nil && wait != nil && wait.Kind == plan.Progress {
		return plan.Decision{}
	}
	return d
}

// replaceTransactionSystem adds all its stand-ins before any original is excluded.
func (p *planner) replaceTransactionSystem() plan.Decision {
	if !p.spec.replacesLogs() || !p.refuseKnobs().Idle() {
		return plan.Decision{}
	}
	if d := p.l.Update(); adds(d) != nil && adds(d).Group != wire.Storage {
		return d
	}
	return plan.Decision{}
}

// adds returns the first member that the decision adds.
func adds(d plan.Decision) *plan.Member {
	for _, step := range d.Steps {
		if add, ok := step.(plan.Add); ok {
			return add.Member
		}
	}
	return nil
}

// refuseKnobs keeps a knob that the server only warns of from going further than its first member.
func (p *planner) refuseKnobs() plan.Decision {
	for _, m := range p.filter(func(m *plan.Member) bool { return p.server(m) != nil && m.Pod != nil }) {
		for _, knob := range p.server(m).RefusedKnobs {
			if value, wanted := p.targets[m.Group].Settings[knob]; wanted && value == m.Pod.Settings[knob] {
				return plan.Block(plan.ReasonBadConfig, fmt.Sprintf(
					"spec.config.%s: FoundationDB %s on %s does not know this knob, or cannot read its value: correct or remove it", knob, p.server(m).Release, m.Name))
			}
		}
	}
	return plan.Decision{}
}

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
		batch = p.inDomainOf(append(plan.Filter(batch, p.l.Granted), batch...)[0], batch)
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

func (p *planner) inDomainOf(first *plan.Member, members []*plan.Member) []*plan.Member {
	return plan.Filter(members, func(m *plan.Member) bool { return p.domains.Of(m) == p.domains.Of(first) })
}

func (p *planner) awaitTurn(batch []*plan.Member, stop plan.Stop) plan.Decision {
	neighbours := p.inDomainOf(batch[0], p.filter(func(m *plan.Member) bool { return !p.isAdrift(m) || slices.Contains(batch, m) }))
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
		return p.awaitWhole(neighbours)
	}, func() plan.Decision {
		if slices.ContainsFunc(batch, p.causesRecovery) {
			return p.pace()
		}
		return plan.Decision{}
	})
}
