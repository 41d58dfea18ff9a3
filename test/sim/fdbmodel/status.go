package fdbmodel

import (
	"errors"
	"slices"
	"time"

	"theseus.dev/theseus/internal/engine/fdb/wire"
)

// slowStatus is the most that fdbcli takes over a database that is not available.
const slowStatus = 6 * time.Second

// database is the agent's answer, which may be old, or not there yet.
func (s *server) database() wire.Database {
	if s.Time < s.freshUntil {
		return s.reading
	}
	wasPending := s.reading.Pending
	s.reading, s.freshUntil = s.read(), s.Within(s.staleness)
	if !s.reading.Available && !wasPending && s.Chance(0.3) {
		s.reading, s.freshUntil = wire.Database{Pending: true, Problem: "fdbcli has yet to answer"}, s.Within(slowStatus)
	}
	return s.reading
}

// read is `status json`, by the server's own cluster file and protocol.
func (s *server) read() wire.Database {
	d, db := s.disk, s.db
	status := wire.Database{Connection: d.file}
	for _, address := range d.file.Coordinators {
		if s.coordinator(address, d.protocol, (*disk).runs) == nil {
			status.Unreachable = append(status.Unreachable, address)
		}
	}
	switch {
	case 2*len(status.Unreachable) >= len(d.file.Coordinators):
		status.Problem = "a quorum of coordinators cannot be reached"
	case db != nil && d.file.Description == db.connection.Description && d.file.ID != db.connection.ID:
		status.Problem = "there is no cluster controller"
	case db == nil || !d.file.Equal(db.connection) || db.isForgotten():
		status.Answered, status.NeverCreated, status.Problem = true, true, "it has not been created"
	case !db.isAvailable() || db.protocol != d.protocol:
		status.Answered, status.Problem, status.Processes = true, "it is recovering", db.processes()
	default:
		db.describe(&status)
	}
	return status
}

func (db *database) describe(status *wire.Database) {
	status.Available, status.Answered = true, true
	status.Configuration, status.Excluded, status.Processes = db.configuration, slices.Clone(db.excluded), db.processes()
	status.Recovered, status.SecondsSinceRecovery = len(db.generations) == 1, int64((db.Time-db.recoveredAt)/time.Second)
	status.LogsWhole = !slices.ContainsFunc(db.cast, func(p part) bool { return p.role == wire.Log && !db.plays(p) })
	if db.Time >= db.countedAt {
		status.Copies, status.DataHealthy = new(db.knownCopies()), db.isHealthy()
	}
	if m := db.maintenance; m.domain != "" {
		status.Maintenance = wire.Maintenance{Domain: m.domain, SecondsLeft: int64((m.until - db.Time) / time.Second), Ours: m.ours}
	}
	if db.oldClient {
		status.Clients = []wire.Client{{Address: "10.1.0.1:5000", Release: "7.3.63"}}
	}
}

// processes never shows a role for the log of an older generation. The real one may, but need not.
func (db *database) processes() (processes []wire.Process) {
	for _, d := range db.workers() {
		process := wire.Process{Member: d.member, Run: d.server.run, Domain: d.domain, Excluded: db.isExcluded(d)}
		if db.isCoordinator(d) {
			process.Roles = append(process.Roles, "coordinator")
		}
		for _, p := range db.cast {
			if p.disk == d && db.plays(p) {
				process.Roles = append(process.Roles, p.role)
			}
		}
		if s := db.storageOn(d); s != nil {
			process.Roles, process.Engines = append(process.Roles, wire.Storage), []string{s.engine}
			if !db.isBehind(s) {
				process.LagSeconds = new(5.0)
			}
		}
		processes = append(processes, process)
	}
	return processes
}

func (db *database) isCoordinator(d *disk) bool {
	return slices.ContainsFunc(db.connection.Coordinators, func(address string) bool { return wire.Hostname(address) == d.hostname })
}

// proof knows nothing of logs.
func (s *server) proof() (wire.Proof, error) {
	if status := s.read(); !status.Available {
		return wire.Proof{}, errors.New(status.Problem)
	}
	return wire.Proof{Excluded: slices.Clone(s.db.excluded), Draining: slices.ContainsFunc(disksOf(s.db.storage), s.db.isExcluded)}, nil
}
