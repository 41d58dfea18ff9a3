package redistest_test

import (
	"testing"

	"theseus.dev/theseus/test/redistest"
	"theseus.dev/theseus/test/tools"
)

// A replica can miss the news that its primary has gained slots, and still have their keys.
func TestASuccessorInheritsSlotsThatItDidNotKnowOf(t *testing.T) {
	redistest.OnEach(t, []string{"redis-7.4", "redis-8.8", "valkey-9.1"}, func(t *testing.T, release tools.RedisServer) {
		c := redistest.NewCluster(t, release, 2, 1)
		load := c.Converge().Fill(5000)
		primary, replicas := c.Shard(0)
		_ = c.Nodes[primary.Name].Stop()
		delete(c.Nodes, primary.Name)
		primary.Pod = nil
		c.Nodes[replicas[0].Name].Must("CLUSTER", "DELSLOTSRANGE", "0", "499")

		converge(t, c, "repair")
		load.Check()
	})
}
