package planner

import (
	"fmt"
	"slices"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/internal/plan"
)

// Adoption is spec.adopt.
type Adoption struct {
	Connection wire.Connection
	Intent     v1alpha1.Intent
}

const abandoned = "the adoption is abandoned"

// adoption is the procedure for as long as the old processes are needed. It leaves the configuration alone.
func (p *planner) adoption() []plan.Phase {
	l := p.l
	if p.abandons() {
		return []plan.Phase{l.Expand, p.refuseStrangers, whenItCan(p.include), p.leave, plan.Abandoned}
	}
	return []plan.Phase{
		l.Expand,
		p.withCheckedImage(l.Mend),
		p.refuseStrangers,
		l.Drain,
		l.Evacuate,
		p.withCheckedImage(p.grow),
		whenItCan(l.Shrink),
		whenItCan(p.include),
		p.refuseKnobs,
		p.refuseUpgrade,
		p.withCheckedImage(p.update),
		p.awaitOldDatabase,
		l.Shrink,
		l.AwaitHealth,
		p.include,
		p.awaitMaintenance,
		l.AwaitVolumes,
		p.awaitConsent,
		p.excludeOld,
		p.awaitOldEmptied,
		p.moveCoordinators,
		p.awaitWhole,
		plan.TakenOver,
	}
}

func (p *planner) abandons() bool { return p.adopting && p.spec.Adopt.Intent == v1alpha1.IntentAbandon }

func (p *planner) refuseUpgrade() plan.Decision {
	if p.changesImage() && p.crossesProtocols() {
		return plan.RefuseAdoption("a new protocol would cut the members off from the old processes: set spec.image back until they have been taken over")
	}
	return plan.Decision{}
}

func (p *planner) awaitOldDatabase() plan.Decision {
	d := p.awaitDatabase()
	if d.Wait != nil && d.Wait.Kind == plan.Trouble && !p.db.Answered {
		return plan.AwaitOldCluster(d.Wait.Message + "; the members need a route to the coordinators, and their major and minor version: to correct the spec, set its intent to Abandon first")
	}
	return d
}

func (p *planner) awaitConsent() plan.Decision {
	if p.spec.Adopt.Intent != v1alpha1.IntentTakeOver {
		return plan.AwaitConsent()
	}
	for _, process := range p.db.Processes {
		if s := p.servers.Answered[process.Member]; s != nil && s.Run != process.Run {
			return plan.AwaitOldCluster("another process goes by the name " + process.Member + ": if it is an old one, abandon this adoption, and begin again under another name")
		}
	}
	// The spec has defaults, which must not lower the redundancy or refill all storage unasked.
	if have, wanted := p.db.Configuration, p.spec.Configuration; have.Redundancy != wanted.Redundancy || have.Engine != wanted.Engine {
		return plan.RefuseAdoption(fmt.Sprintf(
			"the database has %s redundancy on %s: set spec.redundancy and spec.storageEngine to that, and change them after the takeover", have.Redundancy, have.Engine))
	}
	return plan.Decision{}
}

// excludeOld goes by the processes' IDs. An address may be a member's next, or be lost at a restart.
func (p *planner) excludeOld() plan.Decision {
	var orders []Order
	for _, process := range p.foreign() {
		if process.ID == "" {
			return plan.Await(process.Member + " has yet to say who it is")
		}
		if !process.Excluded {
			named := &plan.Member{Name: process.Member, Group: process.Class}
			orders = append(orders, Order{Kind: wire.Exclude, Member: named, Process: process.ID, Reason: "it is of the old database"})
		}
	}
	if len(orders) == 0 {
		return plan.Decision{}
	}
	return plan.First(func() plan.Decision {
		return p.awaitSpreadWithout("the old processes")
	}, p.awaitWhole, p.pace, func() plan.Decision { return p.order(orders...) })
}

// awaitOldEmptied is the proof on which their owner will stop them.
func (p *planner) awaitOldEmptied() plan.Decision {
	working := func(process wire.Process) bool {
		return slices.ContainsFunc(process.Roles, func(role string) bool { return role != "coordinator" })
	}
	if p.servers.Proof.Draining || slices.ContainsFunc(p.foreign(), working) {
		return p.awaitMovement("the data of the old processes is moving to the members")
	}
	return plan.Decision{}
}

// leave keeps a stateless member to the end, since some agent has to take back the exclusions of the others.
func (p *planner) leave() plan.Decision {
	if len(p.cluster.Members) == 0 {
		return plan.Decision{}
	}
	if i := slices.IndexFunc(p.cluster.Members, p.isCoordinator); i >= 0 {
		return plan.RefuseAdoption(p.cluster.Members[i].Name + " is a coordinator already: set the intent to TakeOver")
	}
	others, last := p.cluster.Members, p.filter(func(m *plan.Member) bool { return !isStateful(m) && !p.isExcluded(m) })
	if len(last) > 0 {
		last, others = last[:1], p.filter(func(m *plan.Member) bool { return m != last[0] })
	}
	return plan.First(
		func() plan.Decision { return p.l.Dismiss(others, abandoned) },
		p.include,
		func() plan.Decision { return p.l.Dismiss(last, abandoned) },
	)
}

// neverGotIn tells that every member has long looked for the database in vain, and has nothing of it.
func (p *planner) neverGotIn() bool {
	return !p.cluster.Formed && !p.db.Answered && !p.db.Pending && !slices.ContainsFunc(p.cluster.Members, func(m *plan.Member) bool {
		s := p.server(m)
		if s == nil {
			return m.Joined || (!m.Leaving && !m.Blank())
		}
		return m.Joined || s.Used || (!s.Connection.IsZero() && s.UptimeSeconds < settlingSeconds)
	})
}

// isLastOut tells the member that leaves an abandoned adoption with no exclusion, which nobody could take back.
func (p *planner) isLastOut(m *plan.Member) bool {
	return p.abandons() && len(p.cluster.Members) == 1 && !isStateful(m) &&
		!p.hasRole(m, func(role string) bool { return role == wire.Storage || role == wire.Log })
}
