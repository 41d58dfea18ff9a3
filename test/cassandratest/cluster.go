// Package cassandratest runs real Cassandra servers on loopback, under the real agent.
package cassandratest

import (
	"context"
	"fmt"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/test/agenttest"
	"theseus.dev/theseus/test/tools"
)

// The name and the passwords hold what would break a careless file or statement.
const (
	ClusterName     = `test: "cluster" #1`
	ClientPassword  = `client's "pass" %word`
	ControlPassword = `control\pass 'wörd'`
)

const domain = ".cluster.test"

// Cluster is what its nodes share: a block of addresses, DNS, and their Secret.
type Cluster struct {
	*agenttest.Addresses
	// Release and Credentials are those of the next new node.
	Release     tools.CassandraServer
	Credentials credentials.Set
	Nodes       []*Node

	tb    testing.TB
	names sync.Map
}

// NewCluster has no nodes yet.
func NewCluster(tb testing.TB, release tools.CassandraServer) *Cluster {
	tb.Helper()
	c := &Cluster{Addresses: agenttest.ClaimAddresses(tb), tb: tb, Release: release}
	c.Credentials = credentials.Set{Edition: "first", Client: credentials.Passwords{credentials.NewPassword(ClientPassword)}}
	return c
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

var must = agenttest.Must
