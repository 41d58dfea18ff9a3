package cassandraagent

import (
	"errors"
	"net/netip"
	"strings"
	"testing"
	"unicode/utf8"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

func TestPlacements(t *testing.T) {
	keyspaces := []keyspace{{name: "system"}}
	for i, info := range []string{
		"NetworkTopologyStrategy {east=3, west=3/1, north=0}", "NetworkTopologyStrategy {east=3}", "NetworkTopologyStrategy {}",
		"SimpleStrategy {replication_factor=3}", "EverywhereStrategy {}",
	} {
		r, err := parseReplication(info)
		must(t, err)
		keyspaces = append(keyspaces, keyspace{"abcde"[i : i+1], r})
	}
	equal(t, placements(keyspaces), []wire.Placement{
		{Keyspaces: []string{"e"}},
		{Keyspaces: []string{"d"}, Factor: 3},
		{Keyspaces: []string{"a", "b"}, Datacenter: "east", Factor: 3},
		{Keyspaces: []string{"a"}, Datacenter: "west", Factor: 3},
	})
}

func FuzzReplication(f *testing.F) {
	for _, info := range append(hostile(), "NetworkTopologyStrategy {a=1, b=-1/2}", "SimpleStrategy {replication_factor=}") {
		f.Add(info)
	}
	f.Fuzz(func(t *testing.T, info string) {
		r, _ := parseReplication(info)
		for datacenter, factor := range r.factors {
			if factor <= 0 || datacenter != "" && r.strategy != byDatacenter {
				t.Errorf("got %+v", r)
			}
		}
	})
}

func TestAFactorCannotEndItsStatement(t *testing.T) {
	equal(t, alterReplication("k", map[string]int{"a': 0} --": 1}), `ALTER KEYSPACE "k" WITH replication = {'class': 'NetworkTopologyStrategy', 'a'': 0} --': 1}`)
}

func TestGossip(t *testing.T) {
	const a, b, c = "10.0.0.1:7000", "[fd00:0:0:0:0:0:0:2]:7000", "10.0.0.3:7000"
	g := gossip{
		owners: map[string]string{"1": a, "2": a, "3": b}, hostIDs: map[string]string{a: "a", b: "b", c: "c", "10.0.0.4:7000": "left"},
		live: []string{a, c}, joining: []string{c}, joiningLater: []string{c}, leaving: []string{b},
	}
	nodes, err := g.nodes(netip.MustParseAddr("10.0.0.4"))
	must(t, err)
	equal(t, nodes, map[string]wire.Node{
		a: {HostID: "a", Address: "10.0.0.1", Mode: wire.Normal, Live: true, Tokens: 2},
		b: {HostID: "b", Address: "fd00::2", Mode: wire.Leaving, Tokens: 1},
		c: {HostID: "c", Address: "10.0.0.3", Mode: wire.Joining, Live: true},
	})
	for self, want := range map[string]wire.Mode{"10.0.0.1": wire.Normal, "fd00::2": wire.Leaving, "10.0.0.4": wire.Leaving} {
		equal(t, g.plainMode(decommissionFailed, netip.MustParseAddr(self)), want)
	}
	delete(g.hostIDs, b)
	_, err = g.nodes(netip.Addr{})
	fails(t, err, "has no host ID")
}

func explain(output string, status int) error {
	var log errorLog
	for line := range strings.Lines(output) {
		_, _ = log.Write([]byte(line))
	}
	return log.explain(&agent.ExitError{Status: status, Message: "the last lines"})
}

func TestTheReasonForAnExit(t *testing.T) {
	const (
		logged    = "ERROR [main] 2030-01-01 00:00:00,000 CassandraDaemon.java:900 - "
		trace     = "\tat org.apache.cassandra.A.b(A.java:1)\nINFO  [hook] 2030-01-01 00:00:00,000 A.java:1 - Paused\n"
		collision = "A node with address /10.0.0.1:7000 already exists, cancelling join."
	)
	for _, c := range []struct {
		output string
		status int
		want   agent.ExitError
	}{
		{"Exception (a.ConfigurationException) encountered during startup: Bad key\n" + logged + "Exception\n" + trace, 3, agent.ExitError{Status: 3, Message: "Bad key"}},
		{logged + "Fatal configuration error\na.ConfigurationException: Cannot change\n" + trace, 1, agent.ExitError{Status: 1, Message: "Fatal configuration error: a.ConfigurationException: Cannot change"}},
		{"Exception (java.lang.RuntimeException) encountered during startup: " + collision + "\n", 3, agent.ExitError{Status: agent.ExitNeedsNewPod, Message: collision}},
		{"Unrecognized VM option 'x'\n", 1, agent.ExitError{Status: 1, Message: "the last lines"}},
		{logged + "Long ago\n", 137, agent.ExitError{Status: 137, Message: "the last lines"}},
	} {
		got, _ := errors.AsType[*agent.ExitError](explain(c.output, c.status))
		equal(t, *got, c.want)
	}
	fails(t, new(errorLog).explain(nil), "unasked")
}

func FuzzErrorLog(f *testing.F) {
	f.Add("ERROR x - " + strings.Repeat("é", longestReason) + "\na.Error: b\n")
	f.Fuzz(func(t *testing.T, output string) {
		if reason := explain(output, 1).Error(); reason == "" || len(reason) > longestReason || strings.Contains(reason, "\n") || !utf8.ValidString(reason) {
			t.Errorf("got %q", reason)
		}
	})
}

func TestAQuotedPasswordIsHidden(t *testing.T) {
	m := testMember(t, testAgent(t))
	equal(t, m.describe(errors.New("near "+literal(m.ControlPassword)+"\nor "+m.ControlPassword)), "near '***' or ***")
}

func TestRingDuringAReplacement(t *testing.T) {
	const self, dead, heir = "10.0.0.1:7000", "10.0.0.2:7000", "10.0.0.3:7000"
	g := gossip{
		owners: map[string]string{"1": self, "2": heir}, hostIDs: map[string]string{self: "self", dead: "dead", heir: "heir"},
		joining: []string{heir}, joiningLater: []string{heir},
	}
	nodes, err := g.nodes(addressOf(self))
	must(t, err)
	equal(t, []wire.Mode{nodes[dead].Mode, nodes[heir].Mode}, []wire.Mode{wire.Normal, wire.Joining})

	during := layoutTag("schema", []string{"1", "2"}, g)
	g.joining = nil
	equal(t, layoutTag("schema", []string{"1", "2"}, g) == during, false)
	_, err = g.nodes(addressOf(self))
	fails(t, err, "changed while it was read")
}
