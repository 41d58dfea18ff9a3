package redis_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/redis"
	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/test/scenario"
)

const firstSpec = `{"image": "valkey/valkey:9.0.3", "shards": 3, "replicasPerShard": 1, "storage": {"size": "1Gi"}, "updates": {"batch": "Zone"}, "disruptions": {"replaceAfterSeconds": 900}}`

// world is a spec and a snapshot, which commands change and plan over.
type world struct {
	t       scenario.Failer
	spec    v1alpha1.RedisClusterSpec
	cluster *plan.Cluster
	servers *planner.Servers
}

func newWorld(t scenario.Failer) *world {
	w := &world{t: t, cluster: &plan.Cluster{Name: "c", Zones: []string{"a", "b", "c"}}, servers: &planner.Servers{}}
	scenario.Patch(w.t, &w.spec, firstSpec)
	return w
}

// run carries out one command, and returns what it prints.
func (w *world) run(command string) []string {
	verb, rest, _ := strings.Cut(command, " ")
	name, change, _ := strings.Cut(rest, " ")
	switch verb {
	case "spec": // spec PATCH changes the spec
		scenario.Patch(w.t, &w.spec, rest)
	case "cluster": // cluster PATCH, servers PATCH, member NAME PATCH and server NAME PATCH change the snapshot
		scenario.Patch(w.t, w.cluster, rest)
	case "member":
		scenario.Patch(w.t, w.member(name), change)
	case "servers":
		scenario.Patch(w.t, w.servers, rest)
	case "server":
		scenario.Patch(w.t, w.servers.Answered[name], w.withIDs(change))
	case "silence": // silence NAME makes a server stop answering, while its peers remember it
		w.silence(name)
	case "absent": // absent NAME PATCH changes what the peers remember
		scenario.Patch(w.t, &w.servers.Absent[slices.IndexFunc(w.servers.Absent, func(n planner.Node) bool { return n.Member == name })], change)
	case "trial": // trial SOFTWARE is the scratch pod's report on the wanted image
		report, err := yaml.YAMLToJSON([]byte(rest))
		w.check(err)
		w.cluster.Trial = &plan.Trial{Template: w.model().Spec(w.cluster).Groups[0].Template, Report: string(report)}
	case "settle": // settle runs the plan without printing it
		w.preview()
	case "plan": // plan prints the waves, and leaves the snapshot as they would
		return scenario.Waves(w.preview())
	case "next": // next prints one decision, and changes nothing
		return scenario.Decision(plan.Next(w.cluster, w.model()))
	case "show": // show prints the shards: a star marks a primary, followed by its slots
		return w.shards()
	default:
		w.t.Fatalf("unknown command %q", verb)
	}
	return nil
}

func (w *world) check(err error) { scenario.Check(w.t, err) }

// withIDs puts a server's ID in place of <its member's name>.
func (w *world) withIDs(text string) string {
	for name, s := range w.servers.Answered {
		text = strings.ReplaceAll(text, "<"+name+">", fmt.Sprintf("%q", s.ID))
	}
	return text
}

func (w *world) member(name string) *plan.Member { return scenario.Member(w.t, w.cluster, name) }

func (w *world) silence(name string) {
	s := w.servers.Answered[name]
	delete(w.servers.Answered, name)
	w.servers.Absent = append(w.servers.Absent, planner.Node{ID: s.ID, Member: name, Follows: s.Follows, Slots: s.Slots})
	scenario.Patch(w.t, w.servers, fmt.Sprintf("silent: {%s: timeout}", name))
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
