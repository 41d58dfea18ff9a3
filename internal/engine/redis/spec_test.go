package redis_test

import (
	"maps"
	"strings"
	"testing"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine/redis"
	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/plan"
)

func cluster(t *testing.T, change string) *v1alpha1.RedisCluster {
	w := newWorld(t)
	w.run("spec " + change)
	return &v1alpha1.RedisCluster{Spec: w.spec}
}

func TestValidateNamesTheField(t *testing.T) {
	for change, want := range map[string]string{
		`{config: {Port: 1}}`:                                            "spec.config.Port: Theseus sets this",
		`{config: {"hz\nport": 1}}`:                                      `spec.config: "hz\nport" is not the name of a setting`,
		`{config: {save: [900, 1]}}`:                                     "spec.config.save: must be a string",
		`{config: {a: ` + strings.Repeat("x", 20000) + `}}`:              "spec.config: holds 20001 bytes",
		`{podTemplate: {metadata: {labels: {theseus.dev/group: "1"}}}}`:  "spec.podTemplate.metadata.labels[theseus.dev/group]",
		`{podTemplate: {metadata: {labels: {team: "a b"}}}}`:             "spec.podTemplate.metadata.labels",
		`{podTemplate: {spec: {containers: [{name: redis, image: x}]}}}`: "use spec.image",
		`{podTemplate: {spec: {containers: [{name: valkey}]}}}`:          "spec.podTemplate.spec.containers[0].image",
		`{podTemplate: {spec: {volumes: [{name: data}]}}}`:               "spec.podTemplate.spec.volumes[0].name",
	} {
		if err := (redis.Engine{}).Validate(cluster(t, change)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %q", change, err, want)
		}
	}
}

func TestMaxmemoryFollowsTheLimitUnlessSet(t *testing.T) {
	for change, want := range map[string]plan.Settings{
		`{}`:                                  {},
		`{resources: {limits: {memory: 1G}}}`: {"maxmemory": "700000000"},
		`{resources: {limits: {memory: 1G}}, config: {maxmemory: 1mb, activedefrag: true}}`: {"maxmemory": "1mb", "activedefrag": "yes"},
	} {
		if got := (redis.Engine{}).Template(cluster(t, change), "0").Settings; !maps.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", change, got, want)
		}
	}
}

func TestWhichImageReadsWhich(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"redis:8.8.0", "redis:7.4.7"}:                             true,
		{"redis:7.4.1", "redis:7.4.7-alpine"}:                      true,
		{"redis:8.10", "redis:8.8.0"}:                              true,
		{"redis:8", "redis:8.8.0"}:                                 true,
		{"registry.example:5000/redis:7.4@sha256:ab", "redis:8.0"}: false,
		{"valkey/valkey:9.1.0", "redis:7.2.11"}:                    true,
		{"valkey/valkey:9.1.0", "redis:7.4.7"}:                     false,
		{"redis:8.8.0", "valkey/valkey:8.1.0"}:                     true,
		{"redis:8.8.0", "valkey/valkey:9.0.3"}:                     false,
		{"example.com/cache:1.2", "redis:8.8.0"}:                   true,
	} {
		if got := planner.Guess(pair[0], "").Reads(planner.Guess(pair[1], "")); got != want {
			t.Errorf("%s reads %s is %v, want %v", pair[0], pair[1], got, want)
		}
	}
}
