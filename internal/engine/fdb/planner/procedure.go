package planner

import (
	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/internal/plan"
)

// planner makes one decision from one snapshot.
type planner struct {
	*Engine
	cluster   *plan.Cluster
	domains   *plan.Domains
	db        *wire.Database
	processes map[string]*wire.Process
	l         *plan.Lifecycle
	adopting  bool
	// decided is what the procedure came to. Upkeep keeps out of its way.
	decided plan.Decision
}

// Procedure implements plan.Planner.
func (p *planner) Procedure(l *plan.Lifecycle) []plan.Phase {
	p.l = l
	phases := p.ownDatabase()
	if p.adopting {
		phases = p.adoption()
	}
	return []plan.Phase{func() plan.Decision {
		p.decided = plan.First(phases...)
		return p.decided
	}}
}

func (p *planner) ownDatabase() []plan.Phase {
	l := p.l
	return []plan.Phase{
		// Make what exists whole.
		l.Expand,
		p.withCheckedImage(l.Mend),
		p.refuseStrangers,
		p.finishUpgrade,
		// Others wait for these.
		l.Drain,
		l.Evacuate,
		// Add before remove. A wait here holds nothing, since a later phase may be what ends it.
		whenItCan(p.withCheckedImage(p.grow)),
		whenItCan(p.reconfigure),
		whenItCan(p.moveCoordinators),
		whenItCan(p.withCheckedImage(p.replaceTransactionSystem)),
		whenItCan(l.Shrink),
		whenItCan(p.include),
		// A new database.
		p.withCheckedImage(p.grow),
		p.found,
		p.create,
		// Update the members that remain.
		p.refuseKnobs,
		p.upgrade,
		p.withCheckedImage(p.update),
		// What is left to wait for.
		p.awaitDatabase,
		p.reconfigure,
		p.moveCoordinators,
		l.Shrink,
		l.AwaitHealth,
		p.include,
		p.awaitWhole,
		p.awaitMaintenance,
		p.awaitMigration,
		l.AwaitVolumes,
		l.AwaitService,
	}
}

// whenItCan skips a phase that has no step to start.
func whenItCan(phase plan.Phase) plan.Phase {
	return func() plan.Decision {
		if d := phase(); len(d.Steps) > 0 {
			return d
		}
		return plan.Decision{}
	}
}

// Rejoin implements plan.Planner. A server finds its own way back in.
func (*planner) Rejoin() plan.Decision { return plan.Decision{} }

// Upkeep implements plan.Planner.
func (p *planner) Upkeep() []plan.Step { return append(p.joins(), p.tendMaintenance()...) }

// Prepare implements plan.Planner.
func (p *planner) Prepare(batch []*plan.Member, stop plan.Stop) (plan.Decision, []*plan.Member) {
	if stop == plan.ForRemoval {
		return p.prepareRemoval(batch)
	}
	return p.prepareStop(batch, stop)
}

// Leads implements plan.Planner. The database moves its own roles.
func (*planner) Leads(*plan.Member) bool { return false }

// MayStart implements plan.Planner. A leaver may hold data until it is proven not to.
func (*planner) MayStart(*plan.Member) bool { return true }

// CanConfigure implements plan.Planner. A server reads its knobs when it starts.
func (*planner) CanConfigure([]string) bool { return false }

// NeedsCover implements plan.Planner. One more member adds no copy.
func (*planner) NeedsCover(*plan.Member) bool { return false }

// ObjectionToRestart implements plan.Planner.
func (p *planner) ObjectionToRestart(m *plan.Member) string {
	if isStateful(m) && m.Pod.Settings[wire.SettingPlacement] != p.targets[m.Group].Settings[wire.SettingPlacement] {
		return "a new node selector or affinity"
	}
	return ""
}

func (p *planner) server(m *plan.Member) *wire.State { return p.servers.Answered[m.Name] }

func (p *planner) filter(keep func(*plan.Member) bool) []*plan.Member {
	return plan.Filter(p.cluster.Members, keep)
}

func (p *planner) inDomain(domain string, members []*plan.Member) []*plan.Member {
	return plan.Filter(members, func(m *plan.Member) bool { return p.domains.Of(m) == domain })
}
