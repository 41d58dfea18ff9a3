package sim_test

import (
	"fmt"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/test/sim"
	"theseus.dev/theseus/test/sim/cassandramodel"
)

// These retell what users of other Cassandra operators have reported. The rest are scenario files.

func racks(nodes ...int32) func(v1alpha1.Cluster) {
	return func(c v1alpha1.Cluster) {
		if ring, ok := c.(*v1alpha1.CassandraCluster); ok {
			ring.Spec.Storage, ring.Spec.Datacenters = &v1alpha1.Storage{Size: resource.MustParse("1Gi")}, []v1alpha1.Datacenter{{Name: "dc1"}}
			for i, n := range nodes {
				ring.Spec.Datacenters[0].Racks = append(ring.Spec.Datacenters[0].Racks, v1alpha1.Rack{Name: v1alpha1.TopologyName(fmt.Sprint("r", i+1)), Nodes: n})
			}
		}
	}
}

func settle(t *testing.T, s sim.Story) sim.Result {
	t.Helper()
	result := s.Settle()
	if result.Failure != "" {
		t.Fatalf("%s\n%s", result.Failure, ending(result))
	}
	return result
}

func TestRingKeepsItsVolumes(t *testing.T) {
	for name, tell := range map[string]func(sim.Story){
		"two pods swap addresses":          sim.Story.SwapAddresses,          // github.com/Orange-OpenSource/casskop/issues/170
		"every pod is deleted":             sim.Story.DeleteAllPods,          // github.com/k8ssandra/cass-operator/issues/402
		"a namesake's deletion comes late": sim.Story.RecreateBehindTheCache, // github.com/k8ssandra/cass-operator/issues/118
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(5) {
				s := sim.NewStory(seed, cassandramodel.Subject, racks(1, 1, 1))
				quiet, claims := settle(t, s), s.Claims()
				tell(s)
				if result := settle(t, s); len(result.Trace) == len(quiet.Trace) || !slices.Equal(s.Claims(), claims) {
					t.Fatalf("seed %d: nothing happened, or the claims %v became %v\n%s", seed, claims, s.Claims(), ending(result))
				}
			}
		})
	}
}

// See github.com/Orange-OpenSource/casskop/issues/370.
func TestRingShrinksWhereverTheOperatorDies(t *testing.T) {
	for n, commands := 1, 1; n <= commands; n++ {
		s := sim.NewStory(1, cassandramodel.Subject, racks(2, 1, 1))
		settle(t, s)
		before := s.DieAfter(n)
		s.Edit(racks(1, 1, 1))
		settle(t, s)
		if commands = s.DieAfter(0) - before; len(s.Claims()) != 3 {
			t.Fatalf("after a death at command %d, the claims are %v", n, s.Claims())
		}
	}
}
