package planner

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/internal/plan"
)

// Predict implements plan.Engine.
func (e *Engine) Predict(c *plan.Cluster, steps []plan.Step) {
	var started []*plan.Member
	for _, step := range steps {
		switch s := step.(type) {
		case plan.Add:
			started = append(started, s.Member)
		case plan.Restart:
			started = append(started, s.Member)
		case plan.PutBack:
			started = append(started, s.Member)
		case plan.Evict:
			started = append(started, s.Member)
		case plan.Remove:
			delete(e.servers.Answered, s.Member.Name)
			e.dropProcess(s.Member)
		case plan.Try:
			c.Trial = &plan.Trial{Template: s.Group.Template, Report: e.read(c, e.Spec(c)).expected()}
		case Found:
			e.servers.Coordinators = plan.Names(s.Coordinators)
			e.join(s.Member, wire.Connection{Description: c.Name, ID: "next", Coordinators: e.servers.Coordinators})
		case Join:
			e.assumeOldDatabase(c)
			e.join(s.Member, s.Connection)
		case Order:
			e.carryOut(c, s)
		}
	}
	e.start(c, started)
	e.settleDatabase(c)
}

// Settle implements plan.Engine.
func (e *Engine) Settle(c *plan.Cluster) {
	for _, m := range c.Members {
		if s := e.servers.Answered[m.Name]; s != nil {
			s.Busy = ""
			if s.Run != "" && s.UptimeSeconds < settlingSeconds {
				e.report(m)
			}
		}
	}
	e.settleDatabase(c)
}

// expected is the release that a forecast takes the wanted image for.
func (p *planner) expected() string {
	release := cmp.Or(p.candidate(), p.spec.Guess)
	for _, m := range p.cluster.Members {
		release = cmp.Or(release, p.release(m))
	}
	return cmp.Or(release, OldestRelease)
}

// start gives the members new agents.
func (e *Engine) start(c *plan.Cluster, members []*plan.Member) {
	before := maps.Clone(e.servers.Answered)
	for _, m := range members {
		delete(e.servers.Answered, m.Name)
		e.dropProcess(m)
	}
	wanted := e.read(c, plan.Spec{}).expected()
	for _, m := range members {
		old, s := cmp.Or(before[m.Name], &wire.State{}), &wire.State{Release: wanted}
		if e.servers.Answered[m.Name] = s; m.Pod.Image != e.spec.Image {
			s.Release = cmp.Or(Guess(m.Pod.Image, ""), old.Release, wanted)
		}
		if before[m.Name] == nil && m.Identity != "" {
			old.Connection, old.Used = e.servers.Database.Connection, true
			// Of a volume that was kept, only the database's name is known.
			old.Connection.Description, old.Connection.ID = m.Identity, cmp.Or(old.Connection.ID, "kept")
		}
		if isStateful(m) && !old.Connection.IsZero() {
			s.Used = old.Used
			e.join(m, old.Connection)
		}
	}
}

// assumeOldDatabase is for a forecast that has not seen the one that is to be adopted.
func (e *Engine) assumeOldDatabase(c *plan.Cluster) {
	if e.spec.Adopt == nil || c.Adopted || e.servers.Database.Available {
		return
	}
	connection := e.spec.Adopt.Connection
	db := wire.Database{Available: true, Answered: true, Configuration: e.spec.Configuration, Connection: connection}
	for i := range max(len(connection.Coordinators), e.spec.Configuration.Copies()) {
		name := "old-" + strconv.Itoa(i)
		db.Processes = append(db.Processes, wire.Process{Member: name, ID: name, Domain: name, Roles: []string{wire.Storage, wire.Log}})
	}
	e.servers.Database, e.servers.Coordinators = db, connection.Coordinators
}

func (e *Engine) join(m *plan.Member, connection wire.Connection) {
	s := e.servers.Answered[m.Name]
	s.Connection, s.Run, s.UptimeSeconds = connection, m.Pod.UID, 0
	e.report(m)
}

func (e *Engine) dropProcess(m *plan.Member) {
	db := &e.servers.Database
	db.Processes = slices.DeleteFunc(db.Processes, func(process wire.Process) bool { return process.Member == m.Name })
}

// report enters the member's process with the roles of its class.
func (e *Engine) report(m *plan.Member) {
	db, s := &e.servers.Database, e.servers.Answered[m.Name]
	if !db.Available {
		return
	}
	e.dropProcess(m)
	process := wire.Process{Member: m.Name, Run: s.Run, Roles: []string{m.Group}}
	switch m.Group {
	case wire.Storage:
		process.Engines, process.LagSeconds = []string{db.Configuration.Engine}, new(0.0)
	case wire.Stateless:
		process.Roles = []string{"commit_proxy"}
	}
	db.Processes, s.Used, s.UptimeSeconds = append(db.Processes, process), isStateful(m), settlingSeconds
	e.servers.Unreachable = slices.DeleteFunc(e.servers.Unreachable, func(name string) bool { return name == m.Name })
}

func (e *Engine) carryOut(c *plan.Cluster, order Order) {
	db := &e.servers.Database
	switch order.Kind {
	case wire.Create:
		*db = wire.Database{Available: true, Answered: true, Configuration: order.Configuration, Connection: e.servers.Answered[order.Member.Name].Connection}
		e.Settle(c)
	case wire.Reconfigure:
		db.Configuration = order.Configuration
	case wire.ChangeCoordinators:
		e.servers.Coordinators, e.servers.Unreachable = plan.Names(order.Coordinators), nil
	case wire.Exclude:
		if i := slices.IndexFunc(db.Processes, func(p wire.Process) bool { return order.Process != "" && p.ID == order.Process }); i >= 0 {
			db.Processes[i].Excluded = true
		} else {
			db.Excluded = append(db.Excluded, order.Member.Name)
		}
	case wire.Include:
		db.Excluded = slices.DeleteFunc(db.Excluded, func(name string) bool { return name == order.Member.Name })
	case wire.BeginMaintenance:
		db.Maintenance = wire.Maintenance{Domain: order.Domain, SecondsLeft: wire.MaintenanceSeconds, Ours: true}
	case wire.EndMaintenance:
		db.Maintenance = wire.Maintenance{}
	}
}

// settleDatabase has it recover, heal and drain. Data that has lost every copy stays lost.
func (e *Engine) settleDatabase(c *plan.Cluster) {
	db := &e.servers.Database
	if !db.Available || (db.Copies != nil && *db.Copies == 0) {
		return
	}
	db.Recovered, db.LogsWhole, db.SecondsSinceRecovery = true, true, max(db.SecondsSinceRecovery, longAgo)
	db.Copies, db.DataState, db.DataHealthy = new(db.Configuration.Copies()), "healthy", true
	e.servers.Proof = wire.Proof{Excluded: slices.Clone(db.Excluded)}
	for i := range db.Processes {
		switch process := &db.Processes[i]; {
		case slices.Contains(db.Excluded, process.Member), process.Excluded && e.spec.Adopt != nil:
			process.Excluded, process.Roles, process.Engines = true, nil, nil
		case db.Configuration.Migrating && len(process.Engines) > 0:
			process.Engines = []string{db.Configuration.Engine}
		}
	}
	c.Formed = true
}

// longAgo outlasts any spec.secondsBetweenRecoveries.
const longAgo = 600
