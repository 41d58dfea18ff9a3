// Package redistest runs real Redis and Valkey servers on loopback, under the real agent, and
// drives them with the real planner and driver. It needs no root, but it needs all of 127/8,
// as Linux has it.
package redistest

import (
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
	"strings"
	"testing"

	"theseus.dev/theseus/test/tools"
)

// Every server has the same ports and an address of its own, as pods do. The ports lie below
// those that the kernel hands to clients.
const (
	Port      = 17379
	AgentPort = 17400
)

// The passwords hold what would break a careless configuration file.
const (
	ClientPassword  = `client "pass" word`
	ControlPassword = `control\pass 'wörd'`
)

// Network is a block of loopback addresses that no other test uses.
type Network struct {
	prefix string
	used   int
}

// NewNetwork claims a block by listening on its first address until the test ends.
func NewNetwork(tb testing.TB) *Network {
	tb.Helper()
	var err error
	for range 20 {
		n := &Network{prefix: fmt.Sprintf("127.%d.%d.", 100+rand.IntN(100), rand.IntN(256))}
		var claim net.Listener
		if claim, err = net.Listen("tcp", net.JoinHostPort(n.NextIP(), strconv.Itoa(Port))); err == nil {
			tb.Cleanup(func() { _ = claim.Close() })
			return n
		}
	}
	tb.Fatalf("claiming loopback addresses: %v", err)
	return nil
}

// NextIP returns an address that has not been used.
func (n *Network) NextIP() string {
	n.used++
	return n.prefix + strconv.Itoa(n.used)
}

// Release returns the pinned server whose name begins so, as in "redis-7.4".
func Release(tb testing.TB, prefix string) tools.RedisServer {
	tb.Helper()
	for _, release := range tools.RedisServers(tb) {
		if strings.HasPrefix(release.Name, prefix) {
			return release
		}
	}
	tb.Fatalf("no pinned server is named %s", prefix)
	return tools.RedisServer{}
}

// OnEach runs a test for each of the releases, in parallel.
func OnEach(t *testing.T, prefixes []string, test func(*testing.T, tools.RedisServer)) {
	t.Helper()
	t.Parallel()
	for _, prefix := range prefixes {
		t.Run(prefix, func(t *testing.T) {
			t.Parallel()
			test(t, Release(t, prefix))
		})
	}
}
