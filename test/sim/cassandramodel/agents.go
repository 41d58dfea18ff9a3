package cassandramodel

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/cassandra"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/test/sim"
)

// simulated is the real engine and its real driver, with the model's agents.
type simulated struct {
	cassandra.Engine
	agents agents
}

// Engine implements sim.Model.
func (m *Model) Engine(line sim.Line) engine.Engine {
	return simulated{agents: agents{sim.Agents[*server]{Line: line, Running: &m.servers}}}
}

func (e simulated) Connect(_ v1alpha1.Cluster, access engine.Access) engine.Driver {
	return cassandra.NewDriver(e.agents, access, 1)
}

// agents implements cassandra.Agents.
type agents struct{ sim.Agents[*server] }

func (a agents) State(_ context.Context, ip string) (state wire.State, err error) {
	err = a.Ask(ip, func(s *server) error { state = s.state(); return nil })
	return state, err
}

func (a agents) Layout(_ context.Context, ip string) (layout wire.Layout, err error) {
	err = a.Ask(ip, func(s *server) error { layout = s.layout(); return nil })
	return layout, err
}

// Survey is never needed, since the simulated user adopts no cluster.
func (agents) Survey(context.Context, string, []string) (wire.Survey, error) {
	return wire.Survey{}, errors.ErrUnsupported
}

// Receipt is never needed, since the simulated user changes no credentials.
func (agents) Receipt(context.Context, string) (credentials.Receipt, error) {
	return credentials.Receipt{}, errors.New("the model has no credentials")
}

func (a agents) Join(_ context.Context, ip string, join wire.Join) error {
	what := fmt.Sprintf("join (%d seeds, replace %q) %s", len(join.Seeds), join.Replace, join.Compatibility)
	return a.TellOnly(ip, join.For, what, func(s *server) error { return s.takeJoin(join) })
}

func (a agents) Run(_ context.Context, ip string, task wire.Task) error {
	return a.TellOnly(ip, task.For, fmt.Sprint("task ", task.ID, " ", task.Kind, task.Factors), func(s *server) error { return s.take(task) })
}

func (a agents) SetSeeds(_ context.Context, ip string, seeds []string) error {
	return a.Tell(ip, fmt.Sprintf("%d seeds", len(seeds)), func(s *server) error {
		s.disk.seeds = slices.Clone(seeds)
		s.Changed()
		return nil
	})
}

func (s *server) takeJoin(join wire.Join) error {
	k := &s.disk.marks
	switch {
	case s.mode != wire.Waiting:
		return nil
	case slices.Equal(join.Seeds, []string{s.Hostname}), join.Replace != "" && len(join.Seeds) == 0:
		return errors.New("a member cannot join through itself")
	case !k.wasNormal:
		k.begun, k.seeds, k.founder, k.replace = true, join.Seeds, len(join.Seeds) == 0, join.Replace
		k.unrepaired = k.unrepaired || join.Replace != ""
	case len(join.Seeds) > 0:
		k.seeds = join.Seeds
	}
	if major(s.release) != "4" {
		k.advance(join.Compatibility)
	}
	s.start()
	s.Changed()
	return nil
}
