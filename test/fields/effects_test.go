package fields

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/test/scenario"
)

// effects are the ways to show that a field has one. Each returns what comes of A, and of B.
var effects = map[string]func(*testing.T, row) (a, b picture){
	"state": byState, "creation": byCreation, "course": byCourse, "plan": byPlan,
}

func TestEveryFieldHasAnEffect(t *testing.T) {
	for _, r := range table(t) {
		if r.Forbidden != "" {
			continue
		}
		t.Run(r.name(), func(t *testing.T) {
			defer failOnPanic(t)
			switch r.Effect {
			case "test":
				checkReference(t, r)
			case "key":
				if a, b := byState(t, r); a.diff(b) != "" {
					t.Errorf("another name changes the cluster:\n%s", a.diff(b))
				}
			default:
				if a, b := effects[r.Effect](t, r); a.diff(b) == "" {
					t.Errorf("%s and %s give the same %s", encode(r.A), encode(r.B), r.Effect)
				}
			}
		})
	}
}

// failOnPanic lets the other rows have their turn.
func failOnPanic(t *testing.T) {
	if cause := recover(); cause != nil {
		t.Errorf("panic: %v\n%s", cause, debug.Stack())
	}
}

// The operator never reads deletionProtection, so a difference here would be noise that passes for an effect everywhere.
func TestAFieldWithoutEffectShowsNone(t *testing.T) {
	for _, r := range table(t) {
		if r.field != "deletionProtection" {
			continue
		}
		for name, show := range effects {
			t.Run(r.kind+"/"+name, func(t *testing.T) {
				r.With, r.Large, r.Event = nil, name == "course", ""
				if name == "state" {
					r.With, r.Event = tree{"backup": tree{"url": "s3://bucket"}}, "backup"
				}
				if r.kind == "KubernetesCluster" && name == "state" {
					put(r.With, []string{"backup", "encryptionSecretName"}, "a")
				}
				if a, b := show(t, r); len(a) == 0 || a.diff(b) != "" {
					t.Errorf("%d lines, which differ in:\n%s", len(a), a.diff(b))
				}
			})
		}
	}
}

// freshEnds spares the runs that rows share.
var freshEnds = map[string]picture{}

func (r row) key(spec tree) string { return encode([]any{r.kind, r.Event, r.Wait, spec}) }

func (r row) freshEnd(t *testing.T, spec tree) picture {
	key := r.key(spec)
	if freshEnds[key] == nil {
		freshEnds[key] = r.create(t, spec).end()
	}
	return freshEnds[key]
}

// byState takes one cluster through the moves, and requires that each ends as a fresh cluster does.
func byState(t *testing.T, r row) (a, b picture) {
	var w world
	for _, m := range r.moves() {
		if r.fix(m) != "" {
			w = world{}
			continue
		}
		if from := r.spec(t, m.from); w.trial == nil {
			w = r.create(t, from)
			freshEnds[r.key(from)] = w.end()
		}
		like := m.to
		if m.to == nil && r.Stays != "" {
			like = m.from
		}
		if diff := r.freshEnd(t, r.spec(t, like)).diff(w.apply(r.spec(t, m.to)).end()); diff != "" {
			t.Errorf("%s ends (+) unlike a fresh cluster (-) with %s:\n%s", m.name, encode(like), diff)
		}
	}
	return r.freshEnd(t, r.spec(t, r.A)), r.freshEnd(t, r.spec(t, r.B))
}

// byCreation is for a field that says how a cluster begins. That need not settle, since no old cluster or bucket is simulated.
func byCreation(t *testing.T, r row) (a, b picture) {
	begin := func(value any) picture {
		w := r.create(t, r.spec(t, value))
		w.Run(90 * time.Second)
		w.check()
		return w.picture(w.Workers(0))
	}
	return begin(r.A), begin(r.B)
}

func (r row) then() tree {
	if r.Then != nil {
		return r.Then
	}
	return r.specs.Change
}

// byCourse is for a field that steers a change. A may hold that up, and B must then finish it and leave no trace.
func byCourse(t *testing.T, r row) (a, b picture) {
	start, wanted := r.spec(t, r.B), r.spec(t, r.B, r.then())
	w := r.create(t, start).settle()
	a, b = w.course(r.spec(t, r.A, r.then())), r.create(t, start).settle().course(wanted)
	end := w.apply(wanted).end()
	if r.Event != "" {
		return a, b // members that have moved stay where they are
	}
	if diff := r.freshEnd(t, wanted).diff(end); diff != "" {
		t.Errorf("A and then B ends (+) unlike a fresh B (-):\n%s", diff)
	}
	return a, b
}

// byPlan is for a field that only a forecast reads, or whose consent the simulation's judges would have to be told of.
func byPlan(t *testing.T, r row) (a, b picture) {
	forecast := func(value any) picture {
		resource, err := read(r.kind, r.spec(t, value))
		scenario.Check(t, err)
		old, wanted := r.cluster(t, r.spec(t, nil)), r.cluster(t, r.spec(t, value, r.then()))
		if machines, is := resource.Engine.(engine.Machines); is {
			f, err := machines.PreviewOffline(old, wanted)
			scenario.Check(t, err)
			return picture{encode(f.Waves)}
		}
		f, err := engine.PreviewOffline(resource.Engine.(engine.Engine), old, wanted)
		scenario.Check(t, err)
		return picture{encode(f.Waves)}
	}
	return forecast(r.A), forecast(r.B)
}

// checkReference fails once the test that shows the effect is gone, or its file no longer speaks of the field.
func checkReference(t *testing.T, r row) {
	file, test, named := strings.Cut(r.By, " ")
	text, err := os.ReadFile(filepath.Join("../..", file))
	scenario.Check(t, err)
	if named && !strings.Contains(string(text), " "+test+"(") {
		t.Errorf("%s has no %s", file, test)
	}
	word := r.field[strings.LastIndex(r.field, ".")+1:]
	if !strings.Contains(strings.ToLower(string(text)), strings.ToLower(word)) {
		t.Errorf("%s does not mention %s", file, word)
	}
}
