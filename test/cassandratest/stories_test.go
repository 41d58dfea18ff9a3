//go:build e2e

package cassandratest

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/test/tools"
)

const rows = 50

// onEach takes the releases in turn, since a server needs most of a core to start.
func onEach(t *testing.T, story func(*testing.T, *Cluster)) {
	for _, release := range tools.CassandraServers(t) {
		t.Run(release.Version, func(t *testing.T) { story(t, NewCluster(t, release)) })
	}
}

// pair returns two nodes that each hold all logins and all of the keyspace shop.
func pair(t *testing.T, c *Cluster) (a, b *Node) {
	a = c.Found("east", "r1")
	a.Run(wire.Task{Kind: wire.Replicate, Factors: map[string]int{"east": 2}})
	b = c.Grow(a, "east", "r1").AwaitReady()
	AwaitRing(a, b)
	must(t, Post(a, wire.SeedsPath, []string{a.Hostname, b.Hostname}))
	a.Fill("shop", "{'class': 'NetworkTopologyStrategy', 'east': 2}", rows)
	return a, b
}

func TestCassandraServersOneMemberOf41(t *testing.T) { oneMember(t, Release(t, "4.1")) }

func TestCassandraServersMoveUnderTLS(t *testing.T) {
	onEach(t, func(t *testing.T, c *Cluster) {
		c.Credentials.TLS, _ = NewTLS(t, credentials.Authority{})
		a, b := pair(t, c)

		// Clients trust only the new CA, so they get in only if the servers have taken its certificate.
		c.Credentials.Edition = "second"
		c.Credentials.TLS, _ = NewTLS(t, credentials.Authority{})
		for _, n := range c.Nodes {
			n.Give(c.Credentials).AwaitReceipt("second")
			must(t, n.Login(wire.ClientUser, ClientPassword))
		}

		// A cold start on new addresses, in which the first finds no seed but itself.
		must(t, a.Stop())
		must(t, b.Stop())
		alone := a.MoveTo(c.NextIP()).Start().AwaitMode(wire.Normal)
		if len(alone.Ring) != 2 || slices.ContainsFunc(alone.Ring, func(n wire.Node) bool { return n.Datacenter != "east" }) {
			t.Fatalf("alone, it sees %+v", alone.Ring)
		}
		b.Settings["num_tokens"] = "8" // The volume keeps its own.
		b.MoveTo(c.NextIP()).Start()
		AwaitRing(a.AwaitReady(), b.AwaitReady())
		equal(t, b.Count("shop"), rows)

		must(t, b.Stop())
		squatter := c.NewNode("east", "r1").MoveTo(b.IP).Start().Join(wire.Join{Seeds: []string{a.Hostname}, Compatibility: wire.Native})
		err := squatter.AwaitExit()
		fails(t, err, "already exists")
		equal(t, agent.ExitStatus(err), agent.ExitNeedsNewPod)
	})
}

func TestCassandraServersFailedBootstrap(t *testing.T) {
	onEach(t, func(t *testing.T, c *Cluster) {
		a := c.NewNode("east", "r1")
		// So slow a source keeps the stream open until it is killed.
		maps.Copy(a.Settings, map[string]string{"stream_throughput_outbound": `"1KiB/s"`, "stream_entire_sstables": "false"})
		a.Start().Join(wire.Join{Compatibility: wire.Native}).AwaitReady()
		a.Fill("shop", "{'class': 'SimpleStrategy', 'replication_factor': 1}", 0)
		a.CQL("CREATE TABLE IF NOT EXISTS shop.bulk (id int PRIMARY KEY, text text) WITH compression = {'enabled': false}",
			"INSERT INTO shop.bulk (id, text) VALUES (1, '"+strings.Repeat("x", 1<<20)+"')",
			"ALTER KEYSPACE shop WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 2}")
		join := wire.Join{Seeds: []string{a.Hostname}, Compatibility: wire.Native}
		b := c.NewNode("east", "r1").Start().Join(join)
		b.Await(func(s wire.State) bool { return s.Mode == wire.Joining && s.Streamed > 0 })
		a.Await(func(s wire.State) bool {
			return slices.ContainsFunc(s.Ring, func(n wire.Node) bool { return n.Address == b.IP && n.Mode == wire.Joining })
		})
		a.Kill()
		fails(t, b.AwaitExit(), "the bootstrap failed")

		a.Settings = FastSettings()
		a.Start().AwaitReady()
		b.Start().AwaitMode(wire.Waiting)
		b.Join(join).AwaitReady()
		AwaitRing(a, b)
	})
}
