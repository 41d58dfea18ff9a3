package fields

import (
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"theseus.dev/theseus/api/v1alpha1/crds"
	"theseus.dev/theseus/test/scenario"
)

// whole names the fields that count as one: Kubernetes' own types, and maps whose schema lists only the keys that it refuses.
var whole = []string{"podTemplate", "resources", "clients", "scrapers", "config"}

// declaration is what the schema says of a field.
type declaration struct {
	required bool
	// implied is true for an object that is set and unset by way of its own fields.
	implied bool
}

// declarations holds every field, by the name of its row.
var declarations = sync.OnceValues(func() (map[string]declaration, error) {
	definitions, err := crds.All()
	all := map[string]declaration{}
	for _, crd := range definitions {
		declare(all, crd.Spec.Names.Kind+"/", crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"])
	}
	return all, err
})

func declare(all map[string]declaration, prefix string, parent apiextensionsv1.JSONSchemaProps) {
	for name, schema := range parent.Properties {
		if schema.Items != nil {
			schema = *schema.Items.Schema
		}
		d := declaration{required: slices.Contains(parent.Required, name)}
		if len(schema.Properties) > 0 && !slices.Contains(whole, name) {
			d.implied = d.required || len(schema.Required) == 0
			declare(all, prefix+name+".", schema)
		}
		all[prefix+name] = d
	}
}

func isRequired(t *testing.T, kind, field string) bool {
	all, err := declarations()
	scenario.Check(t, err)
	return all[path.Join(kind, field)].required
}

func TestEveryFieldHasACase(t *testing.T) {
	all, err := declarations()
	scenario.Check(t, err)
	covered, tally := map[string]bool{}, map[string]int{}
	for _, r := range table(t) {
		if _, exists := all[r.name()]; !exists || r.A == nil || r.Forbidden == "" && (r.B == nil || encode(r.A) == encode(r.B)) {
			t.Errorf("%s is no field, or its case lacks two values", r.name())
		}
		if r.Forbidden != "" {
			r.Effect = "forbidden"
		}
		if !covered[r.name()] {
			tally[r.Effect]++
		}
		covered[r.name()] = true
	}
	for name, d := range all {
		if !covered[name] && !d.implied {
			t.Errorf("%s has no case: add one to testdata/cases", strings.Replace(name, "/", ": spec.", 1))
		}
	}
	t.Logf("%d fields, by effect: %v", len(covered), tally)
}
