package fdb_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/fdb"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/test/scenario"
)

func TestFigures(t *testing.T) {
	cluster := &plan.Cluster{Members: []*plan.Member{
		{Name: "db-0", Group: "storage", Zone: "a"}, {Name: "db-1", Group: "log", Zone: "b"}, {Name: "db-2", Group: "stateless", Zone: "c"},
	}}
	for story, c := range map[string]struct{ database, want string }{
		"nothing is known":                 {"{}", ""},
		"a recovery has counted nothing":   {"{available: true, processes: [{member: db-0, run: now}]}", ""},
		"a stateless member has no volume": {"{processes: [{member: db-2, run: now, freeBytes: 1, totalBytes: 2}]}", ""},
		"zero is a figure": {"{copies: 0, figures: {toleranceForData: 0}, processes: [{member: db-1, run: now, totalBytes: 9}]}", `
fault_tolerance map[of:data] 0
copies map[] 0
volume_free_bytes map[group:log member:db-1 zone:b] 0
volume_size_bytes map[group:log member:db-1 zone:b] 9`},
		"only a member's present process counts": {`{processes: [
			{member: db-0, run: before, lagSeconds: 99}, {member: db-0, run: now, lagSeconds: 1.5}, {member: db-0, run: now, lagSeconds: 1.5},
			{member: stranger, run: now, lagSeconds: 7}]}`, `
member_lag_seconds map[group:storage member:db-0 zone:a] 1.5`},
		"each has its own": {`{available: true, copies: 2, configuration: {redundancy: triple}, maintenance: {domain: a, ours: true}, figures: {
			toleranceForData: 1, toleranceForAvailability: 2, storedBytes: 3, movingBytes: 4, startSeconds: 5, readSeconds: 6, commitSeconds: 7,
			dataLagSeconds: 8, durabilityLagSeconds: 9, storageQueueBytes: 10, logQueueBytes: 11, generation: 12}}`, `
fault_tolerance map[of:data] 1
fault_tolerance map[of:availability] 2
data_bytes map[] 3
moving_bytes map[] 4
probe_latency_seconds map[operation:start] 5
probe_latency_seconds map[operation:read] 6
probe_latency_seconds map[operation:commit] 7
worst_lag_seconds map[of:data] 8
worst_lag_seconds map[of:durability] 9
worst_queue_bytes map[role:storage] 10
worst_queue_bytes map[role:log] 11
generation map[] 12
copies map[] 2
copies_configured map[] 3
maintenance map[domain:a ours:true] 1`},
	} {
		servers, err := yaml.YAMLToJSON([]byte("{answered: {db-0: {run: now}, db-1: {run: now}, db-2: {run: now}}, database: " + c.database + "}"))
		scenario.Check(t, err)
		model, err := fdb.Engine{}.Model(&v1alpha1.FoundationDBCluster{}, servers)
		scenario.Check(t, err)
		var got strings.Builder
		for _, figure := range model.(engine.Measurer).Figures(cluster) {
			fmt.Fprintf(&got, "\n%s %v %v", strings.TrimPrefix(figure.Name, "foundationdb_"), figure.Labels, figure.Value)
		}
		if diff := cmp.Diff(c.want, got.String()); diff != "" {
			t.Errorf("%s: -want +got:\n%s", story, diff)
		}
	}
}
