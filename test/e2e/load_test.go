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

// load writes to a cluster all the time. Each stage has its own checker, and so its own figures.
type load struct {
	c        *cluster
	store    *writes.Redis
	checkers []*writes.Checker
}

func startLoad(c *cluster) *load {
	c.t.Helper()
	store, err := c.Redis(c.ctx(), name)
	c.must(err)
	l := &load{c: c, store: store, checkers: []*writes.Checker{writes.New(store)}}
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
func (l *load) next() *writes.Checker {
	checker := writes.New(l.store)
	checker.Start(l.c.ctx(), writes.Load{Rate: 50, MaxDuration: 30 * time.Minute})
	l.stop()
	l.checkers = append(l.checkers, checker)
	return checker
}

func (l *load) during(do func()) writes.Report {
	l.c.t.Helper()
	checker := l.next()
	do()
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

// dropLoad is for a test that loses data on purpose.
func (c *cluster) dropLoad() {
	c.load.close()
	c.load = nil
}
