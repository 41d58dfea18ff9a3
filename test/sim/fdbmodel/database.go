package fdbmodel

import (
	"slices"
	"time"

	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/test/sim"
)

// database is the truth about the one database of a run.
type database struct {
	*Model
	connection    wire.Connection
	configuration wire.Configuration
	// protocol is the cluster controller's. It is empty without a quorum.
	protocol    string
	excluded    []string
	maintenance maintenance

	// cast has the roles of the transaction system. It is nil during a recovery.
	cast []part
	// generations are those whose logs still hold writes, the current one last.
	generations []generation
	// dueAt is when a recovery can end, or after that, when older generations can.
	dueAt, recoveredAt time.Duration
	// countedAt is when data distribution has started again after the last recovery.
	countedAt time.Duration

	storage []*storage
	// shards has the system's own keys first.
	shards [5]shard
}

type maintenance struct {
	domain       string
	since, until time.Duration
	ours         bool
}

func (db *database) step() {
	db.protocol = db.quorum(db.connection, (*disk).runs)
	if db.maintenance.domain != "" && db.Time >= db.maintenance.until {
		db.endMaintenance("has expired")
	}
	db.watchStorage()
	if db.stepTransactionSystem(); db.isAvailable() && db.Time >= db.countedAt {
		db.distribute()
	}
}

func (db *database) endMaintenance(how string) {
	db.note("the maintenance of %s %s", db.maintenance.domain, how)
	db.maintenance = maintenance{}
}

func (db *database) copies() int { return db.configuration.Copies() }

func (db *database) isExcluded(d *disk) bool { return slices.Contains(db.excluded, d.member) }

// belongs tells that a server on the disk would find the cluster controller through these servers, and could talk to it.
func (db *database) belongs(d *disk, protocol string, up census) bool {
	return d.protocol == protocol && db.forwarded(d.file, protocol, up).Equal(db.connection)
}

// works tells that the disk's server reports to the cluster controller.
func (db *database) works(d *disk) bool {
	return d.runs() && db.Time >= d.server.reportsAt && d.protocol == db.protocol && d.file.Equal(db.connection)
}

func (db *database) workers() (disks []*disk) {
	for _, s := range db.servers {
		if db.works(s.disk) {
			disks = append(disks, s.disk)
		}
	}
	return disks
}

// isAvailable is what status says. Data other than the system's may still have no copy that runs.
func (db *database) isAvailable() bool {
	return db.cast != nil && slices.ContainsFunc(disksOf(db.shards[0].copies), db.works)
}

// obstacle says why a recovery could not end with these servers. It is empty if it could.
func (db *database) obstacle(up census) string {
	protocol := db.quorum(db.connection, up)
	if protocol == "" {
		return "a quorum of coordinators"
	}
	works := func(d *disk) bool { return up(d) && db.belongs(d, protocol, up) }
	if slices.ContainsFunc(db.generations, func(g generation) bool { return g.lacksWrites(works) }) {
		return "a copy of the writes in the logs"
	}
	if countDomains(sim.Filter(db.disks, func(d *disk) bool { return d.isStateful() && works(d) && !db.isExcluded(d) })) < db.copies() {
		return "enough fault domains for new logs"
	}
	return ""
}
