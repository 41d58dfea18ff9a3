//go:build e2e

package bench

import (
	"errors"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/redis"
	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/engine/redis/wire"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/test/redistest"
	"theseus.dev/theseus/test/writes"
)

// BenchmarkForm starts the clock when six servers answer, and stops it when all agree and every replica is synced.
// It leaves out the wait until they serve, which the servers impose whoever forms them.
func BenchmarkForm(b *testing.B) {
	by := func(form func(*testing.B, *redistest.Cluster)) func() time.Duration {
		return func() (took time.Duration) {
			b.Run("", func(b *testing.B) {
				c := redistest.NewCluster(b, redistest.Release(b, "redis-8.8"), 3, 1)
				c.Until(func(plan.Verdict) bool { return len(c.Nodes) == 6 })
				took = timed(func() {
					form(b, c)
					await(b, "the replicas", 5*time.Millisecond, func() bool { return isFormed(c.Observe()) })
				})
			})
			return took
		}
	}
	ours, theirs := inTurn(5, by(func(_ *testing.B, c *redistest.Cluster) {
		c.Until(func(plan.Verdict) bool { return isFormed(c.Servers) })
	}), by(func(b *testing.B, c *redistest.Cluster) {
		args := []string{"create"}
		for _, n := range c.Nodes {
			n.Must("CONFIG", "SET", "masteruser", wire.ControlUser)
			args = append(args, n.Address())
		}
		runCLI(b, c, append(args, "--cluster-replicas", "1", "--cluster-yes")...)
	}))
	faster("Form 3 shards with replicas, synced, on running servers", ours, "--cluster create", theirs, 3)
}

func isFormed(servers *planner.Servers) bool {
	synced, slots := 0, 0
	for _, s := range servers.Answered {
		if len(s.Behind) > 0 {
			return false
		}
		if slots += s.Slots.Count(); s.Synced {
			synced++
		}
	}
	return synced == 3 && slots == planner.SlotCount
}

// BenchmarkFailover takes Valkey, since Redis would have each shard wait ten seconds for its next election.
func BenchmarkFailover(b *testing.B) {
	c := redistest.NewCluster(b, redistest.Release(b, "valkey-9.1"), 3, 1).Converge()
	turn := 0
	by := func(failOver func(from, to *plan.Member)) func() time.Duration {
		return func() time.Duration {
			turn++
			from, replicas := c.Shard(turn % 3)
			load := c.Fill(100)
			load.Start(b.Context(), writes.Load{Rate: 5000})
			failOver(from, replicas[0])
			c.Await(func() error {
				if s := c.Servers.Answered[from.Name]; !s.Synced {
					return errors.New(from.Name + " is no synced replica yet")
				}
				return nil
			})
			return load.Check().LongestStall
		}
	}
	ours, bare := inTurn(15,
		by(func(from, to *plan.Member) { must(b, c.Start(planner.Failover{From: from, To: to})) }),
		by(func(_, to *plan.Member) { c.Nodes[to.Name].Must("CLUSTER", "FAILOVER") }))
	within("Longest client stall in a planned failover", ours, "a bare CLUSTER FAILOVER", bare, 1.5)
}

// BenchmarkPreview grows a cluster by a tenth, and gives it a new image.
func BenchmarkPreview(b *testing.B) {
	of := func(members int32) func() time.Duration {
		old, wanted := cache("valkey/valkey:9.0.3", members/2*9/10), cache("valkey/valkey:9.1.0", members/2)
		return func() time.Duration {
			return timed(func() {
				forecast, err := engine.PreviewOffline(redis.Engine{}, old, wanted)
				if must(b, err); forecast.Blocked != "" || len(forecast.Waves) == 0 {
					b.Fatalf("the plan is %+v", forecast)
				}
			})
		}
	}
	large, small := inTurn(3, of(1000), of(100))
	under("Offline preview of 1,000 members that grows and updates", large.Seconds()*1000, 1000, "ms")
	within("", large, "100 members", small, 15)
}

// cache has a replica for each shard, and the API server's defaults.
func cache(image string, shards int32) *v1alpha1.RedisCluster {
	c := &v1alpha1.RedisCluster{ObjectMeta: metav1.ObjectMeta{Name: "cache"}, Spec: v1alpha1.RedisClusterSpec{Shards: shards, ReplicasPerShard: new(int32(1))}}
	c.Spec.Image, c.Spec.Storage = image, &v1alpha1.Storage{Size: resource.MustParse("1Gi")}
	c.Spec.Updates.Batch, c.Spec.Disruptions.ReplaceAfterSeconds = v1alpha1.BatchZone, 900
	return c
}

func isReady(c *v1alpha1.RedisCluster) bool {
	return c.Status.ObservedGeneration == c.Generation && meta.IsStatusConditionTrue(c.Status.Conditions, v1alpha1.ConditionReady)
}
