package planner

import (
	"cmp"
	"fmt"
	"slices"

	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/internal/safety"
)

const (
	// settlingSeconds is how long a member may be out of the database and need no look.
	settlingSeconds = 120
	// maxLagSeconds is how far a storage server may be behind, and count as a copy.
	maxLagSeconds = 60
)

// Condition implements plan.Planner. The database takes a minute to miss a storage server, so a
// member is up only while its agent and the database show the same process.
func (p *planner) Condition(m *plan.Member) (plan.Condition, bool) {
	s := p.server(m)
	if s == nil {
		why := "does not answer: " + cmp.Or(p.servers.Silent[m.Name], "it has no address")
		return plan.Condition{Why: why, Passing: !m.Joined && !p.hasBeenDownLong(m)}, false
	}
	condition := p.judge(m, s)
	if isStateful(m) {
		condition.Identity = cmp.Or(m.Identity, s.Connection.Description)
	}
	return condition, true
}

func (p *planner) judge(m *plan.Member, s *wire.State) plan.Condition {
	settling := s.UptimeSeconds < settlingSeconds || (m.Joined && !p.hasBeenDownLong(m))
	switch process := p.processes[m.Name]; {
	case p.isWiped(m):
		return plan.Condition{Health: safety.Stopped, Why: "has lost its data", Spent: "its volume has lost its data"}
	case s.Connection.IsZero():
		return plan.Condition{Health: safety.Stopped, Why: "waits for the cluster file", Passing: true}
	case !p.db.Available:
		return plan.Condition{Health: safety.Unready, Why: "waits for the database: " + p.problem(), Passing: settling}
	case process == nil || process.Run != s.Run:
		return plan.Condition{Health: safety.Unready, Why: "does not report to the database", Passing: settling}
	default:
		return p.judgeProcess(m, process)
	}
}

func (p *planner) judgeProcess(m *plan.Member, process *wire.Process) plan.Condition {
	catchingUp := func(why string) plan.Condition {
		return plan.Condition{Health: safety.Unready, Why: why, Passing: true}
	}
	switch excluded := p.isExcluded(m); {
	case excluded && !m.Leaving:
		return plan.Condition{Health: safety.Unready, Why: "has been excluded by hand"}
	case !slices.Contains(process.Roles, wire.Storage):
		if m.Group == wire.Storage && !excluded {
			return catchingUp("has no storage server yet")
		}
	case process.LagSeconds == nil || *process.LagSeconds > maxLagSeconds:
		return catchingUp("is catching up with the logs")
	}
	return plan.Condition{Health: safety.Up}
}

func (p *planner) hasBeenDownLong(m *plan.Member) bool {
	return m.DownSince != 0 && p.cluster.Time-m.DownSince >= settlingSeconds
}

// isWiped tells a member that has been in the database, and now has an empty volume. It must not
// join again: as a coordinator it would have forgotten its votes, and as storage it would hide the loss.
func (p *planner) isWiped(m *plan.Member) bool {
	s := p.server(m)
	return m.Identity != "" && s != nil && s.Connection.IsZero() && !s.Used
}

// wasInside tells a member that is known to have had the cluster file. Of a silent one, neither this nor neverRan may hold.
func (p *planner) wasInside(m *plan.Member) bool {
	return m.Joined || m.Identity != "" || (p.server(m) != nil && !p.neverRan(m))
}

// neverRan tells a member that cannot have been in the database.
func (p *planner) neverRan(m *plan.Member) bool {
	if p.abandons() && p.neverGotIn() {
		return true
	}
	if m.Joined || m.Identity != "" || p.processes[m.Name] != nil {
		return false
	}
	if s := p.server(m); s != nil {
		return s.Connection.IsZero() && !s.Used
	}
	return m.Blank()
}

func (p *planner) isExcluded(m *plan.Member) bool {
	process := p.processes[m.Name]
	return slices.Contains(p.db.Excluded, m.Name) || (process != nil && process.Excluded)
}

func (p *planner) hasRole(m *plan.Member, is func(role string) bool) bool {
	process := p.processes[m.Name]
	return process != nil && slices.ContainsFunc(process.Roles, is)
}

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

// awaitWhole waits until all data has all its copies. A coordinator among the spared may be down.
func (p *planner) awaitWhole(spared []*plan.Member) plan.Decision {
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

// pace keeps recoveries from piling up.
func (p *planner) pace() plan.Decision {
	if p.db.SecondsSinceRecovery >= p.spec.RecoveryPause {
		return plan.Decision{}
	}
	return plan.Await(fmt.Sprintf("the last recovery was less than %d s ago (spec.secondsBetweenRecoveries)", p.spec.RecoveryPause))
}

// causesRecovery tells that the member may have a part in the transaction system.
func (p *planner) causesRecovery(m *plan.Member) bool {
	return p.hasRole(m, func(role string) bool { return role != wire.Storage && role != "coordinator" })
}

// Irreplaceable implements plan.Planner. It only holds back a stand-in: a removal needs its own proof.
func (p *planner) Irreplaceable(m *plan.Member, _ *plan.Lifecycle) string {
	switch {
	case (!p.db.Answered || p.db.NeverCreated) && p.wasInside(m):
		return "the database does not answer"
	case isStateful(m) && p.db.Copies != nil && *p.db.Copies == 0:
		return "it may hold the only copy of some data"
	default:
		return ""
	}
}

// Moving implements plan.Planner.
func (p *planner) Moving() bool { return p.servers.Proof.Draining }
