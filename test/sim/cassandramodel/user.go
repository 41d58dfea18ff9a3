package cassandramodel

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/test/sim"
)

// mostNodes keeps a run short.
const mostNodes = 6

// user implements sim.User.
type user struct {
	*Model
	zones []string
	// lastGood indexes the last of the images that the spec has named.
	lastGood int
}

func specOf(c v1alpha1.Cluster) *v1alpha1.CassandraClusterSpec {
	return &c.(*v1alpha1.CassandraCluster).Spec //nolint:forcetypeassert // a model is given only its own kind
}

func (*user) Traits() sim.Traits {
	return sim.Traits{Pinned: true, Patience: 24 * time.Minute, Actions: []v1alpha1.Action{
		v1alpha1.ActionCleanup, v1alpha1.ActionRepair, v1alpha1.ActionRebuild, v1alpha1.ActionUpgradeSSTables, v1alpha1.ActionCompact, v1alpha1.ActionFlush,
		v1alpha1.ActionRemoveNode, v1alpha1.ActionRemoveNode, v1alpha1.ActionRemoveNode, v1alpha1.ActionRemoveNode,
	}}
}

func (u *user) Create(zones []string) v1alpha1.Cluster {
	c := &v1alpha1.CassandraCluster{}
	u.zones, c.Spec.Storage = zones, &v1alpha1.Storage{Size: resource.MustParse("1Gi")}
	c.Spec.Datacenters = []v1alpha1.Datacenter{u.datacenter("dc1", sim.Pick(u.Env, []int32{1, 1, 1}, []int32{1, 1, 1}, []int32{2, 1, 1}, []int32{2, 2}, []int32{3}, []int32{1})...)}
	if u.Chance(0.15) {
		u.editDatacenters(&c.Spec)
	}
	u.editImage(&c.Spec)
	u.note(&c.Spec)
	return c
}

func (u *user) datacenter(name v1alpha1.TopologyName, sizes ...int32) v1alpha1.Datacenter {
	datacenter := v1alpha1.Datacenter{Name: name}
	for i, size := range sizes {
		datacenter.Racks = append(datacenter.Racks, u.newRack(i, size))
	}
	return datacenter
}

func (u *user) newRack(nth int, size int32) v1alpha1.Rack {
	return v1alpha1.Rack{Name: v1alpha1.TopologyName(fmt.Sprint("r", nth+1)), Zone: u.zones[nth%len(u.zones)], Nodes: size}
}

func (u *user) ServerSpec(c v1alpha1.Cluster) *v1alpha1.ServerSpec { return &specOf(c).ServerSpec }

func (*user) Halts(v1alpha1.Cluster) bool { return false }

func (u *user) Edit(c v1alpha1.Cluster) {
	sim.Pick(u.Env, u.editNodes, u.editNodes, u.editNodes, u.editRacks, u.editRacks, u.editRack, u.editDatacenters, u.editDatacenters,
		u.editKeyspaces, u.editKeyspaces, u.editImage, u.editImage, u.breakImage, u.editConfig, u.editConfig, u.consent)(specOf(c))
	u.note(specOf(c))
}

// note remembers what the judge must know of a spec.
func (u *user) note(spec *v1alpha1.CassandraClusterSpec) {
	u.wantedInFirst = nodesIn(spec, "dc1")
	for _, name := range []string{"dc1", "dc2"} {
		if fewest, seen := u.fewestWanted[name]; !seen || nodesIn(spec, name) < fewest {
			u.fewestWanted[name] = nodesIn(spec, name)
		}
	}
}

// nodesIn counts those of a datacenter, or of all for "".
func nodesIn(spec *v1alpha1.CassandraClusterSpec, name string) (nodes int) {
	for _, datacenter := range spec.Datacenters {
		for _, rack := range datacenter.Racks {
			if name == "" || string(datacenter.Name) == name {
				nodes += int(rack.Nodes)
			}
		}
	}
	return nodes
}

func (u *user) anyRack(spec *v1alpha1.CassandraClusterSpec) *v1alpha1.Rack {
	racks := sim.Pick(u.Env, spec.Datacenters...).Racks
	return &racks[u.IntN(len(racks))]
}

func (u *user) editNodes(spec *v1alpha1.CassandraClusterSpec) {
	if rack := u.anyRack(spec); rack.Nodes > 1 && u.Chance(0.7) {
		rack.Nodes--
	} else if nodesIn(spec, "") < mostNodes {
		rack.Nodes++
	}
}

func (u *user) editRacks(spec *v1alpha1.CassandraClusterSpec) {
	datacenter, rack := &spec.Datacenters[u.IntN(len(spec.Datacenters))], u.newRack(u.IntN(4), 1)
	if i := slices.IndexFunc(datacenter.Racks, func(r v1alpha1.Rack) bool { return r.Name == rack.Name }); i >= 0 && len(datacenter.Racks) > 1 {
		datacenter.Racks = slices.Delete(datacenter.Racks, i, i+1)
	} else if i < 0 && nodesIn(spec, "") < mostNodes {
		datacenter.Racks = append(datacenter.Racks, rack)
	}
}

// editRack moves one to another zone, or gives it resources of its own.
func (u *user) editRack(spec *v1alpha1.CassandraClusterSpec) {
	if rack := u.anyRack(spec); u.Chance(0.5) {
		rack.Zone = sim.Pick(u.Env, u.zones...)
	} else {
		rack.Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(sim.Pick(u.Env, "1", "2"))}
	}
}

func (u *user) editDatacenters(spec *v1alpha1.CassandraClusterSpec) {
	if len(spec.Datacenters) > 1 {
		i := sim.Pick(u.Env, 0, 1, 1)
		spec.Datacenters = slices.Delete(spec.Datacenters, i, i+1)
		return
	}
	name := v1alpha1.TopologyName("dc2")
	if spec.Datacenters[0].Name == name {
		name = "dc1"
	}
	spec.Datacenters = append(spec.Datacenters, u.datacenter(name, sim.Pick(u.Env, []int32{1}, []int32{1, 1}, []int32{1, 1, 1})...))
}

func (u *user) editKeyspaces(spec *v1alpha1.CassandraClusterSpec) {
	u.editKeyspace(sim.Pick(u.Env, shop, logs), spec)
}

// editKeyspace names no more replicas than there are nodes, and waits for a quiet moment.
func (u *user) editKeyspace(k keyspace, spec *v1alpha1.CassandraClusterSpec) {
	if !u.isQuiet() {
		return
	}
	factor := sim.Pick(u.Env, 3, 3, 3, 3, 3, 3, 2, 1)
	placements := []placement{{"dc1", factor}, {"dc2", factor}}
	if k == logs && u.Chance(0.5) {
		placements = []placement{{"", factor}}
	}
	u.alter(k, u.fit(placements, spec))
}

func (u *user) fit(placements []placement, spec *v1alpha1.CassandraClusterSpec) (fitting []placement) {
	for _, p := range placements {
		if p.factor = min(p.factor, nodesIn(spec, p.datacenter), len(u.ringOf(u.truth).owners(p.datacenter))); p.factor > 0 {
			fitting = append(fitting, p)
		}
	}
	return fitting
}

func (m *Model) isQuiet() bool {
	return m.isRepaired() && !slices.ContainsFunc(m.truth, func(f fact) bool { return f.mode != "" && f.mode != wire.Normal }) &&
		!slices.ContainsFunc(m.servers, func(s *server) bool { return s.Busy() || s.mode == wire.Starting })
}

func (u *user) editImage(spec *v1alpha1.CassandraClusterSpec) {
	u.lastGood = u.IntN(len(images))
	spec.Image = images[u.lastGood]
}

func (u *user) breakImage(spec *v1alpha1.CassandraClusterSpec) {
	spec.Image = sim.Pick(u.Env, sim.NoSuchImage, brokenImage)
}

func (u *user) editConfig(spec *v1alpha1.CassandraClusterSpec) {
	key := sim.Pick(u.Env, "concurrent_reads", "concurrent_reads", badSetting, badSetting, "num_tokens")
	if spec.Config == nil {
		spec.Config = v1alpha1.Config{}
	}
	spec.Config[key] = apiextensionsv1.JSON{Raw: []byte(sim.Pick(u.Env, "4", "8"))}
}

func (u *user) consent(spec *v1alpha1.CassandraClusterSpec) {
	spec.Updates.AcceptIrreversible, u.consented = "5.0", true
}
