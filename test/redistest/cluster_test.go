package redistest_test

import (
	"testing"
	"time"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/test/redistest"
	"theseus.dev/theseus/test/tools"
)

func TestLifeOfACluster(t *testing.T) {
	redistest.OnEach(t, []string{"redis-7.4", "redis-8.8", "valkey-9.1"}, func(t *testing.T, release tools.RedisServer) {
		c := redistest.NewCluster(t, release, 3, 1)
		if release.Flavor == "valkey" || release.Version >= "8" {
			c.Spec.Target.Volume = &plan.Volume{Bytes: 1 << 30}
		}
		converge(t, c, "create")
		load := c.Fill(20_000).Begin()

		c.Spec.Shards = 4
		converge(t, c, "grow")
		c.Use(release)
		converge(t, c, "roll")
		if restarts, moves := count[plan.Restart](c), count[planner.MoveSlots](c); restarts != 8 || moves != 0 {
			t.Errorf("the roll took %d restarts and %d moves, want 8 and 0", restarts, moves)
		}
		c.Spec.Shards = 3
		converge(t, c, "shrink")
		t.Log(load.Check())
	})
}

func TestUpgradeWithoutReplicas(t *testing.T) {
	t.Parallel()
	c := redistest.NewCluster(t, redistest.Release(t, "redis-7.2"), 1, 0)
	converge(t, c, "create")
	load := c.Fill(1000).Begin()
	c.Use(redistest.Release(t, "valkey-9.0"))
	c.Spec.Updates.AcceptIrreversible = "9.0"
	converge(t, c, "upgrade")
	for member, s := range c.Servers.Answered {
		if s.Software.Product != planner.Valkey {
			t.Errorf("%s runs %s", member, s.Software)
		}
	}
	t.Log(load.Check())
}

// converge also checks that the servers end up as the spec says.
func converge(t *testing.T, c *redistest.Cluster, change string) {
	t.Helper()
	c.Taken = nil
	start := time.Now()
	c.Converge()
	t.Logf("%s: %d steps in %.1f s", change, len(c.Taken), time.Since(start).Seconds())
	for shard := range c.Spec.Shards {
		primary, replicas := c.Shard(shard)
		extra := c.Servers.Answered[primary.Name].Slots.Count() - planner.SlotCount/c.Spec.Shards
		if len(replicas) != c.Spec.Replicas || extra < 0 || extra > 1 {
			t.Errorf("%s: shard %d has %d replicas and %d slots over its share", change, shard, len(replicas), extra)
		}
	}
	if want := c.Spec.Shards * (1 + c.Spec.Replicas); len(c.Nodes) != want || len(c.Servers.Absent) > 0 {
		t.Errorf("%s: %d members and the absent nodes %v, want %d and none", change, len(c.Nodes), c.Servers.Absent, want)
	}
}

func count[S plan.Step](c *redistest.Cluster) int {
	n := 0
	for _, step := range c.Taken {
		if _, ok := step.(S); ok {
			n++
		}
	}
	return n
}
