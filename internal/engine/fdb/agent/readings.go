package fdbagent

import (
	"context"
	"slices"
	"sync"
	"time"

	"theseus.dev/theseus/internal/engine/fdb/wire"
)

// `status json` takes from a moment to its whole time-out, so it runs in the background. A caller
// gets the last reading if a new one is slow, unless that is old or an order has been given since.
const (
	statusTime = 30 * time.Second
	// A reading is fresh for as long as it took, within these bounds, so that a busy database is
	// asked less. After that it will still do for usableFor.
	leastFresh = 500 * time.Millisecond
	mostFresh  = 3 * time.Second
	usableFor  = 15 * time.Second
	// A caller waits for a new one for shortWait if the last will do, and otherwise for longWait.
	// `theseus status` and `theseus plan` ask only once, so that is most of the 10 s that they allow.
	shortWait = time.Second
	longWait  = 7 * time.Second
	// One that began during a recovery can hang where the next would not, so after overdue it gets a rival.
	overdue     = 5 * time.Second
	mostRunning = 2
)

type readings struct {
	mu      sync.Mutex
	running []*reading
	latest  *reading
	// voided is when the database was last changed from here.
	voided time.Time
}

type reading struct {
	began, ended time.Time
	done         chan struct{}
	database     wire.Database
}

func (m *member) database(ctx context.Context) (wire.Database, error) {
	return m.readings.get(ctx, func() wire.Database { return m.cli.database(m.life) }), nil
}

func (c cli) database(ctx context.Context) wire.Database {
	printed, err := c.run(ctx, statusTime, "status json")
	if err != nil {
		return wire.Database{Problem: "status json: " + err.Error()}
	}
	db, err := parseStatus(printed)
	if err == nil && db.Available && db.Maintenance.Domain != "" {
		db.Maintenance, err = c.maintenance(ctx)
	}
	if err != nil {
		return wire.Database{Problem: "reading its status: " + err.Error()}
	}
	return db
}

func (r *readings) get(ctx context.Context, read func() wire.Database) wire.Database {
	if db, ok := r.within(r.freshFor()); ok {
		return db
	}
	next, patience := r.start(read), longWait
	if _, ok := r.within(usableFor); ok {
		patience = shortWait
	}
	select {
	case <-next.done:
	case <-ctx.Done():
	case <-time.After(patience):
	}
	if db, ok := r.within(usableFor); ok {
		return db
	}
	return wire.Database{Problem: "its status has not come yet", Pending: r.isOnTime()}
}

func (r *readings) within(age time.Duration) (wire.Database, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.latest == nil || time.Since(r.latest.ended) > age || !r.latest.began.After(r.voided) {
		return wire.Database{}, false
	}
	return r.latest.database, true
}

func (r *readings) freshFor() time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.latest == nil {
		return 0
	}
	return min(max(r.latest.ended.Sub(r.latest.began), leastFresh), mostFresh)
}

func (r *readings) isOnTime() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.running) == 0 || time.Since(r.running[0].began) < statusTime/2
}

// start returns the newest reading that is running.
func (r *readings) start(read func() wire.Database) *reading {
	r.mu.Lock()
	defer r.mu.Unlock()
	if n := len(r.running); n > 0 {
		if newest := r.running[n-1]; n >= mostRunning || (time.Since(newest.began) < overdue && newest.began.After(r.voided)) {
			return newest
		}
	}
	next := &reading{began: time.Now(), done: make(chan struct{})}
	r.running = append(r.running, next)
	go func() { r.finish(next, read()) }()
	return next
}

func (r *readings) finish(ended *reading, db wire.Database) {
	r.mu.Lock()
	defer r.mu.Unlock()
	ended.database, ended.ended = db, time.Now()
	r.running = slices.DeleteFunc(r.running, func(other *reading) bool { return other == ended })
	if r.latest == nil || ended.began.After(r.latest.began) {
		r.latest = ended
	}
	close(ended.done)
}

func (r *readings) void() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.voided = time.Now()
}
