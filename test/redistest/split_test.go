package redistest_test

import (
	"strings"
	"testing"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/test/redistest"
	"theseus.dev/theseus/test/tools"
)

func TestASplitIsRejoinedOnlyWithoutAConflict(t *testing.T) {
	redistest.OnEach(t, []string{"redis-7.4", "redis-8.8", "valkey-9.1"}, func(t *testing.T, release tools.RedisServer) {
		c := redistest.NewCluster(t, release, 1, 1)
		load := c.Converge().Fill(2000)
		_, replicas := c.Shard(0)
		rival := c.Nodes[replicas[0].Name]
		// It becomes a cluster of its own, with an epoch that would win every slot.
		rival.Must("CLUSTER", "RESET", "HARD")
		rival.Must("CLUSTER", "SET-CONFIG-EPOCH", "1000")
		rival.Must("CLUSTER", "ADDSLOTSRANGE", "0", "16383")
		redistest.Eventually(t, func() error { return rival.Do("EXISTS", "key").Err() })

		var late plan.Step
		c.Until(func(v plan.Verdict) bool {
			late = v.Steps[0]
			return true
		})
		rival.Must("SET", "key", "written since the observation")
		if err := c.Start(late); err == nil || !strings.Contains(err.Error(), "has keys") {
			t.Fatalf("%+v: got %v, want a refusal", late.Summary(), err)
		}
		if v := plan.Next(c.State, planner.New(c.Spec, c.Observe())); v.Wait == nil || v.Wait.Reason != plan.ReasonSplit || len(v.Steps)+len(v.Upkeep) > 0 {
			t.Fatalf("with keys on both sides, got %+v", v.Decision)
		}

		redistest.Eventually(t, func() error { return rival.Do("DEL", "key").Err() })
		converge(t, c, "rejoin")
		load.Check()
	})
}
