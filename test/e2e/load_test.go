//go:build e2e

package e2e

import (
	"time"

	"theseus.dev/theseus/test/writes"
)

const (
	firstKeys = 2000
	valueSize = 100
)

type store interface {
	writes.Store
	Close()
}

// load writes to a cluster all the time. Each stage has its own checker, and so its own figures.
type load struct {
	c     *cluster
	store store
	// redis is the store, if it is one.
	redis *writes.Redis
	pace  writes.Load
	// confirmed is set once the load counts only the writes that must outlive a crash.
	confirmed *writes.Confirmed
	checkers  []*writes.Checker
}

func startLoad(c *cluster) *load {
	c.t.Helper()
	redis, err := c.Redis(c.ctx(), name)
	c.must(err)
	l := loadOn(c, redis, writes.Load{Rate: 50, MaxDuration: 30 * time.Minute})
	l.redis = redis
	return l
}

func loadOn(c *cluster, store store, pace writes.Load) *load {
	c.t.Helper()
	l := &load{c: c, store: store, pace: pace, checkers: []*writes.Checker{writes.New(store)}}
	l.fill(firstKeys)
	l.next()
	return l
}

func (l *load) current() *writes.Checker { return l.checkers[len(l.checkers)-1] }

func (l *load) fill(keys int) {
	l.c.t.Helper()
	l.c.must(l.current().Fill(l.c.ctx(), keys, valueSize))
}

// next starts a new checker before it stops the last, so that the writes never pause.
func (l *load) next() {
	checker, pace := writes.New(l.store), l.pace
	if l.confirmed != nil {
		checker, pace.Timeout, pace.Writers = writes.New(*l.confirmed), 2*writes.ConfirmTimeout, 8
	}
	checker.Start(l.c.ctx(), pace)
	l.stop()
	l.checkers = append(l.checkers, checker)
}

func (l *load) during(do func()) writes.Report {
	l.c.t.Helper()
	l.next()
	do()
	checker := l.current() // do may have started another
	acknowledged := checker.Progress().Acknowledged
	l.c.await("a write to be acknowledged", func() bool { return checker.Progress().Acknowledged > acknowledged })
	return checker.Progress()
}

func (l *load) stop() {
	for _, checker := range l.checkers {
		checker.Stop()
	}
}

func (l *load) close() {
	l.stop()
	l.store.Close()
}

// verify ends the load and reads everything back.
func (l *load) verify() writes.Report {
	l.c.t.Helper()
	l.stop()
	var sum writes.Report
	for _, checker := range l.checkers {
		r, err := checker.Verify(l.c.ctx())
		l.c.must(err)
		sum.Acknowledged += r.Acknowledged
		sum.Missing += r.Missing
		sum.MissingKeys = append(sum.MissingKeys, r.MissingKeys...)
		sum.Failed += r.Failed
		sum.LongestStall = max(sum.LongestStall, r.LongestStall)
		sum.Exhausted = sum.Exhausted || r.Exhausted
	}
	return sum
}

func (l *load) wantNothingMissing() {
	l.c.t.Helper()
	if report := l.verify(); report.Missing > 0 || report.Exhausted {
		l.c.t.Error(report)
	} else {
		l.c.t.Log(report)
	}
}

// expectCrashes has the load count only the writes that WAIT confirms, or WAITAOF where there
// are volumes. It returns when the earlier writes have reached the replicas.
func (c *cluster) expectCrashes() {
	c.t.Helper()
	c.load.confirmed = &writes.Confirmed{Redis: c.load.redis, Replicas: int(*c.spec.ReplicasPerShard), OnDisk: c.spec.Storage != nil}
	c.load.next()
	c.awaitCopies()
}

// awaitCopies returns when every replica has what its primary has now.
func (c *cluster) awaitCopies() {
	c.t.Helper()
	for _, s := range c.shards() {
		offset := c.info(s.primary, "master_repl_offset")
		for _, replica := range s.replicas {
			c.await(replica+" to catch up", func() bool { return c.info(replica, "master_repl_offset") >= offset })
		}
	}
}

// dropLoad is for a test that loses data on purpose.
func (c *cluster) dropLoad() {
	c.load.close()
	c.load = nil
}
