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

func awaitDown(seer *Node, hostID string) {
	seer.Await(func(s wire.State) bool {
		return slices.ContainsFunc(s.Ring, func(n wire.Node) bool { return n.HostID == hostID && !n.Live })
	})
}

func TestCassandraServersOneMemberOf41(t *testing.T) { oneMember(t, Release(t, "4.1")) }

func TestCassandraServersGrowAndShrink(t *testing.T) {
	onEach(t, func(t *testing.T, c *Cluster) {
		a := c.Found("east", "r1")
		a.Fill("shop", "{'class': 'SimpleStrategy', 'replication_factor': 1}", rows)
		b := c.Grow(a, "east", "r2").AwaitReady()
		AwaitRing(a, b)
		owes(t, a, wire.Cleanup)
		owes(t, b)
		a.Run(wire.Task{Kind: wire.Cleanup, Keyspaces: []string{"shop"}})
		owes(t, a, wire.Cleanup)
		a.Run(wire.Task{Kind: wire.Cleanup})

		a.Run(wire.Task{Kind: wire.Replicate, Factors: map[string]int{"east": 2}})
		for _, n := range c.Nodes {
			n.Await(func(s wire.State) bool { return slices.Equal(s.Owes, []wire.Kind{wire.RepairLogins}) })
			n.Run(wire.Task{Kind: wire.RepairLogins})
			owes(t, n)
		}
		b.Run(wire.Task{Kind: wire.Repair})
		ids := []string{a.AwaitMode(wire.Normal).HostID, b.AwaitMode(wire.Normal).HostID}
		slices.Sort(ids)
		equal(t, b.Layout().Placements, []wire.Placement{
			{Keyspaces: []string{"shop"}, Factor: 1, Replicas: [][]string{ids[:1], ids[1:]}},
			{Keyspaces: wire.SystemKeyspaces(), Datacenter: "east", Factor: 2, Replicas: [][]string{ids}},
		})

		fails(t, b.Try(wire.Task{Kind: wire.Decommission}), "Not enough live nodes")
		b.AwaitReady().AwaitMode(wire.Normal)
		a.Run(wire.Task{Kind: wire.Replicate, Factors: map[string]int{"east": 1}})
		cut := b.Begin(wire.Task{Kind: wire.Decommission, Force: true})
		b.AwaitMode(wire.Leaving)
		b.Kill()
		waiting := b.Start().AwaitMode(wire.Waiting)
		if !slices.Contains(ids, waiting.HostID) || slices.ContainsFunc(waiting.Results, func(r wire.Result) bool { return r.ID == cut }) {
			t.Fatalf("after a restart it has the state %+v", waiting)
		}
		b.Join(wire.Join{Seeds: []string{a.Hostname}})
		AwaitRing(a, b)
		b.Run(wire.Task{Kind: wire.Decommission, Force: true})
		b.AwaitMode(wire.Decommissioned)
		AwaitRing(a)
		must(t, b.Stop())
		equal(t, a.Count("shop"), rows)
		b.Start().AwaitMode(wire.Waiting)
	})
}

func TestCassandraServersReplaceAndRemove(t *testing.T) {
	onEach(t, func(t *testing.T, c *Cluster) {
		a, dead := pair(t, c)
		// The second replacement has the address of the node that it replaces.
		for _, sameAddress := range []bool{false, true} {
			deadID := dead.AwaitMode(wire.Normal).HostID
			dead.Kill()
			awaitDown(a, deadID)
			n := c.NewNode("east", "r1")
			if sameAddress {
				n.MoveTo(dead.IP)
			}
			n.Start().Join(wire.Join{Seeds: []string{a.Hostname}, Replace: dead.IP, Compatibility: wire.Native}).AwaitReady()
			AwaitRing(a, n)
			equal(t, n.AwaitMode(wire.Normal).HostID == deadID, sameAddress)
			owes(t, n, wire.Repair)
			n.Run(wire.Task{Kind: wire.Repair})
			owes(t, n)
			equal(t, n.Count("shop"), rows)
			dead = n
		}
		remove := wire.Task{Kind: wire.RemoveNode, HostID: dead.AwaitMode(wire.Normal).HostID}
		fails(t, a.Try(remove), "alive")
		dead.Kill()
		awaitDown(a, remove.HostID)
		fails(t, a.Try(wire.Task{Kind: wire.Repair}), "the repair failed")
		a.Run(remove)
		AwaitRing(a)
		a.Run(remove)
	})
}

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

func TestCassandraServersSecondDatacenter(t *testing.T) {
	onEach(t, func(t *testing.T, c *Cluster) {
		a := c.Found("east", "r1")
		a.Run(wire.Task{Kind: wire.Replicate, Factors: map[string]int{"east": 1}})
		a.Fill("shop", "{'class': 'NetworkTopologyStrategy', 'east': 1}", rows)
		b := c.Grow(a, "west", "r1")
		AwaitRing(a, b)
		owes(t, b)
		t.Log(b.Await(func(s wire.State) bool { return s.Problem != "" && !s.Secured }).Problem)

		a.CQL("ALTER KEYSPACE shop WITH replication = {'class': 'NetworkTopologyStrategy', 'east': 1, 'west': 1}",
			"CREATE KEYSPACE IF NOT EXISTS western WITH replication = {'class': 'NetworkTopologyStrategy', 'west': 1}")
		a.Run(wire.Task{Kind: wire.Replicate, Factors: map[string]int{"east": 1, "west": 1}})
		b.Await(func(s wire.State) bool { return slices.Equal(s.Owes, []wire.Kind{wire.Rebuild, wire.RepairLogins}) })
		fails(t, b.Try(wire.Task{Kind: wire.Rebuild, Source: "north"}), "no other datacenter")
		b.Run(wire.Task{Kind: wire.Rebuild, Source: "east"})
		owes(t, b, wire.RepairLogins)
		equal(t, b.AwaitReady().Count("shop"), rows)
		a.Run(wire.Task{Kind: wire.Repair})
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
