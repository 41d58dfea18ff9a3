package engine_test

import (
	"encoding/json"
	"testing"

	"theseus.dev/theseus/internal/engine"
)

func template(t *testing.T, document string) engine.Template {
	t.Helper()
	var template engine.Template
	if err := json.Unmarshal([]byte(document), &template); err != nil {
		t.Fatal(err)
	}
	return template
}

// Running pods carry these names. If one changes, upgrading Theseus restarts every database.
func TestNamesAreTheSameInEveryRelease(t *testing.T) {
	stored := template(t, `{
		"image": "valkey/valkey:9.1.0",
		"resources": {"limits": {"memory": "512Mi"}},
		"podTemplate": {"spec": {"nodeSelector": {"disk": "nvme"}, "containers": [{"name": "exporter", "image": "exporter:1"}]}},
		"storage": {"size": "1Gi"},
		"settings": {"maxmemory-policy": "noeviction"}
	}`)
	if got, want := [2]string{stored.Revision(), stored.Name()}, [2]string{"630e4008c6c5", "52e39645ae8c"}; got != want {
		t.Errorf("revision and name are %q, want %q", got, want)
	}
	if again := template(t, stored.JSON()); again.Name() != stored.Name() {
		t.Errorf("storing the template changed it: %s", again.JSON())
	}
}

func TestOnlyWhatNeedsANewPodChangesTheRevision(t *testing.T) {
	base := template(t, `{"image": "a", "resources": {"limits": {"memory": "1Gi"}}}`)
	for document, same := range map[string]bool{
		`{"image": "a", "resources": {"limits": {"memory": "1024Mi"}, "requests": {}}, "podTemplate": {}}`:                       true,
		`{"image": "a", "resources": {"limits": {"memory": "1Gi"}}, "settings": {"hz": "5"}}`:                                    true,
		`{"image": "a", "resources": {"limits": {"memory": "1Gi"}}, "podTemplate": {"spec": {"affinity": {"podAffinity": {}}}}}`: true,
		`{"image": "b", "resources": {"limits": {"memory": "1Gi"}}}`:                                                             false,
		`{"image": "a", "resources": {"requests": {"memory": "1Gi"}}}`:                                                           false,
		`{"image": "a", "resources": {"limits": {"memory": "1Gi"}}, "podTemplate": {"spec": {"tolerations": [{}]}}}`:             false,
	} {
		if got := template(t, document).Revision() == base.Revision(); got != same {
			t.Errorf("%s: same revision is %v, want %v", document, got, same)
		}
	}
}

func TestAnEmptySelectorCounts(t *testing.T) {
	without := template(t, `{"podTemplate": {"spec": {"topologySpreadConstraints": [{"maxSkew": 1}]}}}`)
	with := template(t, `{"podTemplate": {"spec": {"topologySpreadConstraints": [{"maxSkew": 1, "labelSelector": {}}]}}}`)
	if with.Revision() == without.Revision() {
		t.Error("selecting every pod has the revision of selecting none")
	}
}
