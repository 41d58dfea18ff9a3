package cassandra

import (
	"context"
	"errors"
	"fmt"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/cassandra/planner"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/internal/plan"
)

// Agents reaches the agents of one cluster by their pods' addresses.
type Agents interface {
	State(ctx context.Context, ip string) (wire.State, error)
	Layout(ctx context.Context, ip string) (wire.Layout, error)
	Survey(ctx context.Context, ip string, seeds []string) (wire.Survey, error)
	Receipt(ctx context.Context, ip string) (credentials.Receipt, error)
	Join(ctx context.Context, ip string, order wire.Join) error
	Run(ctx context.Context, ip string, task wire.Task) error
	SetSeeds(ctx context.Context, ip string, seeds []string) error
}

// driver implements engine.Driver.
type driver struct {
	agents Agents
	access engine.Access
	// parallel bounds the questions in flight.
	parallel int
	// layout is the last that was read.
	layout *wire.Layout
}

// NewDriver returns one that asks so many agents at a time.
func NewDriver(agents Agents, access engine.Access, parallel int) engine.Driver {
	return &driver{agents: agents, access: access, parallel: parallel}
}

func (d *driver) Observe(ctx context.Context, c v1alpha1.Cluster, cluster *plan.Cluster) engine.Model {
	states, silent := engine.AskAll(cluster.Members, d.parallel, func(m *plan.Member) (wire.State, error) { return d.state(ctx, m) })
	servers := planner.Gather(states, silent)
	d.readLayout(ctx, cluster, states, servers)
	if adopt := cassandraOf(c).Spec.Adopt; adopt != nil && len(servers.Ring) == 0 {
		d.survey(ctx, cluster, adopt.Seeds, servers)
	}
	return newModel(c, servers)
}

// survey asks through a member that waits to join, which also shows that it can reach the seeds.
func (d *driver) survey(ctx context.Context, cluster *plan.Cluster, seeds []string, into *planner.Servers) {
	for _, m := range cluster.Members {
		if s := into.Answered[m.Name]; s != nil && s.Mode == wire.Waiting {
			if survey, err := d.agents.Survey(ctx, m.Pod.IP, seeds); err == nil {
				into.Survey = &survey
			} else {
				into.SurveyProblem = err.Error()
			}
			return
		}
	}
}

// state makes sure of who answers: a pod's last known address may by now be another member's.
func (d *driver) state(ctx context.Context, m *plan.Member) (wire.State, error) {
	state, err := d.agents.State(ctx, m.Pod.IP)
	if err == nil && state.Hostname != d.access.Hostname(m) {
		return state, fmt.Errorf("its address is now that of %s", state.Hostname)
	}
	for i, seed := range state.Seeds {
		if member, ours := d.access.MemberAt(seed); ours {
			state.Seeds[i] = member
		}
	}
	return state, err
}

// readLayout asks the witness that has run the longest, and only when its layout may have changed.
func (d *driver) readLayout(ctx context.Context, cluster *plan.Cluster, states map[string]wire.State, into *planner.Servers) {
	var eldest *plan.Member
	for _, m := range cluster.Members {
		if state := states[m.Name]; planner.IsWitness(state) && (eldest == nil || state.Started < states[eldest.Name].Started) {
			eldest = m
		}
	}
	if eldest == nil {
		return
	}
	if d.layout == nil || d.layout.Tag != states[eldest.Name].LayoutTag {
		layout, err := d.agents.Layout(ctx, eldest.Pod.IP)
		if err == nil && (len(layout.Placements) == 0 || layout.Tag == "") {
			err = errors.New("it shows no keyspace")
		}
		if err != nil {
			into.LayoutProblem = eldest.Name + ": " + err.Error()
			return
		}
		d.layout = &layout
	}
	into.Layout = new(*d.layout)
}

func (d *driver) Start(ctx context.Context, steps []plan.Step) error {
	return engine.StartAll(steps, d.parallel, func(step plan.Step) error { return d.start(ctx, step) })
}

func (d *driver) start(ctx context.Context, step plan.Step) error {
	switch s := step.(type) {
	case planner.Join:
		return d.agents.Join(ctx, s.Member.Pod.IP, wire.Join{
			For: d.access.Hostname(s.Member), Seeds: append(d.hostnames(s.Seeds), s.ForeignSeeds...),
			Replace: s.Replaces.Address, AllocateFor: s.AllocateFor, Compatibility: s.Compatibility,
		})
	case planner.Run:
		s.Task.For = d.access.Hostname(s.Member)
		return d.agents.Run(ctx, s.Member.Pod.IP, s.Task)
	case planner.SetSeeds:
		return d.agents.SetSeeds(ctx, s.Member.Pod.IP, append(d.hostnames(s.Seeds), s.ForeignSeeds...))
	default:
		return errors.New("a Cassandra member has no such step")
	}
}

func (d *driver) hostnames(members []*plan.Member) (names []string) {
	for _, m := range members {
		names = append(names, d.access.Hostname(m))
	}
	return names
}

func (d *driver) Receipt(ctx context.Context, m *plan.Member) (credentials.Receipt, error) {
	return d.agents.Receipt(ctx, m.Pod.IP)
}

func (*driver) Close() {}
