package cassandra

import (
	"context"
	"net/url"
	"time"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

// layoutTime allows for a large ring.
const layoutTime = 30 * time.Second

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

// Layout implements Agents.
func (h OverHTTP) Layout(ctx context.Context, ip string) (wire.Layout, error) {
	return agent.Ask[wire.Layout](ctx, h.Client, ip, wire.LayoutPath, layoutTime)
}

// Survey implements Agents.
func (h OverHTTP) Survey(ctx context.Context, ip string, seeds []string) (wire.Survey, error) {
	return agent.Ask[wire.Survey](ctx, h.Client, ip, wire.SurveyPath+"?"+url.Values{"seed": seeds}.Encode(), layoutTime)
}

// Join implements Agents.
func (h OverHTTP) Join(ctx context.Context, ip string, order wire.Join) error {
	return agent.Tell(ctx, h.Client, ip, wire.JoinPath, order)
}

// Run implements Agents.
func (h OverHTTP) Run(ctx context.Context, ip string, task wire.Task) error {
	return agent.Tell(ctx, h.Client, ip, wire.TaskPath, task)
}

// SetSeeds implements Agents.
func (h OverHTTP) SetSeeds(ctx context.Context, ip string, seeds []string) error {
	return agent.Tell(ctx, h.Client, ip, wire.SeedsPath, seeds)
}
