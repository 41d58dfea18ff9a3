package fdbmodel

import (
	"slices"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/test/sim"
)

// mostOfAClass keeps a run short.
const mostOfAClass = 4

var redundancies = []v1alpha1.Redundancy{"single", "double", "triple"}

type spec = v1alpha1.FoundationDBClusterSpec

// user implements sim.User and sim.Wary.
type user struct {
	*Model
	// lastGood is the last of the images that the spec has named.
	lastGood string
}

func copiesOf(s *spec) int { return slices.Index(redundancies, s.Redundancy) + 1 }

func (*user) Traits() sim.Traits { return sim.Traits{Patience: 48 * time.Minute} }

func (u *user) Create(zones []string) v1alpha1.Cluster {
	c := &v1alpha1.FoundationDBCluster{Spec: spec{
		Redundancy:  sim.Pick(u.Env, redundancies[0], redundancies[1], redundancies[1], redundancies[1], redundancies[2]),
		FaultDomain: v1alpha1.FaultDomainZone, StorageEngine: "ssd", SecondsBetweenRecoveries: sim.Pick[int32](u.Env, 1, 1, 10, 30),
	}}
	s := &c.Spec
	if len(zones) < copiesOf(s) || u.Chance(0.15) {
		s.FaultDomain = v1alpha1.FaultDomainNode
	}
	s.Storage, s.TLS.Disabled = &v1alpha1.Storage{Size: resource.MustParse("1Gi")}, true
	u.lastGood, u.oldClient = sim.Pick(u.Env, Image, Image, Image, NextImage), u.Chance(0.1)
	s.Image = u.lastGood
	s.Processes.Storage.Count, s.Processes.Log.Count = new(int32(copiesOf(s)+u.IntN(2))), new(int32(copiesOf(s)+u.IntN(2)))
	s.Processes.Stateless.Count = new(1 + u.Int32N(2))
	return c
}

func (*user) ServerSpec(c v1alpha1.Cluster) *v1alpha1.ServerSpec {
	return &clusterOf(c).Spec.ServerSpec
}

func (*user) Halts(v1alpha1.Cluster) bool { return false }

func (*user) Admits(c v1alpha1.Cluster) bool {
	s := &clusterOf(c).Spec
	return len(s.Zones) == 0 || s.FaultDomain == v1alpha1.FaultDomainNode || len(s.Zones) >= copiesOf(s)
}

func (u *user) Edit(c v1alpha1.Cluster) {
	sim.Pick(u.Env, u.editCount, u.editCount, u.editCount, u.editCount, u.editRedundancy, u.editRedundancy, u.editEngine, u.editRoles,
		u.editKnobs, u.editKnobs, u.editKnobs, u.editImage, u.editImage, u.upgrade, u.breakImage, u.replaceTransactionSystem, u.maintain)(&clusterOf(c).Spec)
}

func (u *user) editCount(s *spec) {
	if count := classOf(s, sim.Pick(u.Env, wire.Storage, wire.Storage, wire.Log, wire.Log, wire.Stateless)).Count; u.Chance(0.6) {
		*count = max(1, *count-1)
	} else {
		*count = min(mostOfAClass, *count+1)
	}
}

// editRedundancy often changes the counts with it.
func (u *user) editRedundancy(s *spec) {
	if s.Redundancy = sim.Pick(u.Env, redundancies...); u.Chance(0.7) {
		*s.Processes.Storage.Count, *s.Processes.Log.Count = int32(copiesOf(s)+u.IntN(2)), int32(copiesOf(s)+u.IntN(2))
	}
}

func (u *user) editEngine(s *spec) {
	s.StorageEngine = sim.Pick(u.Env, "ssd", "ssd-redwood-1", "memory")
}

func (u *user) editRoles(s *spec) { s.Roles.Resolvers = u.Int32N(3) }

func (u *user) editKnobs(s *spec) {
	config := sim.Pick(u.Env, &s.Config, &s.Config, &classOf(s, sim.Pick(u.Env, classes...)).Config)
	if *config == nil {
		*config = v1alpha1.Config{}
	}
	knob := sim.Pick(u.Env, "max_trace_lines", "max_trace_lines", UnknownKnob, fatalKnob)
	(*config)[knob] = apiextensionsv1.JSON{Raw: []byte(sim.Pick(u.Env, "4", "8"))}
}

func (u *user) editImage(s *spec) {
	u.lastGood = sim.Pick(u.Env, images...)
	s.Image = u.lastGood
}

func (u *user) upgrade(s *spec) {
	u.lastGood, s.Image, s.Updates.AllowDowntime = NextImage, NextImage, true
}

func (u *user) breakImage(s *spec) { s.Image = sim.Pick(u.Env, sim.NoSuchImage, brokenImage) }

// replaceTransactionSystem comes with a change for it to carry out.
func (u *user) replaceTransactionSystem(s *spec) {
	s.Updates.Strategy = v1alpha1.StrategyReplaceTransactionSystem
	u.editKnobs(s)
}

// maintain changes no spec: it is somebody at fdbcli.
func (u *user) maintain(*spec) {
	if u.db != nil && u.db.isAvailable() {
		u.db.maintainByHand(sim.Pick(u.Env, u.db.storage...).domain, sim.Pick(u.Env, time.Minute, 10*time.Minute))
	}
}
