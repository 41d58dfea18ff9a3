package redistest_test

import (
	"testing"

	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/test/redistest"
	"theseus.dev/theseus/test/tools"
)

func TestSlotsWithoutAnOwnerGoBackToTheirKeys(t *testing.T) {
	redistest.OnEach(t, []string{"redis-7.4", "redis-8.8", "valkey-9.1"}, func(t *testing.T, release tools.RedisServer) {
		c := redistest.NewCluster(t, release, 2, 1)
		// Most slots stay empty.
		load := c.Converge().Fill(2000)

		owner, _ := c.Shard(0)
		c.Nodes[owner.Name].Must("CLUSTER", "DELSLOTSRANGE", "1000", "1999")
		converge(t, c, "dropped by their owner")
		load.Check()

		for _, node := range c.Nodes {
			node.Must("CLUSTER", "DELSLOTSRANGE", "9000", "9099")
		}
		converge(t, c, "dropped by all")
		load.Check()
	})
}

func TestSlotsOfAnEmptiedShardAreNotHandedOut(t *testing.T) {
	t.Parallel()
	c := redistest.NewCluster(t, redistest.Release(t, "redis-7.4"), 2, 0)
	c.Converge().Fill(100)
	emptied, _ := c.Shard(0)
	c.Nodes[emptied.Name].Must("FLUSHALL")
	for _, node := range c.Nodes {
		node.Must("CLUSTER", "DELSLOTSRANGE", "0", "8191")
	}
	c.Until(func(v plan.Verdict) bool {
		if len(v.Steps) > 0 {
			t.Fatalf("it takes the step %+v", v.Steps[0].Summary())
		}
		return v.Wait != nil && v.Wait.Reason == plan.ReasonDataLost
	})
}
