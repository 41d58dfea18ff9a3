package main

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/api/v1alpha1/crds"
)

const apiPreface = `# API reference

Every field of ` + "`theseus.dev/v1alpha1`" + `, as the CRDs have it. A group of fields that is used in several places is given once,
and a type of Kubernetes, such as ` + "`core/v1.Affinity`" + `, is only named. Under a table are the messages with which the API server
refuses a change or a combination of its fields. ` + "`theseus plan`" + ` also finds what a schema cannot.
`

type schema = apiextensionsv1.JSONSchemaProps

// group is the section for one struct of the API.
type group struct {
	name     string
	embedded []string
	rows     []row
	refusals []string
}

// groups are in the order of their first use.
type groups []*group

// apiPage takes the facts from the CRDs. The Go types only say which fields are one group, and which are Kubernetes's.
func apiPage() (string, error) {
	definitions, err := crds.All()
	if err != nil {
		return "", err
	}
	scheme := runtime.NewScheme()
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		return "", err
	}
	types := scheme.KnownTypes(v1alpha1.GroupVersion)
	page := apiPreface + tableHead("`spec`", "`status`", "Kind")
	for _, crd := range definitions {
		kind := crd.Spec.Names.Kind
		page += tableRow(link(kind+"Spec"), link(kind+"Status"), prose(rootOf(crd).Description))
	}
	var all groups
	// The specs come first, since they are what a user writes.
	for _, part := range []string{"Spec", "Status"} {
		for _, crd := range definitions {
			field, _ := types[crd.Spec.Names.Kind].FieldByName(part)
			all.add(field.Type, rootOf(crd).Properties[strings.ToLower(part)], crd.Spec.Names.Kind)
		}
	}
	return page + all.String(), nil
}

func rootOf(crd *apiextensionsv1.CustomResourceDefinition) *schema {
	return crd.Spec.Versions[0].Schema.OpenAPIV3Schema
}

// add records one use of a struct in a kind, with all below it.
func (all *groups) add(t reflect.Type, s schema, kind string) {
	g := all.named(t.Name())
	for _, rule := range s.XValidations {
		g.refusals = appendNew(g.refusals, refusal(rule))
	}
	for field := range t.Fields() {
		if field.Anonymous {
			g.embedded = appendNew(g.embedded, link(field.Type.Name()))
			// The rules stay with the outer struct, since they may differ from one to the next.
			all.add(field.Type, schema{Properties: s.Properties, Required: s.Required}, kind)
			continue
		}
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		g.put(describe(name, field.Type, s), kind)
		if inner, rest := element(field.Type, g.takeRules(name, field.Type, s.Properties[name])); isOurStruct(inner) {
			all.add(inner, rest, kind)
		}
	}
}

// takeRules notes what is refused of a field here, and not wherever its type is used. It returns the schema without that.
func (g *group) takeRules(name string, t reflect.Type, s schema) schema {
	// A map declares no keys but those that it refuses: see hack/crds.
	if t.Kind() == reflect.Map && len(s.Properties) > 0 {
		g.refusals = appendNew(g.refusals, code(name)+": Theseus manages "+codes(slices.Sorted(maps.Keys(s.Properties))))
	}
	var rest apiextensionsv1.ValidationRules
	for _, rule := range s.XValidations {
		if rule.FieldPath == "" && strings.Contains(rule.Rule, "oldSelf") {
			rule.FieldPath = name
			g.refusals = appendNew(g.refusals, refusal(rule))
		} else {
			rest = append(rest, rule)
		}
	}
	s.XValidations = rest
	return s
}

func (all *groups) named(name string) *group {
	if i := slices.IndexFunc(*all, func(g *group) bool { return g.name == name }); i >= 0 {
		return (*all)[i]
	}
	*all = append(*all, &group{name: name})
	return (*all)[len(*all)-1]
}

// put gives a field a second row where a kind has another schema for it.
func (g *group) put(f field, kind string) {
	at := len(g.rows)
	for i, r := range g.rows {
		if r.field == f {
			g.rows[i].kinds = appendNew(r.kinds, kind)
			return
		} else if r.name == f.name {
			at = i + 1
		}
	}
	g.rows = slices.Insert(g.rows, at, row{f, []string{kind}})
}

type row struct {
	field
	kinds []string
}

func (all groups) String() string {
	var text strings.Builder
	for _, g := range all {
		fmt.Fprintf(&text, "\n## %s\n", g.name)
		if len(g.embedded) > 0 {
			fmt.Fprintf(&text, "\nIncludes the fields of %s.\n", strings.Join(g.embedded, ", "))
		}
		text.WriteString(g.table())
		if len(g.refusals) > 0 {
			fmt.Fprintf(&text, "\n- %s\n", strings.Join(g.refusals, "\n- "))
		}
	}
	return text.String()
}

func (g *group) table() string {
	if len(g.rows) == 0 {
		return ""
	}
	text := tableHead("Field", "Type", "Default", "Meaning")
	for _, r := range g.rows {
		name := code(r.name)
		if slices.ContainsFunc(g.rows, func(other row) bool { return other.name == r.name && other.field != r.field }) {
			name += " in " + strings.Join(r.kinds, ", ")
		}
		text += tableRow(name, r.values, r.preset, r.meaning)
	}
	return text
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
