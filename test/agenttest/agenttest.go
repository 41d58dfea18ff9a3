// Package agenttest stands in for the pods of real agents, on loopback. It needs no root, but it
// needs all of 127/8, as Linux has it.
package agenttest

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"theseus.dev/theseus/internal/agent"
)

const (
	// patience is far more than anything takes, even on a busy machine.
	patience     = 5 * time.Minute
	pollInterval = 250 * time.Millisecond
)

// Addresses is a block that no other test has.
type Addresses struct {
	prefix string
	used   int
}

// ClaimAddresses listens on the first of them until the test ends.
func ClaimAddresses(tb testing.TB) *Addresses {
	tb.Helper()
	var err error
	for range 20 {
		a := &Addresses{prefix: fmt.Sprintf("127.%d.%d.", 200+rand.IntN(50), rand.IntN(256))}
		var claim net.Listener
		if claim, err = net.Listen("tcp", net.JoinHostPort(a.NextIP(), strconv.Itoa(agent.Port))); err == nil {
			tb.Cleanup(func() { _ = claim.Close() })
			return a
		}
	}
	tb.Fatalf("claiming loopback addresses: %v", err)
	return nil
}

// NextIP returns an address that has not been used.
func (a *Addresses) NextIP() string {
	a.used++
	return a.prefix + strconv.Itoa(a.used)
}

// AwaitFree is needed before an agent starts, since agents share the test's process. A child that
// another test has forked keeps a copy of a closed listener until it runs its program.
func AwaitFree(tb testing.TB, ip string, port int) {
	tb.Helper()
	Eventually(tb, func() error {
		if conn, _ := net.Dial("tcp", net.JoinHostPort(ip, strconv.Itoa(port))); conn != nil {
			_ = conn.Close()
			return fmt.Errorf("port %d of %s is still in use", port, ip)
		}
		return nil
	})
}

// TempDir has a name that a start script can take, which a test's own folder may not.
func TempDir(tb testing.TB) string {
	tb.Helper()
	dir, err := os.MkdirTemp("", "agenttest")
	Must(tb, err)
	tb.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// Mount does what a kubelet does when a file of the pod's Secret has changed.
func Mount(tb testing.TB, pod agent.Pod, file string, content []byte) {
	tb.Helper()
	path := filepath.Join(pod.SecretDir, file)
	Must(tb, os.WriteFile(path+".new", content, 0o600))
	Must(tb, os.Rename(path+".new", path))
}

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

// Must fails the test on an error.
func Must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
