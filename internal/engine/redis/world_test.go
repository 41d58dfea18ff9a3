package redis_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"sigs.k8s.io/yaml"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/redis"
	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/plan"
)

const firstSpec = `{"image": "valkey/valkey:9.0.3", "shards": 3, "replicasPerShard": 1, "storage": {"size": "1Gi"}, "updates": {"batch": "Zone"}, "disruptions": {"replaceAfterSeconds": 900}}`

type failer interface {
	Fatalf(format string, args ...any)
}

// world is a spec and a snapshot, which commands change and plan over.
type world struct {
	t       failer
	spec    v1alpha1.RedisClusterSpec
	cluster *plan.Cluster
	servers *planner.Servers
}

func newWorld(t failer) *world {
	w := &world{t: t, cluster: &plan.Cluster{Name: "c", Zones: []string{"a", "b", "c"}}, servers: &planner.Servers{}}
	patch(w, &w.spec, firstSpec)
	return w
}

// run carries out one command, and returns what it prints.
func (w *world) run(command string) []string {
	verb, rest, _ := strings.Cut(command, " ")
	name, change, _ := strings.Cut(rest, " ")
	switch verb {
	case "spec": // spec PATCH changes the spec
		patch(w, &w.spec, rest)
	case "cluster": // cluster PATCH, servers PATCH, member NAME PATCH and server NAME PATCH change the snapshot
		patch(w, w.cluster, rest)
	case "member":
		patch(w, w.member(name), change)
	case "servers":
		patch(w, w.servers, rest)
	case "server":
		patch(w, w.servers.Answered[name], w.withIDs(change))
	case "silence": // silence NAME makes a server stop answering, while its peers remember it
		w.silence(name)
	case "absent": // absent NAME PATCH changes what the peers remember
		patch(w, &w.servers.Absent[slices.IndexFunc(w.servers.Absent, func(n planner.Node) bool { return n.Member == name })], change)
	case "trial": // trial SOFTWARE is the scratch pod's report on the wanted image
		report, err := yaml.YAMLToJSON([]byte(rest))
		w.check(err)
		w.cluster.Trial = &plan.Trial{Template: w.model().Spec(w.cluster).Groups[0].Template, Report: string(report)}
	case "settle": // settle runs the plan without printing it
		w.preview()
	case "plan": // plan prints the waves, and leaves the snapshot as they would
		return waves(w.preview())
	case "next": // next prints one decision, and changes nothing
		return decision(plan.Next(w.cluster, w.model()))
	case "show": // show prints the shards: a star marks a primary, followed by its slots
		return w.shards()
	default:
		w.t.Fatalf("unknown command %q", verb)
	}
	return nil
}

// patch applies a JSON merge patch, written in YAML.
func patch[T any](w *world, target *T, change string) {
	changeJSON, err := yaml.YAMLToJSON([]byte(change))
	w.check(err)
	before, err := json.Marshal(target)
	w.check(err)
	after, err := jsonpatch.MergePatch(before, changeJSON)
	w.check(err)
	var patched T
	w.check(yaml.UnmarshalStrict(after, &patched))
	*target = patched
}

func (w *world) check(err error) {
	if err != nil {
		w.t.Fatalf("%v", err)
	}
}

// withIDs puts a server's ID in place of <its member's name>.
func (w *world) withIDs(text string) string {
	for name, s := range w.servers.Answered {
		text = strings.ReplaceAll(text, "<"+name+">", fmt.Sprintf("%q", s.ID))
	}
	return text
}

func (w *world) member(name string) *plan.Member {
	i := slices.IndexFunc(w.cluster.Members, func(m *plan.Member) bool { return m.Name == name })
	if i < 0 {
		w.t.Fatalf("no member %s", name)
	}
	return w.cluster.Members[i]
}

func (w *world) silence(name string) {
	s := w.servers.Answered[name]
	delete(w.servers.Answered, name)
	w.servers.Absent = append(w.servers.Absent, planner.Node{ID: s.ID, Member: name, Follows: s.Follows, Slots: s.Slots})
	patch(w, w.servers, fmt.Sprintf("silent: {%s: timeout}", name))
}

func (w *world) model() engine.Model {
	encoded, err := json.Marshal(w.servers)
	w.check(err)
	model, err := redis.Engine{}.Model(&v1alpha1.RedisCluster{Spec: w.spec}, encoded)
	w.check(err)
	return model
}

func (w *world) preview() plan.Forecast {
	model := w.model()
	forecast := plan.Preview(w.cluster, model)
	encoded, err := model.Servers()
	w.check(err)
	w.servers = &planner.Servers{}
	w.check(json.Unmarshal(encoded, w.servers))
	w.cluster.Formed = w.cluster.Formed || model.Report(w.cluster, &v1alpha1.RedisCluster{}) == ""
	for _, m := range w.cluster.Members {
		if m.Claim != nil {
			m.Claim.Bound = true
		}
	}
	return forecast
}

func waves(f plan.Forecast) (lines []string) {
	for i, wave := range f.Waves {
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, steps(wave.Steps)))
	}
	for _, end := range [][2]string{{"blocked", f.Blocked}, {"held", f.Held}, {"waiting", f.Waiting}} {
		if end[1] != "" {
			lines = append(lines, end[0]+": "+end[1])
		}
	}
	if len(lines) == 0 {
		lines = []string{"nothing to do"}
	}
	for _, note := range f.Notes {
		lines = append(lines, "note: "+note)
	}
	return lines
}

func decision(v plan.Verdict) (lines []string) {
	for _, list := range [][]plan.Step{v.Steps, v.Upkeep} {
		var summaries []plan.Summary
		for _, step := range list {
			summaries = append(summaries, step.Summary())
		}
		if len(list) > 0 {
			lines = append(lines, steps(summaries))
		}
	}
	if v.Wait != nil {
		kinds := []string{plan.Progress: "waits", plan.Trouble: "trouble", plan.Held: "held", plan.Blocked: "blocked"}
		lines = append(lines, fmt.Sprintf("%s (%s): %s", kinds[v.Wait.Kind], v.Wait.Reason, v.Wait.Message))
	}
	if v.Idle() {
		return []string{"nothing to do"}
	}
	return lines
}

// steps writes each as action member@zone, with <peer and its slots if it has them.
func steps(summaries []plan.Summary) string {
	var parts []string
	for _, s := range summaries {
		part := strings.TrimSpace(s.Action + " " + s.Member)
		if s.Zone != "" {
			part += "@" + s.Zone
		}
		if s.Peer != "" {
			part += "<" + s.Peer
		}
		if s.Slots > 0 {
			part += fmt.Sprintf(" (%d)", s.Slots)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

func (w *world) shards() (lines []string) {
	last := ""
	for _, row := range w.model().Table(w.cluster).Rows {
		if row[0] != last {
			lines, last = append(lines, "shard "+row[0]+":"), row[0]
		}
		lines[len(lines)-1] += " " + row[1] + "@" + row[3]
		if row[2] == "primary" {
			lines[len(lines)-1] += "*" + row[5]
		}
	}
	return lines
}
