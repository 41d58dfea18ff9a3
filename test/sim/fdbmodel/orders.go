package fdbmodel

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/test/sim"
)

const (
	orderTime    = time.Minute
	failureShown = 10 * time.Second
)

var errTimeout = errors.New("specified timeout reached")

// job is an order that an agent is carrying out. It commits, and some time later the agent knows.
type job struct {
	wire.Order
	givenAt, nextAt time.Duration
	sent            bool
	err             error
}

func (s *server) take(order wire.Order) error {
	switch {
	case s.run == "":
		return errors.New("it has no cluster file")
	case s.job != nil:
		return fmt.Errorf("it is busy with %s", s.job.Kind)
	}
	s.job = &job{Order: order, givenAt: s.Time, nextAt: s.Within(s.workTime)}
	s.Changed()
	return nil
}

func (s *server) work() {
	switch j := s.job; {
	case j == nil || s.Time < j.nextAt:
	case j.sent:
		s.finish(j.err)
	case s.Time >= j.givenAt+orderTime || s.Chance(s.flakiness/2):
		s.finish(errTimeout)
	case j.Kind == wire.Create && s.disk.used:
		s.finish(errors.New("this member's volume has data"))
	case j.Kind == wire.Create && s.read().NeverCreated:
		j.sent, j.nextAt = s.create(j.Configuration), s.Within(s.workTime)
	case s.read().Available:
		j.sent, j.nextAt, j.err = true, s.Within(s.workTime), s.db.judged(j, s.db.commit)
		if j.err == nil && s.Chance(s.flakiness/2) {
			j.err = errTimeout
		}
	}
}

func (s *server) finish(err error) {
	s.note("%s has ended %s: %v", s.disk, s.job.Kind, err)
	if s.failure = ""; err != nil {
		s.failure = fmt.Sprintf("%s: %v", s.job.Kind, err)
	}
	s.job, s.endedAt, s.freshUntil = nil, s.Time, 0
}

// create is `configure new`, which waits for enough processes.
func (s *server) create(configuration wire.Configuration) (done bool) {
	if s.db != nil {
		s.Failf("data dropped: a database is created over another")
	}
	db := &database{Model: s.Model, connection: s.disk.file, configuration: configuration, protocol: s.disk.protocol}
	if db.obstacle(db.works) != "" {
		return false
	}
	s.db = db
	db.finishRecovery()
	db.recruitStorage()
	for i := range db.shards {
		db.shards[i].copies = db.betterTeam(&db.shards[i], db.wanted())
	}
	return true
}

func (db *database) commit(order wire.Order) error {
	db.Changed()
	switch order.Kind {
	case wire.Reconfigure:
		return db.reconfigure(order.Configuration)
	case wire.ChangeCoordinators:
		return db.changeCoordinators(order.Coordinators)
	case wire.Exclude:
		return db.exclude(order.Members)
	case wire.Include:
		db.excluded = sim.Filter(db.excluded, func(name string) bool { return !slices.Contains(order.Members, name) })
	case wire.BeginMaintenance, wire.EndMaintenance:
		return db.maintain(order)
	}
	return nil
}

// reconfigure counts excluded processes too, as the real check does.
func (db *database) reconfigure(wanted wire.Configuration) error {
	switch {
	case wanted == db.configuration:
		return nil
	case countDomains(db.workers()) < wanted.Copies():
		return errors.New("not enough processes exist to support the specified configuration")
	case wanted.Engine != db.configuration.Engine && !wanted.Migrating:
		return errors.New("storage engine type cannot be changed because storage_migration_type=disabled")
	}
	db.configuration = wanted
	db.beginRecovery("the configuration has changed")
	return nil
}

// exclude takes names that it does not know, and does not look at fault domains.
func (db *database) exclude(members []string) error {
	if !slices.ContainsFunc(db.storage, func(s *storage) bool {
		return db.works(s.disk) && !db.isExcluded(s.disk) && !slices.Contains(members, s.member)
	}) {
		return errors.New("this exclude may cause the total free space in the cluster to drop below 10%")
	}
	db.excluded = slices.Compact(slices.Sorted(slices.Values(slices.Concat(db.excluded, members))))
	return nil
}

func (db *database) maintain(order wire.Order) error {
	switch present := db.maintenance; {
	case present.domain != "" && !present.ours:
		return fmt.Errorf("somebody else has %s in maintenance", present.domain)
	case order.Kind == wire.BeginMaintenance:
		db.maintenance = maintenance{domain: order.Domain, since: db.Time, until: db.Time + wire.MaintenanceSeconds*time.Second, ours: true}
	case present.domain == order.Domain:
		db.endMaintenance("is ended")
	}
	return nil
}

// maintainByHand is `maintenance on` from somebody else, which replaces any other.
func (db *database) maintainByHand(domain string, lasting time.Duration) {
	db.maintenance = maintenance{domain: domain, since: db.Time, until: db.Time + lasting}
	db.note("somebody puts %s in maintenance for %s", domain, lasting)
}
