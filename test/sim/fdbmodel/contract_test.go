//go:build e2e

package fdbmodel

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"theseus.dev/theseus/internal/engine/fdb"
	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/test/agenttest"
	"theseus.dev/theseus/test/sim"
)

// witness takes the orders, and is asked about the database. No script stops it.
const witness = "la"

// bench is members that a script can work on: the model's, or real ones. A member's name is its
// class (s for storage, l for log, t for stateless) and then its zone.
type bench interface {
	agents() fdb.Agents
	// newPod starts a member, on its old volume if it has one.
	newPod(member string)
	crash(member string)
	// address is also the member's host name.
	address(member string) string
	maintainByHand(zone string)
	// allowMoves turns data distribution off and on, so that an unfinished exclusion holds still.
	allowMoves(allowed bool)

	// await lets time pass until check succeeds, and outwait until lost storage would have been missed.
	await(check func() error)
	outwait()
	// compare has the model note its settled state, and requires real servers to reach the same.
	compare(name string, state func() string)
}

// TestFoundationDBContract takes its cases in turn, since each runs seven servers.
func TestFoundationDBContract(t *testing.T) {
	for _, name := range slices.Sorted(maps.Keys(scripts)) {
		t.Run(name, func(t *testing.T) {
			model := newModelBench(t)
			scripts[name](&stage{bench: model, t: t})
			scripts[name](&stage{bench: newRealBench(t, model.states), t: t})
		})
	}
}

// stage is the vocabulary of scripts.
type stage struct {
	bench
	t *testing.T
	// members lists all that have been started.
	members []string
}

func (s *stage) addresses(members ...string) (addresses []string) {
	for _, member := range members {
		addresses = append(addresses, wire.Address(s.address(member), false))
	}
	return addresses
}

func (s *stage) join(member string, connection wire.Connection) {
	agenttest.Must(s.t, s.agents().Join(s.t.Context(), s.address(member), wire.Join{For: s.address(member), Connection: connection}))
}

func (s *stage) state(member string) (wire.State, error) {
	return s.agents().State(s.t.Context(), s.address(member))
}

// try runs an order to its end, and returns its failure.
func (s *stage) try(through string, order wire.Order) string {
	order.For = s.address(through)
	agenttest.Must(s.t, s.agents().Order(s.t.Context(), s.address(through), order))
	var state wire.State
	s.await(func() (err error) {
		if state, err = s.state(through); err == nil && state.Busy != "" {
			err = fmt.Errorf("%s is busy with %s", through, state.Busy)
		}
		return err
	})
	return state.Failure
}

// do gives an order again if it fails, as the operator would. The server refuses an exclusion for
// as long as any storage server in its status lacks figures.
func (s *stage) do(order wire.Order) {
	s.await(func() error {
		if failure := s.try(witness, order); failure != "" {
			s.t.Log(failure)
			return errors.New(failure)
		}
		return nil
	})
}

func (s *stage) refuse(through string, order wire.Order, why string) {
	s.t.Helper()
	if failure := s.try(through, order); !strings.Contains(failure, why) {
		s.t.Fatalf("%s ended with %q, and not with %q", order.Kind, failure, why)
	}
}

func (s *stage) database() wire.Database {
	db, err := s.agents().Database(s.t.Context(), s.address(witness))
	if err != nil {
		db.Problem = err.Error()
	}
	return db
}

func (s *stage) proof() string {
	proof, err := s.agents().Proof(s.t.Context(), s.address(witness))
	return fmt.Sprintf("proof %+v, error %v", proof, err)
}

// check compares what the planner reads, but for what is left to chance.
func (s *stage) check(name string) {
	s.compare(name, func() string {
		db := s.database()
		if !db.Available {
			return map[bool]string{true: "never created", false: "not available: " + db.Problem}[db.NeverCreated]
		}
		copies := "unknown"
		if db.Copies != nil {
			copies = fmt.Sprint(*db.Copies)
		}
		lines := []string{
			fmt.Sprintf("%+v", db.Configuration),
			fmt.Sprintf("recovered %t, logs whole %t, copies %s, healthy %t", db.Recovered, db.LogsWhole, copies, db.DataHealthy),
			fmt.Sprintf("maintenance %q, ours %t", db.Maintenance.Domain, db.Maintenance.Ours),
		}
		if len(db.Excluded) > 0 {
			lines = append(lines, fmt.Sprintf("excluded %v, %s", slices.Sorted(slices.Values(db.Excluded)), s.proof()))
		}
		for _, member := range s.members {
			lines = append(lines, member+": "+s.describe(member, db))
		}
		return strings.Join(lines, "\n")
	})
}

func (s *stage) describe(member string, db wire.Database) string {
	address := s.addresses(member)[0]
	text := fmt.Sprintf("coordinator %t, unreachable %t", slices.Contains(db.Connection.Coordinators, address), slices.Contains(db.Unreachable, address))
	state, err := s.state(member)
	if err == nil {
		text += fmt.Sprintf(", file current %t", state.Connection.Equal(db.Connection))
	}
	for _, p := range sim.Filter(db.Processes, func(p wire.Process) bool { return p.Member == member }) {
		roles := sim.Filter(p.Roles, func(role string) bool { return role == wire.Storage || role == wire.Log || p.Excluded })
		text += fmt.Sprintf(", reports %t in %s, excluded %t, roles %v, engines %v, lag known %t",
			p.Run == state.Run, p.Domain, p.Excluded, slices.Compact(slices.Sorted(slices.Values(roles))), p.Engines, p.LagSeconds != nil)
		if len(roles) > 0 {
			text += fmt.Sprint(", used ", state.Used)
		}
	}
	return text
}
