package fdb

import (
	"context"
	"time"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/fdb/wire"
)

// databaseTime allows for a run of fdbcli.
const databaseTime = 10 * time.Second

// Connect implements engine.Engine.
func (Engine) Connect(_ v1alpha1.Cluster, access engine.Access) engine.Driver {
	return NewDriver(OverHTTP{agent.NewClient(access.ControlPassword)}, access, engine.ParallelAgents)
}

// OverHTTP implements Agents.
type OverHTTP struct{ agent.Client }

// State implements Agents.
func (h OverHTTP) State(ctx context.Context, ip string) (wire.State, error) {
	return agent.Ask[wire.State](ctx, h.Client, ip, wire.StatePath, agent.AnswerTime)
}

// Database implements Agents.
func (h OverHTTP) Database(ctx context.Context, ip string) (wire.Database, error) {
	return agent.Ask[wire.Database](ctx, h.Client, ip, wire.DatabasePath, databaseTime)
}

// Proof implements Agents.
func (h OverHTTP) Proof(ctx context.Context, ip string) (wire.Proof, error) {
	return agent.Ask[wire.Proof](ctx, h.Client, ip, wire.ProofPath, databaseTime)
}

// Join implements Agents.
func (h OverHTTP) Join(ctx context.Context, ip string, join wire.Join) error {
	return agent.Tell(ctx, h.Client, ip, wire.JoinPath, join)
}

// Order implements Agents.
func (h OverHTTP) Order(ctx context.Context, ip string, order wire.Order) error {
	return agent.Tell(ctx, h.Client, ip, wire.OrderPath, order)
}
