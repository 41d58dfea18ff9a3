package fdbmodel

import (
	"slices"
	"time"

	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/test/sim"
)

// versionJump is what a recovery takes from a maintenance, whose end is kept as a version.
const versionJump = 100 * time.Second

// part is a role of the transaction system, which ends with the process that has it.
type part struct {
	role string
	disk *disk
	run  string
}

// generation is the logs from one recovery to the next.
type generation struct {
	logs   []*disk
	copies int
}

// lacksWrites tells that the logs which do not count could have all copies of some write.
func (g generation) lacksWrites(counts census) bool {
	return countDomains(sim.Filter(g.logs, func(d *disk) bool { return !counts(d) })) >= g.copies
}

func (db *database) plays(p part) bool { return db.works(p.disk) && p.disk.server.run == p.run }

func (db *database) stepTransactionSystem() {
	switch {
	case db.cast == nil && (db.obstacle((*disk).runs) != "" || db.obstacle(db.works) != "" || db.isForgotten()):
		db.dueAt = db.Within(db.workTime)
	case db.cast == nil:
		if db.Time >= db.dueAt {
			db.finishRecovery()
		}
	case slices.ContainsFunc(db.cast, func(p part) bool { return !db.plays(p) || db.isExcluded(p.disk) }):
		db.beginRecovery("a role is lost")
	case merit(db.recruit(db.workers())) > merit(db.cast):
		db.beginRecovery("better processes have come")
	case len(db.generations) > 1 && db.Time >= db.dueAt && !slices.ContainsFunc(db.storage, db.isBehind):
		// Even a dead storage server keeps the old logs, until it has been removed.
		db.generations = db.generations[len(db.generations)-1:]
		db.note("the database has fully recovered")
	}
}

func (db *database) beginRecovery(why string) {
	db.cast, db.dueAt = nil, db.Within(db.workTime)
	db.note("a recovery begins: %s", why)
}

func (db *database) finishRecovery() {
	workers := db.workers()
	db.Shuffle(len(workers), func(i, j int) { workers[i], workers[j] = workers[j], workers[i] })
	db.cast = db.recruit(workers)
	next := generation{copies: db.copies()}
	for _, p := range db.cast {
		if p.role == wire.Log {
			next.logs, p.disk.used = append(next.logs, p.disk), true
		}
	}
	db.generations, db.recoveredAt = append(db.generations, next), db.Time
	db.dueAt, db.countedAt = db.Within(db.moveTime), db.Within(db.moveTime)
	db.maintenance.until -= versionJump
	db.writeCoordinatedState()
	db.note("the database takes commits, with the logs %v", next.logs)
}

// recruit gives a role to a process of another class only where it must.
func (db *database) recruit(workers []*disk) (cast []part) {
	of := func(class string) []*disk {
		return sim.Filter(workers, func(d *disk) bool { return d.class == class && !db.isExcluded(d) })
	}
	var logs []*disk
	for _, d := range slices.Concat(of(wire.Log), of(wire.Storage)) {
		if len(logs) < db.copies() && !sharesDomain(d, logs) {
			logs = append(logs, d)
		}
	}
	for _, d := range of(wire.Log) {
		if len(logs) < db.configuration.Logs && !slices.Contains(logs, d) {
			logs = append(logs, d)
		}
	}
	for _, d := range logs {
		cast = append(cast, part{wire.Log, d, d.server.run})
	}
	hosts := of(wire.Stateless)
	if len(hosts) == 0 {
		hosts = logs
	}
	for i, role := range []string{"cluster_controller", "commit_proxy"} {
		d := hosts[i%len(hosts)]
		cast = append(cast, part{role, d, d.server.run})
	}
	return cast
}

// merit counts the roles that are on a process of their own class.
func merit(cast []part) int {
	return len(sim.Filter(cast, func(p part) bool { return p.disk.class == p.role || !p.disk.isStateful() }))
}
