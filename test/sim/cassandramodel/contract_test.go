//go:build e2e

package cassandramodel

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/test/tools"
)

// bench is members that a script can work on: the model's, or real ones.
// A member's datacenter is the first letter of its name.
type bench interface {
	// newPod starts a member on its old volume if it has one, at the address that another had or else at a new one.
	newPod(member, addressOf string)
	crash(member string)
	address(member string) string
	hostname(member string) string

	state(member string) (wire.State, error)
	layout(member string) wire.Layout
	join(member string, order wire.Join) error
	run(member string, order wire.Task) error

	// await lets time pass until check succeeds.
	await(check func() error)
	// compare has the model note its settled state, and requires real servers to reach the same.
	compare(name string, state func() string)
}

// TestCassandraContract takes its cases in turn, since a server needs most of a core to start.
func TestCassandraContract(t *testing.T) {
	for _, name := range slices.Sorted(maps.Keys(scripts)) {
		for _, release := range tools.CassandraServers(t) {
			t.Run(name+"/"+release.Version, func(t *testing.T) {
				model := newModelBench(t, "cassandra:"+release.Version)
				scripts[name](newStage(t, model))
				scripts[name](newStage(t, newRealBench(t, release, model.states)))
			})
		}
	}
}

// stage is the vocabulary of scripts.
type stage struct {
	bench
	t       *testing.T
	running map[string]bool
	// names gives each host ID the first member that was seen with it.
	names map[string]string
}

func newStage(t *testing.T, b bench) stage {
	return stage{b, t, map[string]bool{}, map[string]string{}}
}

func (s stage) start(member, addressOf string) {
	s.newPod(member, addressOf)
	s.running[member] = true
}

func (s stage) kill(member string) {
	s.crash(member)
	delete(s.running, member)
}

func (s stage) awaitState(member string, wanted func(wire.State) bool) (state wire.State) {
	s.await(func() (err error) {
		if state, err = s.state(member); err == nil && !wanted(state) {
			err = fmt.Errorf("%s has the state %+v", member, state)
		}
		return err
	})
	return state
}

func (s stage) awaitMode(member string, mode wire.Mode) wire.State {
	return s.awaitState(member, func(state wire.State) bool { return state.Mode == mode })
}

// enter has a member join through a1, in the place of whoever had that address.
func (s stage) enter(member, replace string) {
	order := wire.Join{For: s.hostname(member), Replace: replace, AllocateFor: 1, Compatibility: wire.Native}
	if member != "a1" {
		order.Seeds = []string{s.hostname("a1")}
	}
	if err := s.join(member, order); err != nil {
		s.t.Fatal(err)
	}
}

func (s stage) grow(member string) {
	s.start(member, "")
	s.enter(member, "")
	s.check(member + " has joined")
}

func (s stage) begin(member string, task wire.Task) {
	task.For, task.ID = s.hostname(member), string(task.Kind)
	if err := s.run(member, task); err != nil {
		s.t.Fatal(err)
	}
}

// do runs a task to its end. Whether it succeeded is part of the state.
func (s stage) do(member string, task wire.Task) {
	s.begin(member, task)
	s.awaitState(member, func(state wire.State) bool {
		return !slices.ContainsFunc(state.Results, func(r wire.Result) bool { return r.Ended == 0 })
	})
	s.check(fmt.Sprint(task.Kind, " on ", member))
}

func (s stage) check(name string) {
	s.compare(name, func() string {
		states := map[string]wire.State{}
		for member := range s.running {
			state, err := s.state(member)
			if err != nil {
				return err.Error()
			}
			if states[member] = state; s.names[state.HostID] == "" && state.HostID != "" && state.Mode == wire.Normal {
				s.names[state.HostID] = member
			}
		}
		var lines []string
		for member, state := range states {
			lines = append(lines, s.describe(member, state)...)
		}
		slices.Sort(lines)
		return strings.Join(lines, "\n")
	})
}

// describe leaves out what is left to chance, and what the planner never reads of a node that has left.
func (s stage) describe(member string, v wire.State) []string {
	lines := []string{fmt.Sprintf("%s: %s as %q, begun %t, serving %t", member, v.Mode, s.names[v.HostID], v.Begun, v.Serving)}
	for _, r := range v.Results {
		lines = append(lines, fmt.Sprintf("%s: %s has ended %t, failed %t", member, r.ID, r.Ended != 0, r.Error != ""))
	}
	if v.Mode != wire.Normal {
		return lines
	}
	lines = append(lines, fmt.Sprintf("%s: secured %t, mode %q, owes %v", member, v.Secured, v.Compatibility, v.Owes))
	for _, n := range v.Ring {
		lines = append(lines, fmt.Sprintf("%s: sees %s %s in %s.%s, live %t, %d tokens", member, s.names[n.HostID], n.Mode, n.Datacenter, n.Rack, n.Live, n.Tokens))
	}
	for _, p := range s.layout(member).Placements {
		lines = append(lines, fmt.Sprintf("%s: %v has %d in %q, on sets of %d", member, p.Keyspaces, p.Factor, p.Datacenter, len(append(p.Replicas, nil)[0])))
	}
	return lines
}
