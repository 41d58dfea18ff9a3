package fdbmodel

import (
	"slices"
	"time"

	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/test/sim"
)

// reactionTime is how long a storage server may be silent before the database misses it.
const reactionTime = time.Minute

// storage is an entry in the database's list of storage servers, which outlasts the process.
type storage struct {
	*disk
	engine string
	// seenAt is when it last worked, and currentAt when it will have caught up with the logs.
	seenAt, currentAt time.Duration
	failed            bool
	// wiggling is true while it is emptied, to come back with another engine.
	wiggling bool
}

func disksOf(servers []*storage) []*disk {
	disks := make([]*disk, len(servers))
	for i, s := range servers {
		disks[i] = s.disk
	}
	return disks
}

func (db *database) storageOn(d *disk) *storage {
	if i := slices.IndexFunc(db.storage, func(s *storage) bool { return s.disk == d }); i >= 0 {
		return db.storage[i]
	}
	return nil
}

func (db *database) isBehind(s *storage) bool { return !db.works(s.disk) || db.Time < s.currentAt }

func (db *database) watchStorage() {
	for _, s := range db.storage {
		if db.works(s.disk) {
			s.seenAt = db.Time
		} else {
			s.currentAt = db.Within(2 * db.workTime)
		}
		failed := db.Time-s.seenAt >= reactionTime && s.domain != db.maintenance.domain
		if failed == s.failed {
			continue
		}
		db.note("the storage server on %s has failed: %t", s.member, failed)
		if s.failed = failed; failed && db.maintenance.domain != "" {
			db.endMaintenance("ends, since storage has failed elsewhere")
		}
	}
}

// wanted lists the storage servers that may keep data. One on a log process is a last resort.
func (db *database) wanted() []*storage {
	usable := sim.Filter(db.storage, func(s *storage) bool { return !s.failed && !s.wiggling && !db.isExcluded(s.disk) })
	if proper := sim.Filter(usable, func(s *storage) bool { return s.class == wire.Storage }); countDomains(disksOf(proper)) >= db.copies() {
		return proper
	}
	return usable
}

func (db *database) recruitStorage() {
	for _, class := range []string{wire.Storage, wire.Log} {
		for _, d := range db.workers() {
			if d.class != class || db.isExcluded(d) || db.storageOn(d) != nil {
				continue
			}
			if others := disksOf(db.wanted()); class == wire.Storage || (countDomains(others) < db.copies() && !sharesDomain(d, others)) {
				db.storage, d.used = append(db.storage, &storage{disk: d, engine: db.configuration.Engine, seenAt: db.Time}), true
				db.note("%s gets a storage server", d)
			}
		}
	}
}

func (db *database) removeEmptyStorage() {
	wanted := db.wanted()
	db.storage = slices.DeleteFunc(db.storage, func(s *storage) bool {
		done := !slices.Contains(wanted, s) && db.load(s) == 0
		if done {
			db.note("the storage server on %s is removed", s.member)
		}
		return done
	})
}

// wiggle empties one server of another engine at a time, and pauses unless the rest can take its data.
func (db *database) wiggle() {
	for _, s := range db.storage {
		s.wiggling = false
	}
	if !db.configuration.Migrating || !db.isHealthy() {
		return
	}
	wanted := db.wanted()
	for _, s := range wanted {
		rest := sim.Filter(wanted, func(other *storage) bool { return other != s })
		if s.engine != db.configuration.Engine && countDomains(disksOf(rest)) >= db.copies() {
			s.wiggling = true
			return
		}
	}
}
