package driver_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"theseus.dev/theseus/internal/engine/redis/driver"
	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/test/redistest"
	"theseus.dev/theseus/test/tools"
)

func TestAGlanceReadsAFewTablesAndMissesNoChange(t *testing.T) {
	redistest.OnEach(t, products, func(t *testing.T, release tools.RedisServer) {
		c := redistest.NewCluster(t, release, 5, 1).Converge()
		var targets []driver.Target
		for _, m := range c.State.Members {
			targets = append(targets, c.Nodes[m.Name].Target())
		}
		// glance also says how many tables it has read.
		glance := func() (*planner.Servers, int) {
			before := tablesRead(t, c)
			return c.Driver.Glance(t.Context(), targets), tablesRead(t, c) - before
		}
		rest := func() {
			redistest.Eventually(t, func() error {
				if _, tables := glance(); tables != 8 {
					return fmt.Errorf("a glance read %d tables of 10", tables)
				}
				return nil
			})
		}
		primary, replicas := c.Shard(0)
		node, heir := c.Nodes[primary.Name], c.Nodes[replicas[0].Name]

		rest()
		node.Must("CONFIG", "SET", "maxmemory", "123456789")
		if seen, tables := glance(); seen.Answered[primary.Name].MaxMemory != 123456789 || tables != 8 {
			t.Errorf("after %d tables, the amounts are %+v", tables, seen.Answered[primary.Name])
		}

		slot := strconv.Itoa(c.Servers.Answered[primary.Name].Slots[0].First)
		node.Must("CLUSTER", "SETSLOT", slot, "MIGRATING", c.Nodes[primaryOf(c, 1).Name].ID())
		glance()
		if seen, _ := glance(); len(seen.Answered[primary.Name].Moves) != 1 {
			t.Errorf("an open slot is unseen after every server's turn: %+v", seen.Answered[primary.Name])
		}
		node.Must("CLUSTER", "SETSLOT", slot, "STABLE")

		rest()
		heir.Must("CLUSTER", "FAILOVER", "TAKEOVER")
		if seen, _ := glance(); seen.Answered[replicas[0].Name].Follows != "" {
			t.Error("a failover is unseen")
		}

		rest()
		node.Kill()
		if seen := c.Driver.Glance(t.Context(), targets); seen.Silent[primary.Name] == "" {
			t.Error("a dead server is unseen")
		}
	})
}

func tablesRead(t *testing.T, c *redistest.Cluster) (total int) {
	t.Helper()
	for _, node := range c.Nodes {
		stats, _ := node.Must("INFO", "commandstats").Info()
		calls, _, _ := strings.Cut(strings.TrimPrefix(stats["cmdstat_cluster|nodes"], "calls="), ",")
		n, err := strconv.Atoi(calls)
		if err != nil {
			t.Fatal(err)
		}
		total += n
	}
	return total
}
