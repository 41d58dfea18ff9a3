package cassandra_test

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/cassandra"
	"theseus.dev/theseus/internal/engine/cassandra/planner"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/test/scenario"
)

const firstSpec = `{image: "cassandra:5.0.9", storage: {size: 1Gi}, updates: {batch: Zone}, disruptions: {replaceAfterSeconds: 900}}`

// world is a spec and a snapshot, which commands change and plan over.
type world struct {
	t       scenario.Failer
	spec    v1alpha1.CassandraClusterSpec
	cluster *plan.Cluster
	servers *planner.Servers
}

func newWorld(t scenario.Failer) *world {
	w := &world{t: t, cluster: &plan.Cluster{Name: "c"}, servers: &planner.Servers{}}
	scenario.Patch(t, &w.spec, firstSpec)
	w.racks("dc1:1,1,1")
	return w
}

// run carries out one command, and returns what it prints.
func (w *world) run(command string) []string {
	verb, rest, _ := strings.Cut(command, " ")
	name, change, _ := strings.Cut(rest, " ")
	switch verb {
	case "spec": // spec PATCH changes the spec
		scenario.Patch(w.t, &w.spec, rest)
	case "racks": // racks dc1:2,1 dc2:1 gives the nodes of racks r1, r2 and so on, in zones a, b and so on
		w.racks(rest)
	case "cluster": // cluster PATCH and servers PATCH change the snapshot, as do member, server and node NAME PATCH
		scenario.Patch(w.t, w.cluster, rest)
	case "servers":
		scenario.Patch(w.t, w.servers, rest)
	case "member":
		scenario.Patch(w.t, scenario.Member(w.t, w.cluster, name), change)
	case "server":
		scenario.Patch(w.t, w.servers.Answered[name], change)
	case "node":
		scenario.Patch(w.t, w.node(name), change)
	case "keyspace": // keyspace PLACEMENT adds one to those that a server has shown
		placement := wire.Placement{}
		scenario.Patch(w.t, &placement, rest)
		w.servers.Layout.Placements = append(w.servers.Layout.Placements, placement)
	case "kill": // kill NAME makes a server stop answering, and its peers see it dead
		w.node(name).Live = false
		delete(w.servers.Answered, name)
		scenario.Patch(w.t, w.servers, "silent: {"+name+": timeout}")
	case "wipe": // wipe NAME brings a member back on an empty volume
		w.node(name).Live = false
		w.servers.Answered[name] = &planner.Server{State: wire.State{Release: w.servers.Answered[name].Release, Mode: wire.Waiting}}
	case "settle": // settle runs the plan without printing it
		w.preview()
	case "plan": // plan prints the waves, and leaves the snapshot as they would
		return scenario.Waves(w.preview())
	case "next": // next prints one decision, and changes nothing
		return scenario.Decision(plan.Next(w.cluster, w.model()))
	case "why": // why prints the first step of that decision in full
		encoded, err := json.Marshal(plan.Next(w.cluster, w.model()).Steps[0].Summary().Reason)
		scenario.Check(w.t, err)
		return []string{string(encoded)}
	case "seeds": // seeds NAME prints a member's
		return []string{strings.Join(w.servers.Answered[name].Seeds, " ")}
	default:
		w.t.Fatalf("unknown command %q", verb)
	}
	return nil
}

func (w *world) racks(layout string) {
	w.spec.Datacenters = nil
	for field := range strings.FieldsSeq(layout) {
		name, sizes, _ := strings.Cut(field, ":")
		datacenter := v1alpha1.Datacenter{Name: v1alpha1.TopologyName(name)}
		for i, size := range strings.Split(sizes, ",") {
			nodes, err := strconv.Atoi(size)
			scenario.Check(w.t, err)
			datacenter.Racks = append(datacenter.Racks, v1alpha1.Rack{Name: v1alpha1.TopologyName("r" + strconv.Itoa(i+1)), Zone: string(rune('a' + i)), Nodes: int32(nodes)})
		}
		w.spec.Datacenters = append(w.spec.Datacenters, datacenter)
	}
}

func (w *world) node(member string) *wire.Node {
	i := slices.IndexFunc(w.servers.Ring, func(n wire.Node) bool { return n.HostID == "next:"+member })
	if i < 0 {
		w.t.Fatalf("the ring has no %s", member)
	}
	return &w.servers.Ring[i]
}

func (w *world) model() engine.Model {
	encoded, err := json.Marshal(w.servers)
	scenario.Check(w.t, err)
	model, err := cassandra.Engine{}.Model(&v1alpha1.CassandraCluster{Spec: w.spec}, encoded)
	scenario.Check(w.t, err)
	return model
}

// preview leaves a snapshot that looks observed, so that no keyspace is assumed in it.
func (w *world) preview() plan.Forecast {
	model := w.model()
	forecast := plan.Preview(w.cluster, model)
	encoded, err := model.Servers()
	scenario.Check(w.t, err)
	w.servers, err = engine.DecodeServers[planner.Servers](encoded)
	scenario.Check(w.t, err)
	if w.servers.Layout != nil {
		w.servers.Layout.Tag = "observed"
	}
	w.cluster.Formed = w.cluster.Formed || model.Report(w.cluster, &v1alpha1.CassandraCluster{}) == ""
	for _, m := range w.cluster.Members {
		m.Claim.Bound = true
	}
	return forecast
}
