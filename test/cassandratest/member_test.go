package cassandratest

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/test/agenttest"
	"theseus.dev/theseus/test/tools"
)

func TestOneMember(t *testing.T) { oneMember(t, Release(t, "5.0")) }

// oneMember is a single story because every start of a server takes many seconds.
func oneMember(t *testing.T, release tools.CassandraServer) {
	n := NewCluster(t, release).NewNode("east", "rack a")
	const option = `-Dtheseus.test=two "words" \ $HOME * #`
	n.JVMOptions = append(n.JVMOptions, option)
	if s := n.Start().AwaitMode(wire.Waiting); s.Begun || s.HostID != "" || s.Release != release.Version {
		t.Fatalf("an empty member has the state %+v", s)
	}
	founded := n.Join(wire.Join{AllocateFor: 3, Compatibility: wire.Native}).AwaitReady().AwaitMode(wire.Normal)
	equal(t, founded.Ring, []wire.Node{{HostID: founded.HostID, Address: n.IP, Datacenter: "east", Rack: "rack a", Mode: wire.Normal, Live: true, Tokens: 4}})
	owes(t, n)
	if !strings.Contains(n.Output(), option) {
		t.Errorf("the JVM was not given %s", option)
	}
	// The server names the role, whether its password or its right to log in is the first to be found changed.
	fails(t, n.Login("cassandra", "cassandra"), " cassandra ")

	n.Fill("shop", "{'class': 'NetworkTopologyStrategy', 'east': 1}", 10)
	n.Run(wire.Task{Kind: wire.Replicate, Factors: map[string]int{"east": 1}})
	layout := n.Layout()
	equal(t, layout.Placements, []wire.Placement{{
		Keyspaces: append([]string{"shop"}, wire.SystemKeyspaces()...), Datacenter: "east", Factor: 1, Replicas: [][]string{{founded.HostID}},
	}})
	if share := layout.Ownership[founded.HostID]; share < 0.99 {
		t.Errorf("the only node owns %v", share)
	}
	for _, kind := range []wire.Kind{wire.Flush, wire.Compact, wire.Cleanup, wire.UpgradeSSTables, wire.Repair, wire.RepairLogins} {
		n.Run(wire.Task{Kind: kind, Keyspaces: []string{"shop"}})
	}
	fails(t, n.Try(wire.Task{Kind: wire.Flush, Keyspaces: []string{"shoe"}}), `no keyspace "shoe"`)
	fails(t, n.Try(wire.Task{Kind: wire.Decommission}), "pointless")
	checkMetrics(t, n)

	n.SetClientPassword("it's new")
	agenttest.Eventually(t, func() error { return n.Login(wire.ClientUser, "it's new") })
	results := n.AwaitMode(wire.Normal).Results
	must(t, n.Stop())

	n.Settings["no_such_key"] = "1"
	fails(t, n.Start().AwaitExit(), "Please remove properties [no_such_key]")
	delete(n.Settings, "no_such_key")

	restarted := n.MoveTo(n.cluster.NextIP()).Start().AwaitReady().AwaitMode(wire.Normal)
	equal(t, restarted.HostID, founded.HostID)
	equal(t, restarted.Results, results)
	equal(t, n.Count("shop"), 10)
	for _, secret := range []string{ClientPassword, ControlPassword, "it's new"} {
		if strings.Contains(n.Output(), secret) {
			t.Errorf("the log shows %s", secret)
		}
	}
}

func checkMetrics(t *testing.T, n *Node) {
	t.Helper()
	page, err := n.Fetch(wire.MetricsPort, "/metrics")
	must(t, err)
	for _, series := range []string{
		"up 1", "nodes_down 0", `client_request_latency_seconds{operation="write",quantile="0.99"} `,
		`client_request_failures_total{operation="read",cause="timeouts"} `, "data_bytes ", "volume_free_bytes ", "volume_size_bytes ",
		"compactions_pending ", "hints_written_total 0", "hints_in_progress 0", "last_repair_timestamp_seconds ",
	} {
		if !strings.Contains(page, "\ncassandra_"+series) {
			t.Errorf("the metrics lack %s:\n%s", series, page)
		}
	}
}

func owes(t *testing.T, n *Node, kinds ...wire.Kind) {
	t.Helper()
	if owed := n.AwaitMode(wire.Normal).Owes; !slices.Equal(owed, kinds) {
		t.Fatalf("%s owes %v, want %v", n.Hostname, owed, kinds)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

func fails(t *testing.T, err error, reason string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), reason) {
		t.Fatalf("got %v, want a failure with %q", err, reason)
	}
	t.Log(err)
}
