package fdb_test

import (
	"encoding/json"
	"slices"
	"strings"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/fdb"
	"theseus.dev/theseus/internal/engine/fdb/planner"
	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/test/scenario"
)

// Settled on firstSpec, the members are as below. The logs are the coordinators.
//
//	zone       a    b    c
//	storage    c-0  c-3  c-6
//	log        c-7  c-1  c-4
//	stateless  c-5       c-2
const firstSpec = `{image: "foundationdb/foundationdb:7.3.79", redundancy: double, faultDomain: Zone, storageEngine: ssd, secondsBetweenRecoveries: 60,
  processes: {stateless: {count: 2}}, storage: {size: 1Gi}, updates: {batch: Zone}, disruptions: {replaceAfterSeconds: 900}}`

// world is a spec and a snapshot, which commands change and plan over.
type world struct {
	t       scenario.Failer
	spec    v1alpha1.FoundationDBClusterSpec
	cluster *plan.Cluster
	servers *planner.Servers
}

func newWorld(t scenario.Failer) *world {
	w := &world{t: t, cluster: &plan.Cluster{Name: "c", Time: 10_000, Zones: []string{"a", "b", "c"}}, servers: &planner.Servers{}}
	scenario.Patch(t, &w.spec, firstSpec)
	return w
}

// run carries out one command, and returns what it prints.
func (w *world) run(command string) []string {
	verb, rest, _ := strings.Cut(command, " ")
	switch verb {
	case "settle": // settle runs the plan without printing it
		w.preview()
	case "plan": // plan prints the waves, and leaves the snapshot as they would
		return scenario.Waves(w.preview())
	case "next": // next prints one decision, and changes nothing
		return scenario.Decision(plan.Next(w.cluster, w.model()))
	case "why": // why prints the reason for its first step
		return []string{plan.Next(w.cluster, w.model()).Steps[0].Summary().Reason}
	case "drain": // drain prints why an eviction is not granted
		return []string{plan.Next(w.cluster, w.model()).DrainWait}
	case "coordinators":
		return []string{strings.Join(w.servers.Coordinators, " ")}
	default:
		w.change(verb, rest)
	}
	return nil
}

func (w *world) change(verb, rest string) {
	name, change, _ := strings.Cut(rest, " ")
	switch verb {
	case "spec": // spec, cluster, servers and db take a PATCH; member, server and process take NAME PATCH
		scenario.Patch(w.t, &w.spec, rest)
	case "cluster":
		scenario.Patch(w.t, w.cluster, rest)
	case "servers":
		scenario.Patch(w.t, w.servers, rest)
	case "db":
		scenario.Patch(w.t, &w.servers.Database, rest)
	case "member":
		scenario.Patch(w.t, scenario.Member(w.t, w.cluster, name), change)
	case "server":
		scenario.Patch(w.t, w.servers.Answered[name], change)
	case "process":
		scenario.Patch(w.t, &w.servers.Database.Processes[slices.IndexFunc(w.servers.Database.Processes, processOf(name))], change)
	case "kill": // kill NAME silences a member. The database drops its process, and has yet to miss its data
		w.dropProcess(name)
		delete(w.servers.Answered, name)
		scenario.Patch(w.t, w.servers, "silent: {"+name+": timeout}")
	case "haunt": // haunt NAME has a process report that is no member's
		w.servers.Database.Processes = append(w.servers.Database.Processes, wire.Process{Member: name, Excluded: true})
	case "wipe": // wipe NAME brings a member back on an empty volume
		w.dropProcess(name)
		w.servers.Answered[name] = &wire.State{Release: w.servers.Answered[name].Release}
	case "updated": // updated NAME gives a member's pod the wanted inputs
		m := scenario.Member(w.t, w.cluster, name)
		target := fdb.Engine{}.Template(&v1alpha1.FoundationDBCluster{Spec: w.spec}, m.Group).Target()
		m.Template, m.Pod.Image, m.Pod.Revision, m.Pod.Settings = target.Template, target.Image, target.Revision, target.Settings
	default:
		w.t.Fatalf("unknown command %q", verb)
	}
}

func processOf(member string) func(wire.Process) bool {
	return func(p wire.Process) bool { return p.Member == member }
}

func (w *world) dropProcess(member string) {
	w.servers.Database.Processes = slices.DeleteFunc(w.servers.Database.Processes, processOf(member))
	if slices.Contains(w.servers.Coordinators, member) {
		w.servers.Unreachable = append(w.servers.Unreachable, member)
	}
}

func (w *world) model() engine.Model {
	encoded, err := json.Marshal(w.servers)
	scenario.Check(w.t, err)
	model, err := fdb.Engine{}.Model(&v1alpha1.FoundationDBCluster{Spec: w.spec}, encoded)
	scenario.Check(w.t, err)
	return model
}

func (w *world) preview() plan.Forecast {
	model := w.model()
	forecast := plan.Preview(w.cluster, model)
	encoded, err := model.Servers()
	scenario.Check(w.t, err)
	w.servers, err = engine.DecodeServers[planner.Servers](encoded)
	scenario.Check(w.t, err)
	for _, m := range plan.Filter(w.cluster.Members, func(m *plan.Member) bool { return m.Claim != nil && m.In(plan.Running) }) {
		m.Claim.Bound = true
	}
	return forecast
}
