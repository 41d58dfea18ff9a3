// Package driver observes the servers of one Redis or Valkey Cluster, and starts the planner's
// steps on them.
//
// What it remembers between calls only saves time. Nothing is lost when it dies, at any point.
package driver

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/engine/redis/wire"
	"theseus.dev/theseus/internal/plan"
)

// Target is where a member's server should be.
type Target struct {
	Member, Hostname, IP string
	Port, AgentPort      int
	// Announced is the name that it gives itself, if that is not its Hostname.
	Announced string
	// foreign is true for a server of the cluster that is being adopted. Its Member is its address.
	foreign bool
}

func (t Target) address() string      { return net.JoinHostPort(t.IP, strconv.Itoa(t.Port)) }
func (t Target) agentAddress() string { return net.JoinHostPort(t.IP, strconv.Itoa(t.AgentPort)) }

// Options says how to log in to the servers and how to tell members from strangers.
type Options struct {
	ControlPassword string
	// TrustedCAs is in PEM, and empty without TLS.
	TrustedCAs string
	MemberAt   func(hostname string) (member string, ours bool)
	// Guest and Peer are for the servers of a cluster that is being adopted.
	Guest credentials.Login
	Peer  *credentials.TLS
}

// bearer is what agents are shown. Those that are too old to know the token have no TLS either.
func (o Options) bearer() string {
	if o.TrustedCAs == "" {
		return o.ControlPassword
	}
	return agent.Token(o.ControlPassword)
}

// Driver talks to the servers of one cluster. It is for one goroutine at a time.
type Driver struct {
	options  Options
	sessions map[Target]*session
	seen     *view
	// calm is the last observation, if a glance may build on it, and turn is the last server whose table one read.
	calm *planner.Servers
	turn int
	// seeds are empty unless a cluster is being adopted.
	seeds []string

	catalogs  *catalogs
	meetings  meetings
	elections elections
	throttle  throttle
	failures  reportedJobs
}

// New returns a driver. It does no I/O.
func New(options Options) *Driver {
	return &Driver{
		options:  options,
		sessions: map[Target]*session{},
		seen:     newView(nil),
		catalogs: newCatalogs(options.bearer()),
		meetings: meetings{},
	}
}

// Close ends all connections.
func (d *Driver) Close() {
	for _, s := range d.sessions {
		s.close()
	}
	clear(d.sessions)
}

// LimitSlotsPerSecond bounds the pace of all moves together. With 0 there is no bound.
func (d *Driver) LimitSlotsPerSecond(n int) { d.throttle.perSecond = n }

// Start starts one wave on the servers last observed. It may leave part of the work, which the
// next plan then holds. A *plan.RefusedError among its errors is one that retrying will not cure.
func (d *Driver) Start(ctx context.Context, steps []plan.Step) error {
	d.calm = nil
	var meets []planner.Meet
	var failovers []planner.Failover
	var moves []planner.MoveSlots
	var others []plan.Step
	for _, step := range steps {
		switch step := step.(type) {
		case planner.Meet:
			meets = append(meets, step)
		case planner.Failover:
			failovers = append(failovers, step)
		case planner.MoveSlots:
			moves = append(moves, step)
		default:
			others = append(others, step)
		}
	}
	// Meetings come last, since each breaks a link of the bus for a moment.
	return errors.Join(
		inParallel(others, func(step plan.Step) error { return failed(step, d.start(ctx, step)) }),
		d.failOver(ctx, failovers),
		d.moveAll(ctx, moves),
		d.meet(ctx, meets),
	)
}

func (d *Driver) start(ctx context.Context, step plan.Step) error {
	switch step := step.(type) {
	case planner.AssignSlots:
		return d.assignSlots(ctx, step)
	case planner.ReleaseSlots:
		return d.releaseSlots(ctx, step)
	case planner.Replicate:
		return d.replicate(ctx, step)
	case planner.Promote:
		return d.promote(ctx, step)
	case planner.Inherit:
		return d.inherit(ctx, step)
	case planner.Forget:
		return d.forget(ctx, step)
	case planner.SetLogin:
		return d.setLogin(ctx, step)
	case planner.Release:
		return d.release(ctx, step)
	case plan.Configure:
		return d.configure(ctx, step)
	}
	return errors.New("not a step that Redis servers can take")
}

// failed names the step in its error.
func failed(step plan.Step, err error) error {
	if err == nil {
		return nil
	}
	summary := step.Summary()
	if summary.Member == "" {
		return fmt.Errorf("%s: %w", summary.Action, err)
	}
	return fmt.Errorf("%s %s: %w", summary.Action, summary.Member, err)
}

func (d *Driver) login(target Target) wire.Login {
	if target.foreign {
		return d.guestLogin(target.address())
	}
	return wire.Login{
		Address: target.address(), User: wire.ControlUser, Password: d.options.ControlPassword,
		TLS: credentials.ClientConfig(d.options.TrustedCAs, target.Hostname),
	}
}

// Receipt asks an agent which credentials its server has. It is safe for concurrent use.
func (d *Driver) Receipt(ctx context.Context, target Target) (credentials.Receipt, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	return agent.GetReceipt(ctx, target.agentAddress(), d.options.bearer())
}
