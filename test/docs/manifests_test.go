package docs

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/cli"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/cassandra"
	"theseus.dev/theseus/internal/engine/fdb"
	"theseus.dev/theseus/internal/engine/kubeadm"
	"theseus.dev/theseus/internal/engine/redis"
)

func TestExamplesCanBeCreated(t *testing.T) {
	t.Chdir("../..")
	for _, path := range filesUnder(t, "examples", ".yaml") {
		t.Run(path, func(t *testing.T) { theseus(t, "", "plan", "-f", path, "--from", os.DevNull) })
	}
}

func TestManifestsInTheManualCanBeCreated(t *testing.T) {
	found := false
	for _, p := range readManual(t) {
		for _, b := range p.blocks {
			if b.isManifest() {
				found = true
				t.Run(fmt.Sprintf("%s:%d", p.path, b.line), func(t *testing.T) {
					theseus(t, b.completed(t), "plan", "-f", "-", "--from", os.DevNull)
				})
			}
		}
	}
	if !found {
		t.Error("found no manifest")
	}
}

func TestReadmeShowsTheRealPlan(t *testing.T) {
	for _, b := range readManual(t)[0].blocks {
		command, shown, _ := strings.Cut(b.text, "\n")
		if _, args, ok := strings.Cut(command, "bin/theseus plan "); ok {
			if diff := cmp.Diff(shown, theseus(t, "", strings.Fields("plan "+args)...)); diff != "" {
				t.Errorf("-README.md +real:\n%s", diff)
			}
			return
		}
	}
	t.Error("README.md shows no plan")
}

var (
	manifestStart = regexp.MustCompile(`^(#.*\n)*(apiVersion|spec):`)
	apiVersion    = regexp.MustCompile(`(?m)^apiVersion:`)
)

func (b block) isManifest() bool {
	if slices.Contains(b.fence, "values") {
		return false
	}
	if apiVersion.MatchString(b.text) {
		return strings.Contains(b.text, "apiVersion: "+v1alpha1.GroupVersion.Group)
	}
	return slices.Contains(b.fence, "yaml") || manifestStart.MatchString(b.text)
}

// completed lays a fragment over its example.
func (b block) completed(t *testing.T) string {
	if apiVersion.MatchString(b.text) {
		return b.text
	}
	example := "redis.yaml"
	if len(b.fence) > 1 {
		example = b.fence[1]
	}
	base, err := yaml.YAMLToJSONStrict(read(t, "examples/"+example))
	must(t, err)
	fragment, err := yaml.YAMLToJSONStrict([]byte(b.text))
	must(t, err)
	whole, err := jsonpatch.MergePatch(base, fragment)
	must(t, err)
	return string(whole)
}

// theseus runs a command that must succeed, which a blocked plan does not, and returns what it prints.
func theseus(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	cmd := cli.Command("theseus", []engine.Kind{redis.Engine{}, cassandra.Engine{}, fdb.Engine{}, kubeadm.Engine{}})
	var out strings.Builder
	cmd.SetArgs(args)
	cmd.SetIn(strings.NewReader(stdin))
	cmd.SetOut(&out)
	must(t, cmd.ExecuteContext(t.Context()))
	return out.String()
}
