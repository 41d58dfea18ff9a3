//go:build e2e

package cassandratest

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/test/tools"
)

func TestCassandraServersUpgrade(t *testing.T) {
	old, current := Release(t, "4.1"), Release(t, "5.0")
	n := NewCluster(t, old).Found("east", "r1")
	written := 0
	write := func() {
		t.Helper()
		written += 10
		n.Fill("shop", "{'class': 'SimpleStrategy', 'replication_factor': 1}", written)
	}
	restart := func(release tools.CassandraServer, mode wire.Compatibility) {
		t.Helper()
		write()
		must(t, n.Stop())
		equal(t, n.Use(release).Start().AwaitReady().AwaitMode(wire.Normal).Compatibility, mode)
		equal(t, n.Count("shop"), written)
	}
	fails(t, n.Try(wire.Task{Kind: wire.SetCompatibility, Compatibility: wire.Upgrading}), "no compatibility modes")

	restart(current, wire.WithCassandra4)
	equal(t, formats(t, n), []string{"nb"})

	n.Run(wire.Task{Kind: wire.SetCompatibility, Compatibility: wire.Upgrading})
	restart(current, wire.Upgrading)
	owes(t, n)
	write()
	n.Run(wire.Task{Kind: wire.Flush})
	if got := formats(t, n); !slices.Contains(got, "oa") {
		t.Errorf("while upgrading it has the formats %v", got)
	}

	n.Run(wire.Task{Kind: wire.SetCompatibility, Compatibility: wire.Native})
	restart(current, wire.Native)
	owes(t, n, wire.UpgradeSSTables)
	n.Run(wire.Task{Kind: wire.UpgradeSSTables})
	owes(t, n)
	must(t, n.Stop())
	equal(t, formats(t, n), []string{"oa"})
	fails(t, n.Use(old).Start().AwaitExit(), "cannot read it")
}

// formats lists those of the sstables that Fill wrote.
func formats(t *testing.T, n *Node) (found []string) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(n.DataDir, "data/shop/*/*-Data.db"))
	must(t, err)
	for _, file := range files {
		format, _, _ := strings.Cut(filepath.Base(file), "-")
		found = append(found, format)
	}
	return slices.Compact(found)
}
