package redistest

import (
	"testing"
	"time"
)

const (
	// patience is far more than anything takes, even on a busy machine.
	patience = 3 * time.Minute
	// pollInterval is the controller's own while it waits.
	pollInterval = 25 * time.Millisecond
)

// Eventually repeats check until it passes, and fails the test with its last error if it never does.
func Eventually(tb testing.TB, check func() error) {
	tb.Helper()
	deadline := time.Now().Add(patience)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up: %v", err)
		}
		<-time.After(pollInterval)
	}
}
