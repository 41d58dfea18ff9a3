package driver_test

import (
	"fmt"
	"strings"
	"testing"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/test/redistest"
	"theseus.dev/theseus/test/tools"
)

// handOver starts the failovers that have not happened, until all have.
func handOver(t *testing.T, c *redistest.Cluster, wave ...planner.Failover) {
	t.Helper()
	c.Await(func() error {
		var left []plan.Step
		for _, step := range wave {
			if c.Servers.Answered[step.From.Name].Follows == "" {
				left = append(left, step)
			}
		}
		if start(t, c, left...); len(left) > 0 {
			return fmt.Errorf("%d failovers are left", len(left))
		}
		return allServe(c)()
	})
}

func TestFailsOverAWaveUnderWrites(t *testing.T) {
	redistest.OnEach(t, append(current, "redis-7.2"), func(t *testing.T, release tools.RedisServer) {
		c := redistest.NewCluster(t, release, 3, 1).Converge()
		load := c.Fill(2000).Begin()
		var wave []planner.Failover
		for shard := range c.Spec.Shards {
			primary, replicas := c.Shard(shard)
			wave = append(wave, planner.Failover{From: primary, To: replicas[0]})
		}
		handOver(t, c, wave...)
		start(t, c, wave[0]) // done already
		load.Check()
		checkNoElectionFailed(t, c)
	})
}

func checkNoElectionFailed(t *testing.T, c *redistest.Cluster) {
	t.Helper()
	for member, n := range c.Nodes {
		if log := n.Output(); strings.Contains(log, "Failover auth denied") || strings.Contains(log, "failover timed out") {
			t.Errorf("%s saw an election fail", member)
		}
	}
}

func TestHoldsAFailoverThatVotersWouldRefuse(t *testing.T) {
	redistest.OnEach(t, []string{"redis-7.4", "valkey-9.1"}, func(t *testing.T, release tools.RedisServer) {
		c := redistest.NewCluster(t, release, 2, 1)
		c.Spec.Target.Settings = plan.Settings{"cluster-node-timeout": "2000"}
		a, replicas := c.Converge().Shard(0)
		there, back := planner.Failover{From: a, To: replicas[0]}, planner.Failover{From: replicas[0], To: a}
		for _, step := range []planner.Failover{there, back, there} {
			handOver(t, c, step)
		}
		checkNoElectionFailed(t, c)
	})
}

func TestNeverPutsAnEmptyServerInPlaceOfOneWithKeys(t *testing.T) {
	redistest.OnEach(t, products, func(t *testing.T, release tools.RedisServer) {
		c := redistest.NewCluster(t, release, 1, 0)
		c.Spec.Target.Settings = plan.Settings{"repl-diskless-sync-delay": "3600"}
		load := c.Converge().Fill(100)
		primary := primaryOf(c, 0)
		empty := join(c, "0")
		if c.Start(planner.Replicate{Member: primary, Primary: empty}) == nil {
			t.Error("a primary with keys was told to follow")
		}

		start(t, c, planner.Replicate{Member: empty, Primary: primary})
		if settle(c); c.Servers.Answered[empty.Name].Follows == "" || c.Servers.Answered[empty.Name].Synced {
			t.Errorf("the new replica is %+v", c.Servers.Answered[empty.Name])
		}
		if err := c.Start(planner.Failover{From: primary, To: empty}); err == nil || !strings.Contains(err.Error(), "not a synced replica") {
			t.Errorf("a failover before the first sync gave %v", err)
		}
		load.Check()
	})
}
