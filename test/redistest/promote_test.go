package redistest_test

import (
	"fmt"
	"testing"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/test/redistest"
	"theseus.dev/theseus/test/tools"
)

// With one shard nobody is left to vote. With three, the others elect the replica.
func TestALostPrimaryWithoutAVolumeIsSucceeded(t *testing.T) {
	redistest.OnEach(t, []string{"redis-7.4", "valkey-9.1"}, func(t *testing.T, release tools.RedisServer) {
		for _, shards := range []int{1, 3} {
			t.Run(fmt.Sprint(shards), func(t *testing.T) {
				c := redistest.NewCluster(t, release, shards, 1)
				// The servers' own election must not be what passes the test.
				c.Spec.Target.Settings = map[string]string{"cluster-replica-no-failover": "yes"}
				load := c.Converge().Fill(1000)
				primary, _ := c.Shard(0)
				if err := c.Nodes[primary.Name].Stop(); err != nil {
					t.Fatal(err)
				}
				delete(c.Nodes, primary.Name)
				primary.Pod = nil
				converge(t, c, "promote")
				if count[planner.Promote](c) == 0 {
					t.Errorf("no promotion among %v", c.Taken)
				}
				load.Check()
			})
		}
	})
}
