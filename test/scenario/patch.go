package scenario

import (
	"encoding/json"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"sigs.k8s.io/yaml"

	"theseus.dev/theseus/internal/plan"
)

// Failer is a test, or one run of a property.
type Failer interface {
	Fatalf(format string, args ...any)
}

// Check ends the test on an error.
func Check(t Failer, err error) {
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Patch applies a JSON merge patch, written in YAML.
func Patch[T any](t Failer, target *T, change string) {
	changeJSON, err := yaml.YAMLToJSON([]byte(change))
	Check(t, err)
	before, err := json.Marshal(target)
	Check(t, err)
	after, err := jsonpatch.MergePatch(before, changeJSON)
	Check(t, err)
	var patched T
	Check(t, yaml.UnmarshalStrict(after, &patched))
	*target = patched
}

// Member finds one by name.
func Member(t Failer, c *plan.Cluster, name string) *plan.Member {
	i := slices.IndexFunc(c.Members, func(m *plan.Member) bool { return m.Name == name })
	if i < 0 {
		t.Fatalf("no member %s", name)
	}
	return c.Members[i]
}
