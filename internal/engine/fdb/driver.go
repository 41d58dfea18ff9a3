package fdb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/fdb/planner"
	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/internal/plan"
)

// Agents reaches the agents of one cluster by their pods' addresses.
type Agents interface {
	State(ctx context.Context, ip string) (wire.State, error)
	Database(ctx context.Context, ip string) (wire.Database, error)
	Proof(ctx context.Context, ip string) (wire.Proof, error)
	Receipt(ctx context.Context, ip string) (credentials.Receipt, error)
	Join(ctx context.Context, ip string, join wire.Join) error
	Order(ctx context.Context, ip string, order wire.Order) error
}

// driver implements engine.Driver.
type driver struct {
	agents Agents
	access engine.Access
	// parallel bounds the questions in flight.
	parallel int
	// witness is the member that was last asked about the database. It also takes the orders, so
	// that what it says is never older than they are.
	witness *plan.Member
	// doubted is true if it got no answer from the database.
	doubted bool
}

// NewDriver returns one that asks so many agents at a time.
func NewDriver(agents Agents, access engine.Access, parallel int) engine.Driver {
	return &driver{agents: agents, access: access, parallel: parallel}
}

func (d *driver) Observe(ctx context.Context, c v1alpha1.Cluster, cluster *plan.Cluster) engine.Model {
	states, silent := engine.AskAll(cluster.Members, d.parallel, func(m *plan.Member) (*wire.State, error) {
		state, err := d.agents.State(ctx, m.Pod.IP)
		if err == nil && state.Hostname != d.access.Hostname(m) {
			err = fmt.Errorf("its address is now that of %s", state.Hostname)
		}
		return &state, err
	})
	servers := &planner.Servers{Answered: states, Silent: silent}
	if d.witness = d.chooseWitness(cluster, states); d.witness != nil {
		d.readDatabase(ctx, servers)
	}
	return newModel(c, servers)
}

// chooseWitness keeps to one that gets answers. A member may be cut off, have an old cluster file
// or speak another protocol, so otherwise each has its turn.
func (d *driver) chooseWitness(cluster *plan.Cluster, states map[string]*wire.State) *plan.Member {
	running := plan.Filter(cluster.Members, func(m *plan.Member) bool { return states[m.Name] != nil && states[m.Name].Run != "" })
	if len(running) == 0 {
		return nil
	}
	if d.witness == nil {
		// The eldest has followed the most changes of coordinators.
		return slices.MaxFunc(running, func(a, b *plan.Member) int {
			return cmp.Compare(states[a.Name].UptimeSeconds, states[b.Name].UptimeSeconds)
		})
	}
	next := slices.IndexFunc(running, func(m *plan.Member) bool {
		return m.Number > d.witness.Number || (m.Number == d.witness.Number && !d.doubted)
	})
	return running[max(next, 0)]
}

func (d *driver) readDatabase(ctx context.Context, into *planner.Servers) {
	db, err := d.agents.Database(ctx, d.witness.Pod.IP)
	if err == nil && db.Available && db.Connection.Description != into.Answered[d.witness.Name].Connection.Description {
		err = errors.New("its address is now that of another database's member")
	}
	if err != nil {
		db = wire.Database{Problem: fmt.Sprintf("asking %s: %v", d.witness.Name, err)}
	}
	d.doubted = !db.Answered && !db.Pending
	into.Database, into.Coordinators, into.Unreachable = db, d.members(db.Connection.Coordinators), d.members(db.Unreachable)
	if db.Available && (len(db.Excluded) > 0 || slices.ContainsFunc(db.Processes, func(p wire.Process) bool { return p.Excluded })) {
		if into.Proof, err = d.agents.Proof(ctx, d.witness.Pod.IP); err != nil {
			into.Proof = wire.Proof{Draining: true}
		}
	}
}

func (d *driver) members(addresses []string) (names []string) {
	for _, address := range addresses {
		if member, ours := d.access.MemberAt(wire.Hostname(address)); ours {
			address = member
		}
		names = append(names, address)
	}
	return names
}

func (d *driver) addresses(members []*plan.Member) (addresses []string) {
	for _, m := range members {
		addresses = append(addresses, wire.Address(d.access.Hostname(m), d.access.TrustedCAs != ""))
	}
	return addresses
}

func (d *driver) Start(ctx context.Context, steps []plan.Step) error {
	var orders []planner.Order
	joins := slices.DeleteFunc(slices.Clone(steps), func(step plan.Step) bool {
		order, ok := step.(planner.Order)
		if ok {
			orders = append(orders, order)
		}
		return ok
	})
	return errors.Join(engine.StartAll(joins, d.parallel, func(step plan.Step) error { return d.join(ctx, step) }), d.order(ctx, orders))
}

func (d *driver) join(ctx context.Context, step plan.Step) error {
	switch s := step.(type) {
	case planner.Found:
		return d.agents.Join(ctx, s.Member.Pod.IP, wire.Join{For: d.access.Hostname(s.Member), Connection: d.firstConnection(s)})
	case planner.Join:
		return d.agents.Join(ctx, s.Member.Pod.IP, wire.Join{For: d.access.Hostname(s.Member), Connection: s.Connection})
	default:
		return errors.New("a FoundationDB member has no such step")
	}
}

// firstConnection names the database after its founder's claim, which no other can have had.
func (d *driver) firstConnection(s planner.Found) wire.Connection {
	id := strings.ReplaceAll(s.Member.Claim.UID, "-", "")
	cluster := s.Member.Name[:strings.LastIndex(s.Member.Name, "-")]
	return wire.Connection{Description: strings.ReplaceAll(cluster, "-", "_") + "_" + id[max(0, len(id)-12):], ID: id, Coordinators: d.addresses(s.Coordinators)}
}

// order sends steps, which are of one kind, as one order.
func (d *driver) order(ctx context.Context, steps []planner.Order) error {
	if len(steps) == 0 {
		return nil
	}
	first := steps[0]
	order := wire.Order{
		For: d.access.Hostname(d.witness), Kind: first.Kind, Configuration: first.Configuration, Coordinators: d.addresses(first.Coordinators), Domain: first.Domain,
	}
	if order.Kind == wire.Exclude || order.Kind == wire.Include {
		for _, step := range steps {
			if step.Process != "" {
				order.Processes = append(order.Processes, step.Process)
			} else {
				order.Members = append(order.Members, step.Member.Name)
			}
		}
	}
	if err := d.agents.Order(ctx, d.witness.Pod.IP, order); err != nil {
		return fmt.Errorf("%s, through %s: %w", order.Kind, d.witness.Name, err)
	}
	return nil
}

func (d *driver) Receipt(ctx context.Context, m *plan.Member) (credentials.Receipt, error) {
	return d.agents.Receipt(ctx, m.Pod.IP)
}

func (*driver) Close() {}
