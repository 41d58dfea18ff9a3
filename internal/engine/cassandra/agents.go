package cassandra

import (
	"context"
	"net"
	"strconv"
	"time"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

const (
	// answerTime is all that one hung member costs a pass.
	answerTime = 3 * time.Second
	// layoutTime allows for a large ring.
	layoutTime     = 30 * time.Second
	parallelAgents = 64
)

// Connect implements engine.Engine.
func (Engine) Connect(_ v1alpha1.Cluster, access engine.Access) engine.Driver {
	return NewDriver(OverHTTP{Token: agent.Token(access.ControlPassword), Port: agent.Port}, access, parallelAgents)
}

// OverHTTP implements Agents.
type OverHTTP struct {
	Token string
	Port  int
}

// State implements Agents.
func (h OverHTTP) State(ctx context.Context, ip string) (wire.State, error) {
	return get[wire.State](ctx, h, ip, wire.StatePath, answerTime)
}

// Layout implements Agents.
func (h OverHTTP) Layout(ctx context.Context, ip string) (wire.Layout, error) {
	return get[wire.Layout](ctx, h, ip, wire.LayoutPath, layoutTime)
}

// Receipt implements Agents.
func (h OverHTTP) Receipt(ctx context.Context, ip string) (credentials.Receipt, error) {
	return get[credentials.Receipt](ctx, h, ip, agent.ReceiptPath, answerTime)
}

// Join implements Agents.
func (h OverHTTP) Join(ctx context.Context, ip string, order wire.Join) error {
	return post(ctx, h, ip, wire.JoinPath, order)
}

// Run implements Agents.
func (h OverHTTP) Run(ctx context.Context, ip string, task wire.Task) error {
	return post(ctx, h, ip, wire.TaskPath, task)
}

// SetSeeds implements Agents.
func (h OverHTTP) SetSeeds(ctx context.Context, ip string, seeds []string) error {
	return post(ctx, h, ip, wire.SeedsPath, seeds)
}

func get[T any](ctx context.Context, h OverHTTP, ip, path string, limit time.Duration) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return agent.Get[T](ctx, net.JoinHostPort(ip, strconv.Itoa(h.Port)), path, h.Token)
}

func post[T any](ctx context.Context, h OverHTTP, ip, path string, order T) error {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	return agent.Post(ctx, net.JoinHostPort(ip, strconv.Itoa(h.Port)), path, h.Token, order)
}
