package planner

import (
	"fmt"
	"slices"

	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/internal/plan"
)

// strayedSeconds is how long a server may look for the database by an old cluster file.
const strayedSeconds = 30

func (p *planner) grow() plan.Decision {
	d := p.l.Grow()
	if len(d.Steps) == 0 {
		return d
	}
	return plan.First(p.refuseTooFewZones, func() plan.Decision { return d })
}

// connection is the database's own word or, failing that, what most members have.
func (p *planner) connection() (connection wire.Connection) {
	if p.db.Available {
		return p.db.Connection
	}
	votes := map[string]int{}
	for _, m := range p.cluster.Members {
		if s := p.server(m); s != nil && !s.Connection.IsZero() {
			if votes[s.Connection.ID]++; votes[s.Connection.ID] > votes[connection.ID] {
				connection = s.Connection
			}
		}
	}
	if p.adopting && connection.IsZero() {
		return p.spec.Adopt.Connection
	}
	return connection
}

// joins hand the cluster file to the members that have none, and to those that slept through a
// change of coordinators.
func (p *planner) joins() (steps []plan.Step) {
	connection := p.connection()
	if connection.IsZero() || !p.refuseStrangers().Idle() {
		return nil
	}
	for _, m := range p.filter(func(m *plan.Member) bool { return p.server(m) != nil && !p.isWiped(m) }) {
		s := p.server(m)
		waits := s.Connection.IsZero() && ((p.l.Stays(m) && !p.abandons()) || !p.neverRan(m))
		strayed := p.db.Available && !s.Connection.IsZero() && !s.Connection.Equal(connection) &&
			s.UptimeSeconds >= strayedSeconds && !p.reports(m)
		if waits || strayed {
			steps = append(steps, Join{Member: m, Connection: connection})
		}
	}
	return steps
}

// refuseStrangers stops at volumes of two databases, since either may be the one that is wanted.
func (p *planner) refuseStrangers() plan.Decision {
	joined := p.filter(func(m *plan.Member) bool { return p.server(m) != nil && !p.server(m).Connection.IsZero() })
	for _, m := range joined {
		if ours, theirs := p.server(joined[0]).Connection.Description, p.server(m).Connection.Description; ours != theirs {
			return plan.Block(plan.ReasonSplit, fmt.Sprintf(
				"%s belongs to database %s, and %s to %s: take away the claims of the one that you do not want", joined[0].Name, ours, m.Name, theirs))
		}
	}
	return plan.Decision{}
}

// found writes the first cluster file, to one member, and only where no volume has ever had one.
func (p *planner) found() plan.Decision {
	if !p.connection().IsZero() {
		return plan.Decision{}
	}
	answers := func(m *plan.Member) bool { return p.server(m) != nil }
	return plan.First(p.awaitEveryVolume, func() plan.Decision {
		if p.cluster.Formed || slices.ContainsFunc(p.cluster.Members, p.wasInside) {
			return plan.Block(plan.ReasonDataLost,
				"no volume has the database's cluster file: bring the volumes back, or delete the cluster with whenDeleted: Delete and start anew")
		}
		return plan.Decision{}
	}, func() plan.Decision {
		return refuseUnsupported(p.candidate())
	}, func() plan.Decision {
		return p.awaitWantedSpread(answers)
	}, func() plan.Decision {
		coordinators := p.chooseCoordinators(p.spec.Configuration.Copies(), answers)
		return plan.Do(Found{Member: p.filter(func(m *plan.Member) bool { return isStateful(m) && answers(m) })[0], Coordinators: coordinators})
	})
}

// awaitEveryVolume waits to hear from each member that could hold data, or that is on its way.
// No database is created before its members' identities are on record, so one without may be given up.
func (p *planner) awaitEveryVolume() plan.Decision {
	return p.l.AwaitMembers(p.filter(func(m *plan.Member) bool {
		hopeless := (p.neverRan(m) && m.In(plan.Stuck)) || (!p.wasInside(m) && p.l.PastHope(m))
		return isStateful(m) && p.server(m) == nil && !hopeless
	}))
}

// create runs `configure new`. Coordinators that have lost their disks would accept it, and the new
// database would then delete what the storage servers hold, so no volume may have data.
func (p *planner) create() plan.Decision {
	if p.db.Available {
		return plan.Decision{}
	}
	used := slices.ContainsFunc(p.cluster.Members, func(m *plan.Member) bool { return m.Joined || (p.server(m) != nil && p.server(m).Used) })
	switch {
	case (used || p.cluster.Formed) && p.db.NeverCreated:
		return plan.First(p.awaitOrders, func() plan.Decision {
			return plan.WaitFor(plan.Trouble, plan.ReasonDataLost,
				"the coordinators know of no database, though there has been one: bring their volumes back; Theseus creates none over data")
		})
	case used || p.cluster.Formed:
		return plan.Decision{}
	}
	runs, wanted := func(m *plan.Member) bool { return p.server(m) != nil && p.server(m).Run != "" }, p.spec.Configuration
	return plan.First(p.awaitEveryVolume, func() plan.Decision {
		return p.awaitWantedSpread(runs)
	}, func() plan.Decision {
		return p.order(Order{Kind: wire.Create, Member: p.filter(runs)[0], Configuration: wanted, Reason: describe(wire.Configuration{}, wanted)})
	})
}
