package planner

import (
	"fmt"
	"slices"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/internal/plan"
)

const leftToUpgrade = "the members have yet to restart into a new release or compatibility mode"

// stages are the compatibility modes in order. A server before 5.0 has none, and counts as the first.
var stages = []wire.Compatibility{wire.WithCassandra4, wire.Upgrading, wire.Native}

func stageOf(mode wire.Compatibility) int { return max(slices.Index(stages, mode), 0) }

// compatibilityFor gives a new member the mode of the one that is furthest behind.
func (r *ring) compatibilityFor(release string) wire.Compatibility {
	if major(release) < 5 {
		return ""
	}
	stage := len(stages) - 1
	for _, m := range r.insiders() {
		if s := r.server(m); s.in(wire.Normal) {
			stage = min(stage, stageOf(s.Compatibility))
		}
	}
	return stages[stage]
}

// upgrade restarts members into a new major version or compatibility mode. None can be replaced
// instead: no data is streamed between major versions, and a new member takes the oldest mode.
func (p *planner) upgrade() plan.Decision {
	wanted := p.candidate(p.cluster)
	if wanted == "" && len(plan.Filter(p.applicants(), p.runsWithAll)) < len(p.applicants()) {
		return p.checkRelease()
	}
	d := p.l.UpdateInPlace(plan.Filter(p.insiders(), func(m *plan.Member) bool {
		s := p.server(m)
		return s != nil && (p.conditions[m.Name].Stale != "" || (wanted != "" && !sameMajor(s.Release, wanted)))
	}))
	// A ring of two major versions cannot replace a dead node, so that is never left until the next window.
	if !d.Idle() && !p.isMixed() && p.l.Defers(leftToUpgrade) {
		return plan.Decision{}
	}
	if len(d.Steps) == 0 || p.isMixed() {
		return d
	}
	// A stand-in on its way has the old version, and can join only until the first member has the new.
	coming := plan.Filter(p.newcomers(), func(m *plan.Member) bool { return m.StandsFor != "" && p.server(m) == nil && !m.Marooned() })
	return plan.First(func() plan.Decision { return p.l.AwaitMembers(coming) }, func() plan.Decision { return d })
}

// withConsent holds back, and marks, the first restart of a member into a new major version. Even in compatibility
// mode 5.0 writes system tables that 4.1 cannot open, and after a way back the schemas may never agree.
func (p *planner) withConsent(d plan.Decision) plan.Decision {
	wanted := p.candidate(p.cluster)
	var steps []plan.Step
	for _, step := range d.Steps {
		restart, restarts := step.(plan.Restart)
		if !restarts || p.isMixed() || !p.isBehind(restart.Member, wanted) {
			steps = append(steps, step)
			continue
		}
		if !plan.SameVersion(p.spec.Updates.AcceptIrreversible, wanted) {
			return plan.Block(plan.ReasonIrreversible, fmt.Sprintf(
				"there is no way back once a member has started Cassandra %s: set spec.updates.acceptIrreversible to %q to go on", wanted, newestRelease))
		}
		// To mend one member with the new version would take the whole ring there.
		if restart.Irreversible = true; !p.l.Defers(leftToUpgrade) {
			steps = append(steps, restart)
		}
	}
	d.Steps = steps
	return d
}

// isBehind tells that the member may hold data of an older major version. A silent one is judged by its image's name.
func (p *planner) isBehind(m *plan.Member, wanted string) bool {
	if m.Pod == nil || p.neverServed(m) {
		return false
	}
	release := Guess(m.Pod.Image, "")
	if s := p.server(m); s != nil {
		release = s.Release
	}
	return release != "" && major(release) < major(wanted)
}

// advanceCompatibility sets the next mode once all run the last. An update then restarts them into it.
func (p *planner) advanceCompatibility() plan.Decision {
	members := p.insiders()
	if len(p.foreignDatacenters()) > 0 {
		return plan.Decision{} // Their nodes do not say which mode they run.
	}
	if slices.ContainsFunc(members, func(m *plan.Member) bool { return !p.l.Up(m) || p.server(m).Compatibility == "" }) || len(members) == 0 {
		return plan.Decision{}
	}
	release := p.server(members[0]).Release
	next := stageOf(p.compatibilityFor(release)) + 1
	if next == len(stages) {
		return plan.Decision{}
	}
	behind := plan.Filter(members, func(m *plan.Member) bool { return stageOf(p.server(m).NextCompatibility) < next })
	if p.spec.Updates.Batch == v1alpha1.BatchNone {
		return plan.WaitFor(plan.Held, plan.ReasonReportOnly, "spec.updates.batch is None: the members have yet to take compatibility mode "+string(stages[next]))
	}
	task := wire.Task{ID: string(wire.SetCompatibility), Kind: wire.SetCompatibility, Compatibility: stages[next]}
	return p.runOn(behind, task, string(stages[next])+" from its next start")
}

func (p *planner) upgradeSSTables() plan.Decision {
	return p.owed(wire.UpgradeSSTables, "it has files in the format of Cassandra 4")()
}
