package planner

import (
	"cmp"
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
	switch {
	case p.isWiped(m):
		return plan.Condition{Health: safety.Stopped, Why: "has lost its data", Spent: "its volume has lost its data"}
	case s.Connection.IsZero():
		return plan.Condition{Health: safety.Stopped, Why: "waits for the cluster file", Passing: true}
	case !p.db.Available:
		return plan.Condition{Health: safety.Unready, Why: "waits for the database: " + p.problem(), Passing: settling}
	case !p.reports(m):
		return plan.Condition{Health: safety.Unready, Why: "does not report to the database", Passing: settling}
	default:
		return p.judgeProcess(m, p.processes[m.Name])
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

// reports tells that the database shows the very process that the member's agent runs.
func (p *planner) reports(m *plan.Member) bool {
	s, process := p.server(m), p.processes[m.Name]
	return s != nil && process != nil && process.Run == s.Run
}

func (p *planner) hasRole(m *plan.Member, is func(role string) bool) bool {
	process := p.processes[m.Name]
	return process != nil && slices.ContainsFunc(process.Roles, is)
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
