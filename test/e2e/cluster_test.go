//go:build e2e

package e2e

import (
	"encoding/json"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/redis"
	"theseus.dev/theseus/test/scene"
)

const (
	// name is that of every test's cluster, and base that of its Service and Secret.
	name = "cache"
	base = name + "-redis"

	valkey90 = "valkey/valkey:9.0.3"
	valkey91 = "valkey/valkey:9.1.0"
	redis72  = "redis:7.2.11"
	redis74  = "redis:7.4.7"
	redis88  = "redis:8.8.0"
)

// cluster is a RedisCluster, or the shared part of a ring or a database, in a namespace of its own. Its methods fail the test.
type cluster struct {
	*scene.Scene
	t *testing.T
	// spec is the user's file: a test edits it, and then applies it.
	spec v1alpha1.RedisClusterSpec
	// engine is that of the resource, which wanted returns as the user has written it.
	engine engine.Kind
	wanted func() v1alpha1.Cluster
	// cli is the path of theseus, if not the usual one. It runs in its own folder.
	cli string
	// slowness multiplies the patience.
	slowness int
	load     *load
	since    metav1.Time
	// diagnosed is true if a subtest has said all there is to say.
	diagnosed bool
	finished  bool
}

// onVolumes is a spec to start from.
func onVolumes(image string, shards, replicas int32) v1alpha1.RedisClusterSpec {
	spec := v1alpha1.RedisClusterSpec{Shards: shards, ReplicasPerShard: &replicas}
	spec.Image = image
	spec.Resources.Limits = memory("256Mi")
	spec.Storage = &v1alpha1.Storage{Size: resource.MustParse("1Gi")}
	return spec
}

// onePerZone is the smallest cluster that has a member in every zone.
func onePerZone(image string) v1alpha1.RedisClusterSpec { return onVolumes(image, 1, 2) }

func memory(size string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(size)}
}

func config(settings map[string]any) v1alpha1.Config {
	c := v1alpha1.Config{}
	for key, value := range settings {
		raw, _ := json.Marshal(value) // strings and numbers always encode
		c[key] = apiextensionsv1.JSON{Raw: raw}
	}
	return c
}

// create returns a ready cluster under load. When the test ends, every acknowledged write must
// be there and no password may have leaked.
func create(t *testing.T, spec v1alpha1.RedisClusterSpec) *cluster {
	t.Helper()
	c := prepare(t, spec)
	c.apply("create")
	c.load = startLoad(c)
	return c
}

// prepare is create for a test that applies the spec itself.
func prepare(t *testing.T, spec v1alpha1.RedisClusterSpec) *cluster {
	t.Helper()
	skipIfItNeedsTheLab(t)
	if deadline, ok := t.Deadline(); ok && time.Until(deadline) < timeToTidy {
		t.Fatal("go test is about to time out")
	}
	s, err := scene.Open(t.Context(), "e2e")
	if err != nil {
		t.Fatal(err)
	}
	return prepareIn(t, s, spec)
}

func prepareIn(t *testing.T, s *scene.Scene, spec v1alpha1.RedisClusterSpec) *cluster {
	t.Helper()
	c := &cluster{Scene: s, t: t, spec: spec, engine: redis.Engine{}, slowness: 1, since: metav1.Now()}
	c.wanted = func() v1alpha1.Cluster { return &v1alpha1.RedisCluster{Spec: c.spec} }
	t.Cleanup(c.finish)
	return c
}

func (c *cluster) finish() {
	if c.finished {
		return
	}
	c.finished = true
	defer func() {
		if c.t.Failed() && !c.diagnosed {
			c.diagnose()
		}
		if err := c.Close(c.ctx()); err != nil {
			c.t.Error(err)
		}
	}()
	if c.load != nil {
		defer c.load.close()
	}
	if c.load != nil && !c.t.Failed() {
		c.load.wantNothingMissing()
		c.wantNoPasswordShown()
	}
}

func (c *cluster) manifest() string {
	resource := c.wanted()
	resource.SetName(name)
	resource.GetObjectKind().SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(c.engine.Kind()))
	text, err := json.Marshal(resource)
	c.must(err)
	return string(text)
}
