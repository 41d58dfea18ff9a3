package redistest

import (
	"context"
	"testing"

	"theseus.dev/theseus/test/writes"
)

// Load is a client that writes to a cluster while a test changes it.
type Load struct {
	*writes.Checker
	Store *writes.Redis
	tb    testing.TB
}

// Fill writes keys of 100 bytes, and returns a load that has not been started.
func (c *Cluster) Fill(keys int) Load {
	c.tb.Helper()
	seeds := func(context.Context) ([]string, error) { return *c.addresses.Load(), nil }
	store := writes.NewRedis(seeds, ClientPassword)
	store.Reconnect(c.Login(ClientPassword))
	load := Load{writes.New(store), store, c.tb}
	c.tb.Cleanup(func() {
		load.Stop()
		store.Close()
	})
	must(c.tb, load.Fill(c.tb.Context(), keys, 100))
	return load
}

// Begin starts a steady stream of writes.
func (l Load) Begin() Load {
	l.Start(l.tb.Context(), writes.Load{})
	return l
}

// Check stops writing, and fails the test unless every acknowledged write can be read back.
func (l Load) Check() writes.Report {
	l.tb.Helper()
	l.Stop()
	var report writes.Report
	Eventually(l.tb, func() (err error) {
		report, err = l.Verify(l.tb.Context())
		return err
	})
	if report.Missing > 0 {
		l.tb.Errorf("writes were lost: %s", report)
	}
	return report
}
