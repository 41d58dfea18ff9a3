package redismodel

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/test/redistest"
)

// bench is servers that a script can work on: the model's, or real ones.
// A member's shard is the first letter of its name.
type bench interface {
	// newPod starts a member at a new address, on its old volume if it has one.
	newPod(member string, volume bool)
	// usurp starts an empty server at the address that the member had.
	usurp(member string)
	crash(member string)
	// restart starts the container again, and tells whether the agent let the server start.
	restart(member string) bool

	observe() *planner.Servers
	start(steps ...plan.Step) error
	// openSlot marks a bucket's slot on both ends and moves its first key.
	openSlot(from, to string, bucket int)
	// write adds a key to every bucket, and keys counts a member's by bucket.
	write()
	keys(member string) [Buckets]int

	// await lets time pass until check succeeds.
	await(check func() error)
	// compare has the model note its settled state, and requires real servers to reach the same.
	compare(name string, state func() string)
}

func TestContract(t *testing.T) {
	for _, script := range scripts {
		for _, name := range script.releases {
			t.Run(script.name+"/"+name, func(t *testing.T) {
				t.Parallel()
				release := redistest.Release(t, name)
				model := newModelBench(t, release.Image)
				script.run(stage{model, t})
				script.run(stage{newRealBench(t, release, model.states), t})
			})
		}
	}
}

// stage is the vocabulary of scripts.
type stage struct {
	bench
	t *testing.T
}

func member(name string) *plan.Member { return &plan.Member{Name: name} }

// meet introduces whoever is behind, as the planner's upkeep does.
func (s stage) meet() (servers *planner.Servers, agreed bool) {
	servers = s.observe()
	var meets []plan.Step
	for _, name := range slices.Sorted(maps.Keys(servers.Answered)) {
		if behind := servers.Answered[name].Behind; len(behind) > 0 {
			meets = append(meets, planner.Meet{Member: member(name), Peers: behind})
		}
	}
	_ = s.start(meets...) // one that fails is sent again
	return servers, len(meets) == 0
}

// repeat starts a step whenever the servers agree, until there is none left.
func (s stage) repeat(next func(answered map[string]*planner.Server) plan.Step) {
	s.await(func() error {
		servers, agreed := s.meet()
		if !agreed || len(servers.Silent) > 0 {
			return fmt.Errorf("some are behind, or silent: %v", servers.Silent)
		}
		step := next(servers.Answered)
		if step == nil {
			return nil
		}
		return errors.Join(fmt.Errorf("%+v is not done", step.Summary()), s.start(step))
	})
}

func (s stage) check(name string) {
	s.compare(name, func() string {
		servers, _ := s.meet()
		return s.describe(servers)
	})
}

// describe leaves out what is left to chance, and names nodes by their members.
func (s stage) describe(servers *planner.Servers) string {
	names := map[string]string{}
	for name, server := range servers.Answered {
		names[server.ID] = name
	}
	for _, node := range servers.Absent {
		names[node.ID] = "absent " + node.Member
	}
	var lines []string
	for _, node := range servers.Absent {
		lines = append(lines, fmt.Sprintf("%s: follows %q, slots %s", names[node.ID], names[node.Follows], node.Slots))
	}
	for name, v := range servers.Answered {
		lines = append(lines, fmt.Sprintf("%s: %#v, follows %q, synced %t, serving %t, slots %s, behind %v, %d keys %v",
			name, v.Software, names[v.Follows], v.Synced, v.Serving, v.Slots, v.Behind, v.Keys, s.keys(name)))
		for other, w := range servers.Answered {
			if name < other && v.Lineage == w.Lineage {
				lines = append(lines, fmt.Sprintf("%s: has the lineage of %s", name, other))
			}
		}
		for _, move := range v.Moves {
			lines = append(lines, fmt.Sprintf("%s: moves %s from %s to %s", name, move.Slots, names[move.From], names[move.To]))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}
