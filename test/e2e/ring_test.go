//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine/cassandra"
	"theseus.dev/theseus/test/cassandratest"
	"theseus.dev/theseus/test/writes"
)

const (
	cassandra41 = "cassandra:4.1.10"
	cassandra50 = "cassandra:5.0.9"
)

// ring is a CassandraCluster. Its servers want both cores, so no test of one runs beside another.
type ring struct {
	*cluster
	spec  v1alpha1.CassandraClusterSpec
	store *writes.Cassandra
}

// datacenter has racks r1, r2 and so on, in zones a, b and so on.
func datacenter(name v1alpha1.TopologyName, nodes ...int32) v1alpha1.Datacenter {
	d := v1alpha1.Datacenter{Name: name}
	for i, n := range nodes {
		d.Racks = append(d.Racks, v1alpha1.Rack{Name: v1alpha1.TopologyName(fmt.Sprint("r", i+1)), Zone: string(rune('a' + i)), Nodes: n})
	}
	return d
}

func prepareRing(t *testing.T, image string, nodes ...int32) *ring {
	t.Helper()
	return ringOf(prepare(t, v1alpha1.RedisClusterSpec{}), image, nodes...)
}

func ringOf(c *cluster, image string, nodes ...int32) *ring {
	t := c.t
	t.Helper()
	r := &ring{cluster: c}
	r.engine, r.slowness = cassandra.Engine{}, 4
	r.wanted = func() v1alpha1.Cluster { return &v1alpha1.CassandraCluster{Spec: r.spec} }
	r.useImage(image)
	r.spec.Resources.Limits = memory("1Gi")
	r.spec.Storage = &v1alpha1.Storage{Size: resource.MustParse("1Gi")}
	r.spec.Config = config(map[string]any{"num_tokens": 4})
	r.spec.JVMOptions = cassandratest.FastJVMOptions()
	r.spec.Datacenters = []v1alpha1.Datacenter{datacenter("dc1", nodes...)}
	t.Cleanup(func() {
		if !t.Failed() && r.load != nil {
			r.wantNoMishap()
		}
	})
	return r
}

func (r *ring) useImage(image string) {
	r.t.Helper()
	if r.Guest != nil {
		r.must(r.Lab.PublishCassandra(r.ctx(), image))
	} else if r.Lab != nil { // a given cluster pulls the official image
		r.must(r.Lab.LoadCassandra(r.ctx(), image))
	}
	r.spec.Image = image
}

// start creates the cluster, and puts a load on a keyspace with as many replicas as it has racks.
func (r *ring) start() *ring {
	r.t.Helper()
	r.apply("create")
	r.store = r.dial("dc1", "")
	r.must(r.store.Replicate(r.ctx(), fmt.Sprintf("'dc1': %d", len(r.spec.Datacenters[0].Racks))))
	r.load = loadOn(r.cluster, r.store, writes.Load{Rate: 20, Timeout: 15 * time.Second})
	return r
}

// dial goes through the Service, unless it is given a member.
func (r *ring) dial(datacenter, member string) *writes.Cassandra {
	r.t.Helper()
	login, err := r.CassandraLogin(r.ctx(), name, datacenter)
	r.must(err)
	if member != "" {
		login.Address = r.pods()[member].Status.PodIP
	}
	store, err := writes.DialCassandra(login)
	r.must(err)
	return store
}

func (r *ring) wantNoMishap() {
	r.t.Helper()
	if unavailable, stale := r.store.Mishaps(); unavailable+stale > 0 {
		r.t.Errorf("%d requests lacked replicas, and %d reads missed the write before", unavailable, stale)
	}
}

// nodetool gives the server's own word, which owes nothing to the agent.
func (r *ring) nodetool(member string, args ...string) string {
	r.t.Helper()
	return r.kubectl(append([]string{"exec", r.pods()[member].Name, "--", "nodetool"}, args...)...)
}

// wantRing checks that the servers show the members, all up, and nothing else.
func (r *ring) wantRing(members ...string) {
	r.t.Helper()
	r.wantEqual("pods", keys(r.pods()), members)
	r.await("the claims of other members to go", func() bool { return slices.Equal(keys(r.claims()), members) })
	var shown, wanted []string
	for line := range strings.Lines(r.nodetool(members[0], "status")) {
		if fields := strings.Fields(line); len(fields) > 6 && len(fields[0]) == 2 && fields[0] != "--" {
			shown = append(shown, fields[0]+" "+fields[len(fields)-2])
		}
	}
	for _, m := range r.resource().CommonStatus().Members {
		wanted = append(wanted, "UN "+m.Identity)
	}
	r.wantEqual("the ring", slices.Sorted(slices.Values(shown)), slices.Sorted(slices.Values(wanted)))
}

// refused returns why a changed spec cannot be applied, and takes the change back.
func (r *ring) refused(change func()) string {
	r.t.Helper()
	before := r.spec.DeepCopy()
	change()
	result := r.run(r.manifest(), "theseus", "apply", "-f", "-", "--yes")
	r.wantEqual("the exit status", result.status, 1)
	r.spec = *before
	return result.stdout + result.stderr
}

func (r *ring) racks() []v1alpha1.Rack { return r.spec.Datacenters[0].Racks }

func (r *ring) awaitWhole() { r.awaitReady() }

func (r *ring) wantAsSpecified() {
	r.t.Helper()
	members, perZone := keys(r.pods()), map[string]int32{}
	for _, m := range r.resource().CommonStatus().Members {
		perZone[m.Zone]++
	}
	for _, rack := range r.racks() {
		r.wantEqual("nodes in zone "+rack.Zone, perZone[rack.Zone], rack.Nodes)
	}
	r.wantRing(members...)
}
