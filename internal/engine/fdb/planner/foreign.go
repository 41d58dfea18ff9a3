package planner

import (
	"slices"

	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/internal/safety"
)

// foreign lists the processes of the database that is being adopted.
func (p *planner) foreign() []wire.Process {
	if !p.adopting {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p.db.Processes), func(process wire.Process) bool { return p.isOwnName(process.Member) })
}

// foreignDomains lists the further ones in which an old process could take a role of the class.
func (p *planner) foreignDomains(class string, known []string) (domains []string) {
	for _, process := range p.foreign() {
		suits := process.Class == "" || process.Class == class || (process.Class == "transaction" && class == wire.Log)
		if (suits || slices.Contains(process.Roles, class)) && !process.Excluded && !slices.Contains(known, process.Domain) && !slices.Contains(domains, process.Domain) {
			domains = append(domains, process.Domain)
		}
	}
	return domains
}

func (p *planner) foreignCoordinators() map[string]safety.Health {
	health := map[string]safety.Health{}
	for _, name := range p.servers.Coordinators {
		if p.adopting && !p.isOwnName(name) && !slices.Contains(p.servers.Unreachable, name) {
			health[name] = safety.Up
		}
	}
	return health
}

// awaitOldSpread makes sure that the old processes could hold the database alone.
func (p *planner) awaitOldSpread() plan.Decision {
	for _, class := range StatefulClasses() {
		if len(p.foreignDomains(class, nil)) < p.copies() {
			return plan.AwaitOldCluster("too few of its " + class + " processes are running and not excluded: bring them back with `include` in fdbcli, or set the intent to TakeOver")
		}
	}
	return plan.Decision{}
}
