package sim_test

import (
	"testing"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/test/sim"
	"theseus.dev/theseus/test/sim/redismodel"
)

func sized(shards, replicas int32) func(v1alpha1.Cluster) {
	return func(c v1alpha1.Cluster) {
		if redis, ok := c.(*v1alpha1.RedisCluster); ok {
			redis.Spec.Shards, redis.Spec.ReplicasPerShard = shards, &replicas
		}
	}
}

// TestStories retells what seeds have found in the controller. The planner's bugs are scenario files.
func TestStories(t *testing.T) {
	for _, story := range []struct {
		name     string
		replicas int32
		tell     func(sim.Story)
	}{
		{"a retirement is called off", 0, sim.Story.RetireAllForAWhile},
		{"a primary crashes after its replica was granted an eviction", 1, func(s sim.Story) {
			s.Settle()
			s.CrashBetweenGrantAndEviction()
		}},
		{"the cache has yet to show that a receiver is deleted", 0, func(s sim.Story) {
			s.Settle()
			s.Edit(sized(3, 0))
			s.DeleteNewcomerUnseen()
		}},
	} {
		t.Run(story.name, func(t *testing.T) {
			for seed := range uint64(5) {
				s := sim.NewStory(seed, redismodel.Subject, sized(2, story.replicas))
				story.tell(s)
				if result := s.Settle(); result.Failure != "" {
					t.Fatalf("seed %d: %s\n%s", seed, result.Failure, ending(result))
				}
			}
		})
	}
}
