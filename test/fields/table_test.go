package fields

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"theseus.dev/theseus/test/scenario"
)

// tree is a spec, or a merge patch for one.
type tree = map[string]any

// row is the case of one field of one kind.
type row struct {
	// field is its path below spec. Through a list, that leads to the last item.
	kind, field string
	specs       specs
	// A and B are its two values, and With patches the kind's base spec for both.
	A, B any
	With tree
	// Large takes the kind's large spec first.
	Large bool

	// Refused gives, for the moves set, change and unset, the fix that the refusal must name. All others are accepted.
	Refused map[string]string
	// Needed is the fix for a field that no spec may lack, and Forbidden for one that no spec of the kind may have.
	Needed, Forbidden string
	// Blames is the field that those refusals name, if it is another.
	Blames string
	// Status is the resource's when the move is made.
	Status tree

	// Effect is one of effects, by default state. It is key for a name that only tells the items of a list apart.
	Effect string
	// Then is the change that the field steers. By default it is the kind's.
	Then tree
	// Event is backup, outage or eviction.
	Event string
	// Wait is how long it takes for what Ready does not wait for, such as the end of an old password.
	Wait metav1.Duration
	// Stays says why unsetting the field is meant to change nothing.
	Stays string
	// By names what shows the effect elsewhere: a file and a function in it, or a scenario file.
	By string
}

// group has rows for each of its kinds. They are merge patches over Each.
type group struct {
	Kinds  []string
	Each   json.RawMessage
	Fields map[string]json.RawMessage
}

// specs are those that a kind's rows begin with. Large and Change patch Base.
type specs struct{ Base, Large, Change tree }

func TestMain(m *testing.M) {
	debug.SetGCPercent(800) // a run keeps little and allocates much
	m.Run()
}

func load(t *testing.T, file string, into any) {
	text, err := os.ReadFile(file)
	scenario.Check(t, err)
	scenario.Check(t, yaml.UnmarshalStrict(text, into))
}

func table(t *testing.T) (rows []row) {
	var kinds map[string]specs
	load(t, "testdata/kinds.yaml", &kinds)
	files, err := filepath.Glob("testdata/cases/*.yaml")
	scenario.Check(t, err)
	for _, file := range files {
		var groups []group
		load(t, file, &groups)
		for _, g := range groups {
			rows = append(rows, g.rows(t, kinds)...)
		}
	}
	return rows
}

func (g group) rows(t *testing.T, kinds map[string]specs) (rows []row) {
	for _, kind := range g.Kinds {
		for _, field := range slices.Sorted(maps.Keys(g.Fields)) {
			r := row{kind: kind, field: field, specs: kinds[kind], Effect: "state"}
			if isRequired(t, kind, field) {
				r.Needed = "Required value"
			}
			merged := tree{}
			scenario.Patch(t, &merged, cmp.Or(string(g.Each), "{}"))
			scenario.Patch(t, &merged, string(g.Fields[field]))
			scenario.Check(t, yaml.UnmarshalStrict([]byte(encode(merged)), &r))
			if r.By != "" {
				r.Effect = "test"
			}
			rows = append(rows, r)
		}
	}
	return rows
}

func (r row) name() string { return r.kind + "/" + r.field }

// spec gives the field a value or, with nil, none.
func (r row) spec(t *testing.T, value any, patches ...tree) tree {
	spec, first := tree{}, []tree{r.specs.Base, nil, r.With}
	if r.Large {
		first[1] = r.specs.Large
	}
	for _, patch := range append(first, patches...) {
		if patch != nil {
			scenario.Patch(t, &spec, encode(patch))
		}
	}
	put(spec, strings.Split(r.field, "."), value)
	return spec
}

func put(in tree, path []string, value any) {
	name := path[0]
	switch list, isList := in[name].([]any); {
	case len(path) == 1 && value == nil:
		delete(in, name)
	case len(path) == 1:
		in[name] = value
	case isList:
		put(list[len(list)-1].(tree), path[1:], value)
	case in[name] != nil:
		put(in[name].(tree), path[1:], value)
	case value != nil:
		in[name] = tree{}
		put(in, path, value)
	}
}

// move is one edit of a field.
type move struct {
	name     string
	from, to any
}

// moves leaves out those that begin at a spec which cannot exist.
func (r row) moves() []move {
	all := []move{{"set", nil, r.A}, {"change", r.A, r.B}, {"unset", r.B, nil}}
	switch {
	case r.Forbidden != "":
		return all[:1]
	case r.Needed != "":
		return all[1:]
	default:
		return all
	}
}

// fix is empty for a move that is accepted.
func (r row) fix(m move) string {
	if m.to == nil && r.Needed != "" {
		return r.Needed
	}
	return r.Forbidden + r.Refused[m.name]
}

func encode(value any) string {
	text, _ := json.Marshal(value) // plain data always encodes
	return string(text)
}
