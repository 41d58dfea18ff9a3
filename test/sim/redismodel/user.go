package redismodel

import (
	"regexp"
	"slices"
	"strconv"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/test/sim"
)

var tooOld = regexp.MustCompile(`cannot (read|load) the data`)

// user implements sim.User.
type user struct {
	*sim.Env
	images []string
	// lastGood is the last of the images that the spec has named, and newest the latest release.
	lastGood, newest int
}

func specOf(c v1alpha1.Cluster) *v1alpha1.RedisClusterSpec {
	return &c.(*v1alpha1.RedisCluster).Spec //nolint:forcetypeassert // a model is given only its own kind
}

func (*user) Traits() sim.Traits { return sim.Traits{Patience: 8 * time.Minute} }

func (u *user) Create([]string) v1alpha1.Cluster {
	c := &v1alpha1.RedisCluster{}
	u.images = sim.Pick(u.Env, lineages...)
	u.editShards(&c.Spec)
	u.editReplicas(&c.Spec)
	u.editImage(&c.Spec)
	return c
}

func (u *user) ServerSpec(c v1alpha1.Cluster) *v1alpha1.ServerSpec { return &specOf(c).ServerSpec }

func (u *user) Edit(c v1alpha1.Cluster) {
	if u.Halts(c) && u.Chance(0.5) {
		u.editShards(specOf(c))
	}
	sim.Pick(u.Env, u.editShards, u.editShards, u.editShards, u.halt, u.editReplicas,
		u.editImage, u.editImage, u.breakImage, u.editConfig, u.editConfig)(specOf(c))
}

func (u *user) editShards(spec *v1alpha1.RedisClusterSpec) {
	spec.Shards = sim.Pick[int32](u.Env, 1, 2, 2, 3, 3, 3, 4)
}

func (u *user) halt(spec *v1alpha1.RedisClusterSpec) {
	if spec.Storage != nil {
		spec.Shards = 0
	}
}

func (u *user) Halts(c v1alpha1.Cluster) bool { return specOf(c).Shards == 0 }

func (u *user) editReplicas(spec *v1alpha1.RedisClusterSpec) {
	spec.ReplicasPerShard = new(sim.Pick[int32](u.Env, 0, 1, 1, 1, 2))
}

func (u *user) editImage(spec *v1alpha1.RedisClusterSpec) {
	u.lastGood = u.IntN(len(u.images))
	u.newest = max(u.newest, u.lastGood)
	spec.Image = u.images[u.lastGood]
}

func (u *user) breakImage(spec *v1alpha1.RedisClusterSpec) {
	spec.Image = sim.Pick(u.Env, sim.NoSuchImage, brokenImage)
}

func (u *user) editConfig(spec *v1alpha1.RedisClusterSpec) {
	key, value := sim.Pick(u.Env, liveSetting, liveSetting, fixedSetting), sim.Pick(u.Env, "1", "2", "", refusedValue)
	if spec.Config == nil {
		spec.Config = v1alpha1.Config{}
	}
	if spec.Config[key] = (apiextensionsv1.JSON{Raw: []byte(strconv.Quote(value))}); value == "" {
		delete(spec.Config, key)
	}
}

// Mend goes forward to the newest release only when status says that there is no way back.
func (u *user) Mend(c v1alpha1.Cluster) {
	spec := specOf(c)
	if u.Halts(c) {
		u.editShards(spec)
	}
	for key, value := range spec.Config {
		if string(value.Raw) == strconv.Quote(refusedValue) {
			delete(spec.Config, key)
		}
	}
	if !slices.Contains(u.images, spec.Image) {
		spec.Image = u.images[u.lastGood]
	} else if tooOld.MatchString(sim.Stall(c)) {
		spec.Image = u.images[u.newest]
	}
}
