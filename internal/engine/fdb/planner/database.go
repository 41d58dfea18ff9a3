package planner

import (
	"cmp"
	"fmt"
	"slices"

	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/internal/plan"
)

func (p *planner) problem() string { return cmp.Or(p.db.Problem, "no member is running") }

// Unavailable says why the database does not serve all of its data, if it does not.
func (e *Engine) Unavailable(c *plan.Cluster) string {
	switch p := e.read(c, e.Spec(c)); {
	case !p.db.Available:
		return p.problem()
	case p.db.Copies != nil && *p.db.Copies == 0:
		return "some data has no copy that is running"
	default:
		return ""
	}
}

// awaitDatabase names a member that may be the cause, if there is one.
func (p *planner) awaitDatabase() plan.Decision {
	if p.db.Available {
		return plan.Decision{}
	}
	message := "the database is not available: " + p.problem()
	d := p.l.AwaitMembers(p.filter(func(m *plan.Member) bool { return p.server(m) == nil || p.isWiped(m) }))
	lost := p.filter(func(m *plan.Member) bool { return p.isWiped(m) && slices.Contains(p.servers.Unreachable, m.Name) })
	switch {
	case len(lost) > 0 && 2*len(lost) >= len(p.connection().Coordinators):
		return plan.Block(plan.ReasonDataLost, "most coordinators have lost their data: bring back the volumes of "+list(plan.Names(lost)))
	case d.Wait != nil:
		d.Wait.Message = message + "; " + d.Wait.Message
		return d
	case slices.ContainsFunc(p.cluster.Members, p.l.Down):
		return plan.WaitFor(plan.Trouble, plan.ReasonMemberDown, message)
	default:
		return plan.Await(message)
	}
}

// awaitWhole waits until all data has all its copies.
func (p *planner) awaitWhole() plan.Decision { return p.awaitWholeBut(nil) }

// awaitWholeBut lets a coordinator among the spared be down.
func (p *planner) awaitWholeBut(spared []*plan.Member) plan.Decision {
	unreachable := slices.DeleteFunc(slices.Clone(p.servers.Unreachable), func(name string) bool { return slices.Contains(plan.Names(spared), name) })
	switch {
	case !p.db.Available:
		return p.awaitDatabase()
	case len(unreachable) > 0:
		return plan.WaitFor(plan.Trouble, plan.ReasonMemberDown, "coordinator "+unreachable[0]+" cannot be reached")
	case !p.db.Recovered || !p.db.LogsWhole:
		return plan.Await("the database is finishing a recovery")
	case p.db.Copies == nil:
		return plan.Await("the database has yet to count its copies")
	default:
		return p.awaitCopies()
	}
}

// awaitCopies is content while the database has not counted them.
func (p *planner) awaitCopies() plan.Decision {
	switch copies := p.db.Copies; {
	case copies == nil || (p.db.DataHealthy && *copies >= p.copies()):
		return plan.Decision{}
	case *copies == 0:
		return plan.WaitFor(plan.Trouble, plan.ReasonDataLost, "some data has no copy that is running: bring back a member that has one")
	default:
		return p.awaitMovement("the database is restoring copies")
	}
}

func (p *planner) awaitMovement(message string) plan.Decision {
	if moving := p.db.Figures.MovingBytes; moving != nil && *moving >= 1<<20 {
		message += fmt.Sprintf(" (%d MiB in motion)", int64(*moving)>>20)
	}
	d := plan.Await(message)
	d.Wait.Gauge = message
	return d
}

// Moving implements plan.Planner.
func (p *planner) Moving() bool { return p.servers.Proof.Draining }

// pace keeps recoveries from piling up.
func (p *planner) pace() plan.Decision {
	if p.db.SecondsSinceRecovery >= p.spec.RecoveryPause {
		return plan.Decision{}
	}
	return plan.Await(fmt.Sprintf("the last recovery was less than %d s ago (spec.secondsBetweenRecoveries)", p.spec.RecoveryPause))
}

// paceFor is pace if the loss of these members would cause a recovery.
func (p *planner) paceFor(members []*plan.Member) plan.Decision {
	if slices.ContainsFunc(members, p.causesRecovery) {
		return p.pace()
	}
	return plan.Decision{}
}

// causesRecovery tells that the member may have a part in the transaction system.
func (p *planner) causesRecovery(m *plan.Member) bool {
	return p.hasRole(m, func(role string) bool { return role != wire.Storage && role != "coordinator" })
}
