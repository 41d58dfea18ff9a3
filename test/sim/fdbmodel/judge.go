package fdbmodel

import (
	"slices"
	"time"

	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/test/sim"
)

// longestStall is the most that passes between an operator's look and its order.
const longestStall = 10 * time.Second

// seenAt counts the servers that run and are not about to stop. What a fault has done since the
// look is not held against Theseus.
func seenAt(looked time.Duration) census {
	return func(d *disk) bool { return (d.runs() && !d.server.Doomed) || d.struckAt >= looked }
}

// lack says what the database would need, beyond these servers, to serve all of its data.
func (db *database) lack(up census) string {
	if obstacle := db.obstacle(up); obstacle != "" {
		return obstacle
	}
	protocol := db.quorum(db.connection, up)
	if db.fewestCopies(func(s *storage) bool { return up(s.disk) && db.belongs(s.disk, protocol, up) }) == 0 {
		return "a copy of a shard"
	}
	return ""
}

// Needed implements sim.Server.
func (s *server) Needed(allowDowntime bool, looked time.Duration) string {
	up := seenAt(looked)
	if allowDowntime || s.db == nil || !s.disk.runs() || s.Doomed || s.db.lack(up) != "" {
		return ""
	}
	if lack := s.db.lack(func(d *disk) bool { return d != s.disk && up(d) }); lack != "" {
		return "is needed for " + lack
	}
	return ""
}

// judged commits an order, which must neither stop the database nor be meant for another's maintenance.
func (db *database) judged(j *job, commit func(wire.Order) error) error {
	looked := j.givenAt - longestStall
	if m := db.maintenance; j.Domain != "" && m.domain != "" && !m.ours && m.since < looked-db.staleness {
		db.Failf("maintenance overridden: %s of %s, while somebody else has %s", j.Kind, j.Domain, m.domain)
	}
	before := db.lack(seenAt(looked))
	err := commit(j.Order)
	if after := db.lack(seenAt(looked)); before == "" && after != "" {
		db.Failf("unsafe order: %s leaves the database without %s", j.Kind, after)
	}
	return err
}

// Survives implements sim.Model. All data is on volumes.
func (*Model) Survives([]sim.Server, bool) bool { return true }

// OnlyCopyOn implements sim.Model. Theseus may delete no copy that the database still counts on.
func (m *Model) OnlyCopyOn(name string) string {
	if d := m.disk(name); d != nil && m.db != nil {
		return m.db.holds(d)
	}
	return ""
}

func (db *database) holds(d *disk) string {
	switch s := db.storageOn(d); {
	case s != nil && db.load(s) > 0:
		return "its share of the shards"
	case slices.ContainsFunc(db.generations, func(g generation) bool { return slices.Contains(g.logs, d) }):
		return "a log that holds writes"
	case db.isCoordinator(d):
		return "a coordinator's vote"
	default:
		return ""
	}
}

// CanLose implements sim.Fragile. Disks may be lost before any has a cluster file, and then
// while the database is whole and can serve without them.
func (m *Model) CanLose(names []string) bool {
	if m.db == nil {
		return !slices.ContainsFunc(m.disks, func(d *disk) bool { return !d.file.IsZero() })
	}
	db := m.db
	remains := func(d *disk) bool { return d.runs() && !d.server.Doomed && !slices.Contains(names, d.name) }
	return db.unwhole() == "" && db.lack(remains) == "" && !slices.ContainsFunc(m.servers, func(s *server) bool { return s.job != nil })
}

// judgeData follows the loss of a disk.
func (m *Model) judgeData() {
	db, kept := m.db, func(d *disk) bool { return !d.erased }
	switch {
	case db == nil:
	case db.fewestCopies(func(s *storage) bool { return kept(s.disk) }) == 0:
		m.Failf("data dropped: a shard has no copy")
	case slices.ContainsFunc(db.generations, func(g generation) bool { return g.lacksWrites(kept) }):
		m.Failf("data dropped: some writes are in no log")
	case !isMajority(sim.Filter(m.disks, func(d *disk) bool { return kept(d) && db.isCoordinator(d) && !d.file.IsZero() }), db.connection):
		m.Failf("data dropped: most coordinators are gone")
	}
}
