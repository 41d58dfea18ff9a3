//go:build e2e

package cassandramodel

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/test/agenttest"
	"theseus.dev/theseus/test/cassandratest"
	"theseus.dev/theseus/test/sim"
	"theseus.dev/theseus/test/tools"
)

// settling is more virtual time than the model needs for anything.
const settling = 2 * time.Minute

type modelBench struct {
	*Model
	t       *testing.T
	image   string
	members map[string]*server
	pods    int
	states  []string
}

func newModelBench(t *testing.T, image string) *modelBench {
	m := New(sim.NewEnv(1))
	m.gossip, m.workTime = 1, 4*time.Second
	return &modelBench{Model: m, t: t, image: image, members: map[string]*server{}}
}

func (b *modelBench) newPod(member, addressOf string) {
	b.pods++
	site := sim.Site{
		Member: member, Disk: member, Image: b.image, Group: v1alpha1.RackGroup(v1alpha1.TopologyName(member[:1]), "r1"),
		IP: fmt.Sprint("10.0.0.", b.pods), Command: []string{"--hostname=" + member}, Settings: plan.Settings{"num_tokens": "4"},
	}
	if addressOf != "" {
		site.IP = b.address(addressOf)
	}
	if _, exit := b.Boot(site); exit != nil {
		b.t.Fatal(exit.Message)
	}
	b.members[member] = b.disks[member].server
}

func (b *modelBench) crash(member string)                   { b.members[member].Stop() }
func (b *modelBench) address(member string) string          { return b.members[member].Site.IP }
func (b *modelBench) hostname(member string) string         { return member }
func (b *modelBench) layout(member string) wire.Layout      { return b.members[member].layout() }
func (b *modelBench) join(member string, o wire.Join) error { return b.members[member].takeJoin(o) }
func (b *modelBench) run(member string, o wire.Task) error  { return b.members[member].take(o) }

func (b *modelBench) state(member string) (wire.State, error) {
	if exit := b.members[member].Exit; exit != nil {
		b.t.Fatalf("the model's %s has ended: %s", member, exit.Message)
	}
	return b.members[member].state(), nil
}

func (b *modelBench) await(check func() error) {
	for end := b.Time + settling; check() != nil; b.tick() {
		if b.Time > end {
			b.t.Fatalf("the model gave up: %v", check())
		}
	}
}

func (b *modelBench) tick() {
	b.Time += sim.Tick
	b.Step()
}

func (b *modelBench) compare(_ string, state func() string) {
	for end := b.Time + settling; b.Time < end; b.tick() {
		state() // Marks follow the server only while the agent looks.
	}
	b.states = append(b.states, state())
}

type realBench struct {
	t       *testing.T
	cluster *cassandratest.Cluster
	members map[string]*cassandratest.Node
	// states holds those of the model that are still to come.
	states []string
}

func newRealBench(t *testing.T, release tools.CassandraServer, states []string) *realBench {
	return &realBench{t: t, cluster: cassandratest.NewCluster(t, release), members: map[string]*cassandratest.Node{}, states: states}
}

func (b *realBench) newPod(member, addressOf string) {
	ip := b.cluster.NextIP()
	if addressOf != "" {
		ip = b.address(addressOf)
	}
	if b.members[member] == nil {
		b.members[member] = b.cluster.NewNode(member[:1], "r1")
	}
	b.members[member].MoveTo(ip).Start()
}

func (b *realBench) crash(member string)              { b.members[member].Kill() }
func (b *realBench) address(member string) string     { return b.members[member].IP }
func (b *realBench) hostname(member string) string    { return b.members[member].Hostname }
func (b *realBench) layout(member string) wire.Layout { return b.members[member].Layout() }
func (b *realBench) await(check func() error)         { agenttest.Eventually(b.t, check) }

func (b *realBench) state(member string) (wire.State, error) {
	if n := b.members[member]; !n.Running() {
		b.t.Fatalf("%s has ended: %v", member, n.AwaitExit())
	}
	return b.members[member].State()
}

func (b *realBench) join(member string, order wire.Join) error {
	return cassandratest.Post(b.members[member], wire.JoinPath, order)
}

func (b *realBench) run(member string, order wire.Task) error {
	return cassandratest.Post(b.members[member], wire.TaskPath, order)
}

func (b *realBench) compare(name string, state func() string) {
	b.await(func() error {
		if diff := cmp.Diff(b.states[0], state()); diff != "" {
			return fmt.Errorf("%s (-model +real):\n%s", name, diff)
		}
		return nil
	})
	b.states = b.states[1:]
}
