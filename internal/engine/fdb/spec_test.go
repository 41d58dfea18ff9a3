package fdb

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/test/scenario"
)

// withSpec patches the least spec, as the API server would have defaulted it.
func withSpec(t *testing.T, change string) *v1alpha1.FoundationDBCluster {
	c := &v1alpha1.FoundationDBCluster{}
	scenario.Patch(t, &c.Spec, `{image: "foundationdb/foundationdb:7.3.79", redundancy: double, faultDomain: Zone, storageEngine: ssd, storage: {size: 1Gi}}`)
	scenario.Patch(t, &c.Spec, change)
	return c
}

const overridden = `
config: {a: 1, b: true, big: 9007199254740993}
resources: {limits: {memory: 2Gi, cpu: 1}}
storage: {storageClassName: fast}
processes:
  storage: {config: {b: false, c: 0.5}, resources: {limits: {memory: 8Gi}}, storage: {size: 2Gi}}
  log: {storage: {size: 3Gi, storageClassName: faster}}
  stateless: {resources: {requests: {cpu: 500m}}}`

func TestInputsMergeFromClusterToClass(t *testing.T) {
	const image = `{"image":"foundationdb/foundationdb:7.3.79",`
	for class, want := range map[string]string{
		wire.Storage: image + `"resources":{"limits":{"cpu":"1","memory":"8Gi"}},"storage":{"size":"2Gi","storageClassName":"fast"},` +
			`"settings":{"a":"1","b":"false","big":"9007199254740993","c":"0.5","memoryMiB":"8192"}}`,
		wire.Log: image + `"resources":{"limits":{"cpu":"1","memory":"2Gi"}},"storage":{"size":"3Gi","storageClassName":"faster"},` +
			`"settings":{"a":"1","b":"true","big":"9007199254740993","memoryMiB":"2048"}}`,
		wire.Stateless: image + `"resources":{"limits":{"cpu":"1","memory":"2Gi"},"requests":{"cpu":"500m"}},` +
			`"settings":{"a":"1","b":"true","big":"9007199254740993","memoryMiB":"2048"}}`,
	} {
		if diff := cmp.Diff(want, Engine{}.Template(withSpec(t, overridden), class).JSON()); diff != "" {
			t.Errorf("%s: -want +got:\n%s", class, diff)
		}
	}
}

// With another revision, or other settings, an upgrade of Theseus would restart or replace every member.
func TestTemplatesAreTheSameInEveryRelease(t *testing.T) {
	for spec, want := range map[string]string{
		`{}`:       "ce02b5a90034 4f368b710a21 map[]",
		overridden: "b1abbe399811 47a47c6523c8 map[a:1 b:false big:9007199254740993 c:0.5 memoryMiB:8192]",
		`{faultDomain: Node, tls: {secretName: mine, verifyPeers: S.OU=x}, resources: {requests: {memory: 1Gi}}, podTemplate: {spec: {nodeSelector: {disk: nvme},
			affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: x, operator: Exists}]}]}}}}}}`: "41b2c0c15c2e 9dcce8fa4dce map[domainIsNode:true memoryMiB:1024 nodeSelection:d8532d78865a verifyPeers:S.OU=x]",
	} {
		template := Engine{}.Template(withSpec(t, spec), wire.Storage)
		if got := fmt.Sprint(template.Revision(), " ", template.Name(), " ", template.Settings); got != want {
			t.Errorf("%s: got %q, want %q", spec, got, want)
		}
	}
}

func TestOnlyDemandsOnANodeCountAsPlacement(t *testing.T) {
	c := withSpec(t, `podTemplate: {spec: {tolerations: [{operator: Exists}], affinity: {nodeAffinity: {
		preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}}}}`)
	if settings := (Engine{}).Template(c, wire.Log).Settings; len(settings) > 0 {
		t.Errorf("got the settings %v", settings)
	}
}

func TestDefaultsOfCountsAndRoles(t *testing.T) {
	for spec, want := range map[string]string{
		`redundancy: single`: "members 1 1 1, roles 1 1 1 1, ssd-2",
		`redundancy: double`: "members 3 3 3, roles 2 1 1 1, ssd-2",
		`redundancy: triple`: "members 5 5 5, roles 3 1 1 1, ssd-2",
		`{storageEngine: memory, processes: {log: {count: 2}}}`:                                                     "members 3 2 3, roles 2 1 1 1, memory-2",
		`{storageEngine: ssd-redwood-1, processes: {storage: {count: 9}, log: {count: 6}, stateless: {count: 13}}}`: "members 9 6 13, roles 5 3 1 1, ssd-redwood-1",
		`roles: {logs: 3, commitProxies: 4, grvProxies: 5, resolvers: 6}`:                                           "members 3 3 3, roles 3 4 5 6, ssd-2",
	} {
		wanted := plannerSpec(withSpec(t, spec))
		counts, c := wanted.Counts, wanted.Configuration
		got := fmt.Sprintf("members %d %d %d, roles %d %d %d %d, %s",
			counts[wire.Storage], counts[wire.Log], counts[wire.Stateless], c.Logs, c.CommitProxies, c.GRVProxies, c.Resolvers, c.Engine)
		if got != want {
			t.Errorf("%s: got %s, want %s", spec, got, want)
		}
	}
}

func TestGoodSpecsPass(t *testing.T) {
	for _, spec := range []string{
		overridden, `image: "foundationdb/foundationdb:7.4.5"`, `image: "foundationdb/foundationdb:7.3"`, `image: "foundationdb/foundationdb@sha256:abc"`,
		`image: "registry.example:5000/mine:1.0"`, `resources: {requests: {memory: 64Mi}, limits: {memory: 512Mi}}`,
	} {
		if err := (Engine{}).Validate(withSpec(t, spec)); err != nil {
			t.Errorf("%s: %v", spec, err)
		}
	}
}

func TestRefusalsNameTheFieldAndTheFix(t *testing.T) {
	for _, c := range []struct{ spec, field, fix string }{
		{`image: "foundationdb/foundationdb:7.1.67"`, "spec.image", "use a release from 7.3.26 to 7.4"},
		{`image: "foundationdb/foundationdb:7.3.25"`, "spec.image", "use a release from 7.3.26"},
		{`image: "foundationdb/foundationdb:8.0.0"`, "spec.image", "to 7.4"},
		{`version: "7.1"`, "spec.version", "use a release from"},
		{`processes: {storage: {count: 1}}`, "spec.processes.storage.count", "at least 2, and it is 1: raise it"},
		{`{redundancy: triple, processes: {log: {count: 2}}}`, "spec.processes.log.count", "lower spec.redundancy"},
		{`processes: {storage: {count: 500}, log: {count: 500}}`, "spec.processes", "the limit is 1000"},
		{`roles: {logs: 1}`, "spec.roles.logs", "must be from 2"},
		{`roles: {logs: 4}`, "spec.roles.logs", "to 3, the count of log members"},
		{`config: {knob_a: 1}`, "spec.config.knob_a", "leave out the prefix, as in a"},
		{`config: {max-a: 1}`, "spec.config", "use lower-case letters"},
		{`config: {memoryMiB: 1}`, "spec.config", "use lower-case letters"},
		{`config: {a: "1\n2"}`, "spec.config.a", "remove that"},
		{`config: {a: ` + strings.Repeat("x", 33<<10) + `}`, "spec.processes.storage", "the limit is 32768"},
		{`processes: {log: {config: {a: [1]}}}`, "spec.processes.log.config.a", "one quoted string"},
		{`processes: {log: {config: {tls_cert_refresh_delay_seconds: 1}}}`, "spec.processes.log.config.tls_cert_refresh_delay_seconds", "remove it"},
		{`processes: {stateless: {resources: {limits: {memory: 256Mi}}}}`, "spec.processes.stateless", "at least 512Mi"},
		{`processes: {stateless: {resources: {requests: {memory: 64Mi}}}}`, "spec.processes.stateless", "at least 512Mi, or set a limit"},
		{`{resources: {limits: {memory: 1Gi}}, processes: {log: {resources: {requests: {memory: 2Gi}}}}}`, "spec.processes.log", "raise the limit"},
		{`podTemplate: {spec: {containers: [{name: foundationdb, image: x}]}}`, "spec.podTemplate.spec.containers[0]", "use spec.image"},
	} {
		got, _, _ := strings.Cut(fmt.Sprint(Engine{}.Validate(withSpec(t, c.spec))), "\n")
		if !strings.HasPrefix(got, c.field+": ") || !strings.Contains(got, c.fix) {
			t.Errorf("%.80s: got %q, want %s and %q", c.spec, got, c.field, c.fix)
		}
	}
}
