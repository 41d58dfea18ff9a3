package sim_test

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var plant = flag.Bool("plant", false, "compile each planted bug into the product, and require that a seed finds it")

// bug is one substitution in the product's source, and the failure that it must cause in a test.
type bug struct{ name, file, right, wrong, test, failure string }

// A bug that takes thousands of seeds to meet is left to the story that retells one of them.
const (
	bySeeds, byRingSeeds, byDatabaseSeeds = "TestSeeds$/redis", "TestSeeds$/cassandra", "TestSeeds$/foundationdb"
	byStories                             = "TestStories$"
)

var bugs = []bug{
	{
		"no sync check before failover", "internal/engine/redis/planner/health.go",
		"case s.Synced:", "case true:", bySeeds, "data dropped",
	},
	{
		"unknown read as absent", "internal/plan/health.go",
		"case answered || m.In(Running):", "case answered:", bySeeds, "unsafe stop",
	},
	{
		"the count of members is lost with status", "internal/controller/look.go",
		"max(p.cluster.NextNumber, s.lasting.nextNumber)", "p.cluster.NextNumber", bySeeds, "number reused",
	},
	{
		"acting on the cache", "internal/controller/reconciler.go",
		"p.isConsequential() {", "false {", byStories, "data dropped",
	},
	{
		"an old grant is trusted", "internal/controller/evictions.go",
		"return r.recheckGrant(ctx, c, pod.Labels[kube.LabelMember])", `return "", nil`, byStories, "unsafe stop",
	},
	{
		"a pod keeps off a node for ever", "internal/controller/look.go",
		"p.endBarredPods()", "", byStories, "PodStuck: .* Unschedulable",
	},
	{
		"a quorum is one replica short", "internal/engine/cassandra/planner/rules.go",
		"return factor/2 + 1", "return (factor + 1) / 2", byRingSeeds, "unsafe stop",
	},
	{
		"a replacement is not repaired", "internal/engine/cassandra/planner/procedure.go",
		"p.repairHeirs, ", "", byRingSeeds, "too few replicas",
	},
	{
		"a volume goes when its replacement has its host ID", "internal/engine/cassandra/planner/ring.go",
		"n != nil && s == nil && !r.up(n)", "n != nil && false", byRingSeeds, "unsafe deletion",
	},
	{
		"the irreversible step needs no consent", "internal/engine/cassandra/planner/upgrade.go",
		"if !plan.SameVersion(", "if false && !plan.SameVersion(", byRingSeeds, "no way back",
	},
	{
		"an old log is taken for no log", "internal/engine/fdb/planner/exclude.go",
		"p.db.Recovered && p.db.LogsWhole", "p.db.LogsWhole", byDatabaseSeeds, "unsafe deletion: .* a log",
	},
	{
		"no role is taken for no data", "internal/engine/fdb/planner/exclude.go",
		"return logsAreElsewhere && slices.Contains(p.servers.Proof.Excluded, m.Name) && !p.servers.Proof.Draining",
		"return logsAreElsewhere || p.processes[m.Name] == nil", byDatabaseSeeds, "unsafe deletion: .* shards",
	},
	{
		"new logs are thought to need no fault domains", "internal/engine/fdb/planner/rules.go",
		"max(0, min(copies-1, domains-copies))", "min(copies, domains) - 1", byDatabaseSeeds, "unsafe stop",
	},
	{
		"an exclusion is not taken back", "internal/engine/fdb/planner/exclude.go",
		"number < p.cluster.NextNumber", "number < 0", byDatabaseSeeds, "the exclusion of .* is left behind",
	},
}

// TestPlantedBugsStillApply keeps the list from rotting between runs with -plant.
func TestPlantedBugsStillApply(t *testing.T) {
	for _, b := range bugs {
		b.source(t)
	}
}

func TestPlantedBugsAreFound(t *testing.T) {
	if !*plant {
		t.Skip("it compiles the product once for each bug: run with -plant")
	}
	for _, b := range bugs {
		t.Run(b.name, func(t *testing.T) {
			cmd := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-overlay", b.overlay(t), "-run", b.test, ".",
				"-seeds", "2000", "-failures", "1", "-tail", "0", "-matching", b.failure)
			output, _ := cmd.CombinedOutput() // it is meant to fail
			found := regexp.MustCompile(`seed \d+: (no convergence: )?(` + b.failure + `).*`).Find(output)
			if found == nil {
				t.Fatalf("no run failed with %q:\n%s", b.failure, output)
			}
			t.Logf("%s", found)
		})
	}
}

// source returns the path of the file, and its text with the bug in it.
func (b bug) source(t *testing.T) (path, text string) {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("..", "..", b.file))
	must(t, err)
	original, err := os.ReadFile(path)
	must(t, err)
	if n := strings.Count(string(original), b.right); n != 1 {
		t.Fatalf("%s has %q %d times, not once: update the bug %q", b.file, b.right, n, b.name)
	}
	return path, strings.Replace(string(original), b.right, b.wrong, 1)
}

// overlay has the compiler read a changed copy, so that the tree stays as it is.
func (b bug) overlay(t *testing.T) string {
	t.Helper()
	path, text := b.source(t)
	changed, overlay := filepath.Join(t.TempDir(), "bug.go"), filepath.Join(t.TempDir(), "overlay.json")
	must(t, os.WriteFile(changed, []byte(text), 0o600))
	encoded, err := json.Marshal(map[string]map[string]string{"Replace": {path: changed}})
	must(t, err)
	must(t, os.WriteFile(overlay, encoded, 0o600))
	return overlay
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
