package fdbmodel

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/fdb"
	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/test/sim"
)

// simulated is the real engine and its real driver, with the model's agents.
type simulated struct {
	fdb.Engine
	agents agents
}

// Engine implements sim.Model.
func (m *Model) Engine(line sim.Line) engine.Engine {
	return simulated{agents: agents{sim.Agents[*server]{Line: line, Running: &m.servers}}}
}

func (e simulated) Connect(_ v1alpha1.Cluster, access engine.Access) engine.Driver {
	return fdb.NewDriver(e.agents, access, 1)
}

// agents implements fdb.Agents.
type agents struct{ sim.Agents[*server] }

func (a agents) State(_ context.Context, ip string) (state wire.State, err error) {
	err = a.Ask(ip, func(s *server) error { state = s.state(); return nil })
	return state, err
}

func (a agents) Database(_ context.Context, ip string) (db wire.Database, err error) {
	err = a.Ask(ip, func(s *server) error { db = s.database(); return nil })
	return db, err
}

func (a agents) Proof(_ context.Context, ip string) (proof wire.Proof, err error) {
	err = a.Ask(ip, func(s *server) (err error) { proof, err = s.proof(); return err })
	return proof, err
}

// Receipt is never needed, since the simulated user changes no credentials.
func (agents) Receipt(context.Context, string) (credentials.Receipt, error) {
	return credentials.Receipt{}, errors.New("the model has no credentials")
}

func (a agents) Join(_ context.Context, ip string, join wire.Join) error {
	what := fmt.Sprint("join ", join.Connection.ID, short(join.Connection.Coordinators))
	return a.TellOnly(ip, join.For, what, func(s *server) error { return s.takeJoin(join) })
}

func (a agents) Order(_ context.Context, ip string, order wire.Order) error {
	what := fmt.Sprint("order ", order.Kind, " ", order.Domain, append(short(order.Coordinators), order.Members...))
	if order.Configuration.Copies() > 0 {
		what += fmt.Sprint(order.Configuration)
	}
	return a.TellOnly(ip, order.For, what, func(s *server) error { return s.take(order) })
}

// short keeps the trace readable.
func short(addresses []string) (pods []string) {
	for _, address := range addresses {
		pod, _, _ := strings.Cut(address, ".")
		pods = append(pods, pod)
	}
	return pods
}
