package planner

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/internal/plan"
)

// reconfigure gives the database the wanted redundancy, engine and roles. Fewer copies come
// before fewer members, and more copies after more.
func (p *planner) reconfigure() plan.Decision {
	have, wanted := p.db.Configuration, p.spec.Configuration
	wanted.Migrating = have.Engine != wanted.Engine || len(p.unmigrated()) > 0 || (have.Migrating && !p.showsEveryEngine())
	if !p.db.Available || have == wanted {
		return plan.Decision{}
	}
	checks := []plan.Phase{p.awaitGrants}
	if wanted.Redundancy != have.Redundancy {
		checks = append(checks, p.refuseTooFewZones, func() plan.Decision { return p.awaitWantedSpread(p.l.Up) })
	}
	if wanted.Migrating && !have.Migrating {
		checks = append(checks, p.awaitSpareStorage)
	}
	if wanted.Copies() > have.Copies() || (wanted.Migrating && !have.Migrating) {
		checks = append(checks, p.awaitWhole)
	}
	return plan.First(append(checks, p.l.AwaitNewcomers, p.pace, func() plan.Decision {
		return p.order(Order{Kind: wire.Reconfigure, Member: p.firstCoordinator(), Configuration: wanted, Reason: describe(have, wanted)})
	})...)
}

// awaitGrants waits for the members that have leave to be down, which was given under the present rules.
func (p *planner) awaitGrants() plan.Decision {
	granted := p.filter(func(m *plan.Member) bool { return p.l.Granted(m) && p.l.Stays(m) && !p.neverRan(m) })
	if d := p.l.AwaitMembers(granted); len(granted) == 0 || !d.Idle() {
		return d
	}
	return plan.Await(granted[0].Name + " is about to stop")
}

// awaitSpareStorage waits until any one storage member could be emptied.
func (p *planner) awaitSpareStorage() plan.Decision {
	storage := p.filter(func(m *plan.Member) bool { return m.Group == wire.Storage && p.l.Stays(m) })
	copies := p.spec.Configuration.Copies()
	domains := p.domains.Among(storage)
	alone := func(domain string) bool { return len(p.inDomain(domain, storage)) == 1 }
	if len(domains) < copies || (len(domains) == copies && slices.ContainsFunc(domains, alone)) {
		return plan.Block(plan.ReasonUnsafe, fmt.Sprintf(
			"spec.storageEngine: storage members are emptied one at a time, and the rest must be in %s: raise spec.processes.storage.count",
			plan.Count(copies, p.domains.Noun())))
	}
	return p.l.AwaitMembers(storage)
}

// unmigrated lists the members that have a storage server of another engine than the wanted one.
func (p *planner) unmigrated() []*plan.Member {
	return p.filter(func(m *plan.Member) bool {
		process := p.processes[m.Name]
		return process != nil && !p.isExcluded(m) && slices.ContainsFunc(process.Engines, func(engine string) bool { return engine != p.spec.Configuration.Engine })
	})
}

func (p *planner) showsEveryEngine() bool {
	return !slices.ContainsFunc(p.cluster.Members, func(m *plan.Member) bool {
		process := p.processes[m.Name]
		return m.Group == wire.Storage && p.l.Stays(m) && !p.neverRan(m) && (process == nil || len(process.Engines) == 0)
	})
}

func (p *planner) awaitMigration() plan.Decision {
	if !p.db.Configuration.Migrating {
		return plan.Decision{}
	}
	// The database pauses it, without a word, if members have gone since it began.
	if d := p.awaitSpareStorage(); len(p.unmigrated()) > 0 && !d.Idle() {
		return d
	}
	return p.awaitMovement(fmt.Sprintf("storage is being refilled as %s, with %s yet to begin", p.spec.Configuration.Engine, plan.Count(len(p.unmigrated()), "member")))
}

// describe says what differs.
func describe(have, wanted wire.Configuration) string {
	var changes []string
	for _, c := range [][3]string{
		{"", have.Redundancy, wanted.Redundancy},
		{"", have.Engine, wanted.Engine},
		{"logs=", strconv.Itoa(have.Logs), strconv.Itoa(wanted.Logs)},
		{"commit_proxies=", strconv.Itoa(have.CommitProxies), strconv.Itoa(wanted.CommitProxies)},
		{"grv_proxies=", strconv.Itoa(have.GRVProxies), strconv.Itoa(wanted.GRVProxies)},
		{"resolvers=", strconv.Itoa(have.Resolvers), strconv.Itoa(wanted.Resolvers)},
	} {
		if c[1] != c[2] {
			changes = append(changes, c[0]+c[2])
		}
	}
	switch {
	case wanted.Migrating && !have.Migrating:
		changes = append(changes, "(storage is refilled a member at a time)")
	case have.Migrating && !wanted.Migrating:
		changes = append(changes, "(the refilling of storage ends)")
	}
	return strings.Join(changes, " ")
}
