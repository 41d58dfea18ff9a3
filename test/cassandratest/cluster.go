// Package cassandratest runs real Cassandra servers on loopback, under the real agent. It needs no
// root, but it needs all of 127/8, as Linux has it.
package cassandratest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/test/tools"
)

// The name and the passwords hold what would break a careless file or statement.
const (
	ClusterName     = `test: "cluster" #1`
	ClientPassword  = `client's "pass" %word`
	ControlPassword = `control\pass 'wörd'`
)

const (
	domain = ".cluster.test"
	// patience is far more than anything takes, even on a busy machine.
	patience     = 3 * time.Minute
	pollInterval = 250 * time.Millisecond
)

// Cluster is what its nodes share: a block of addresses, DNS, and their Secret.
type Cluster struct {
	// Release and Credentials are those of the next new node.
	Release     tools.CassandraServer
	Credentials credentials.Set
	Nodes       []*Node

	tb     testing.TB
	prefix string
	used   int
	names  sync.Map
}

// NewCluster has no nodes yet. It claims its addresses by listening on the first until the test ends.
func NewCluster(tb testing.TB, release tools.CassandraServer) *Cluster {
	tb.Helper()
	c := &Cluster{tb: tb, Release: release}
	c.Credentials = credentials.Set{Edition: "first", Client: credentials.Passwords{credentials.NewPassword(ClientPassword)}}
	var err error
	for range 20 {
		c.prefix, c.used = fmt.Sprintf("127.%d.%d.", 200+rand.IntN(50), rand.IntN(256)), 0
		var claim net.Listener
		if claim, err = net.Listen("tcp", net.JoinHostPort(c.NextIP(), strconv.Itoa(agent.Port))); err == nil {
			tb.Cleanup(func() { _ = claim.Close() })
			return c
		}
	}
	tb.Fatalf("claiming loopback addresses: %v", err)
	return nil
}

// NextIP returns an address that has not been used.
func (c *Cluster) NextIP() string {
	c.used++
	return c.prefix + strconv.Itoa(c.used)
}

func (c *Cluster) resolve(_ context.Context, name string) ([]netip.Addr, error) {
	if ip, ok := c.names.Load(name); ok {
		return []netip.Addr{netip.MustParseAddr(fmt.Sprint(ip))}, nil
	}
	return nil, fmt.Errorf("no pod is named %s", name)
}

// Found starts a cluster's first node, and returns once it is ready.
func (c *Cluster) Found(datacenter, rack string) *Node {
	c.tb.Helper()
	return c.NewNode(datacenter, rack).Start().Join(wire.Join{Compatibility: wire.Native}).AwaitReady()
}

// Grow adds a node through a seed, and returns once it is Normal.
func (c *Cluster) Grow(seed *Node, datacenter, rack string) *Node {
	c.tb.Helper()
	join := wire.Join{Seeds: []string{seed.Hostname}, AllocateFor: 1, Compatibility: seed.AwaitMode(wire.Normal).Compatibility}
	n := c.NewNode(datacenter, rack).Start().Join(join)
	n.AwaitMode(wire.Normal)
	return n
}

// AwaitRing waits until each of the nodes sees just these, all Normal and live.
func AwaitRing(nodes ...*Node) {
	for _, n := range nodes {
		n.tb.Helper()
		n.Await(func(s wire.State) bool {
			well := 0
			for _, seen := range s.Ring {
				for _, other := range nodes {
					if seen.Address == other.IP && seen.Live && seen.Mode == wire.Normal && seen.Datacenter == other.Datacenter && seen.Rack == other.Rack {
						well++
					}
				}
			}
			return well == len(nodes) && well == len(s.Ring)
		})
	}
}

// NewTLS returns a certificate for all nodes. The zero authority stands for a new one.
func NewTLS(tb testing.TB, authority credentials.Authority) (*credentials.TLS, credentials.Authority) {
	tb.Helper()
	authority, err := authority.Renewed(time.Now())
	must(tb, err)
	certificate, err := authority.Issue(nil, []string{"*" + domain}, time.Now())
	must(tb, err)
	return &credentials.TLS{Certificate: certificate}, authority
}

// Release returns the pinned server whose version begins so, as in "5.0".
func Release(tb testing.TB, prefix string) tools.CassandraServer {
	tb.Helper()
	for _, release := range tools.CassandraServers(tb) {
		if strings.HasPrefix(release.Version, prefix) {
			return release
		}
	}
	tb.Fatalf("no pinned server has the version %s", prefix)
	return tools.CassandraServer{}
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

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
