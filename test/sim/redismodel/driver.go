package redismodel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/test/sim"
)

// Driver sends the commands that the real one sends, in the same order. It lacks the real one's
// second opinions, so that a wrong plan shows.
type Driver struct {
	model *Model
	line  sim.Line
	view  view
	seen  *planner.Servers
	// epoch is the latest that any server knew, or that has been handed out since.
	epoch int64
}

// NewDriver returns a driver that reaches the servers through the line.
func (m *Model) NewDriver(line sim.Line) *Driver { return &Driver{model: m, line: line} }

// Observe asks the server at each member's address.
func (d *Driver) Observe(addresses map[string]string) *planner.Servers {
	d.view, d.seen, d.epoch = nil, &planner.Servers{}, 0
	_ = d.line.Read(func() { d.view, d.seen = d.model.look(addresses) }) // a dead operator sees nothing
	for _, s := range d.view {
		d.epoch = max(d.epoch, s.currentEpoch)
	}
	return d.seen
}

// Start starts one wave on the servers last observed.
func (d *Driver) Start(_ context.Context, steps []plan.Step) error {
	var errs []error
	for _, step := range slices.SortedStableFunc(slices.Values(steps), func(a, b plan.Step) int { return cmp.Compare(turn(a), turn(b)) }) {
		errs = append(errs, d.start(step))
	}
	return errors.Join(errs...)
}

func turn(step plan.Step) int {
	switch step.(type) {
	case planner.Failover:
		return 1
	case planner.MoveSlots:
		return 2
	case planner.Meet:
		return 3
	default:
		return 0
	}
}

func (d *Driver) start(step plan.Step) error {
	switch step := step.(type) {
	case planner.AssignSlots:
		return d.assignSlots(step)
	case planner.Replicate:
		return d.replicate(step)
	case planner.Failover:
		return d.failOver(step)
	case planner.Promote:
		return d.promote(step)
	case planner.Inherit:
		return d.inherit(step)
	case planner.MoveSlots:
		return d.move(step)
	case planner.Meet:
		return d.meet(step)
	case planner.Forget:
		return d.forget(step)
	case plan.Configure:
		s := d.server(step.Member.Name)
		return d.send(s, fmt.Sprint("CONFIG SET ", step.Keys), func() error { return s.configure(step.Keys, step.Settings) })
	}
	d.model.Failf("the model does not know the step %T", step)
	return nil
}

// server returns nil for a member that did not answer.
func (d *Driver) server(member string) *server {
	if i := slices.IndexFunc(d.view, func(s *server) bool { return s.member == member }); i >= 0 {
		return d.view[i]
	}
	return nil
}

var errNoAnswer = errors.New("the server does not answer")

// send reaches only the very process that was observed, as a connection does.
func (d *Driver) send(s *server, command string, do func() error) error {
	if s == nil {
		return errNoAnswer
	}
	return d.line.Command(s.id+" "+command, func() error {
		if !s.alive() || s.hidden {
			return errNoAnswer
		}
		err := do()
		if err == nil {
			d.model.Changed()
		}
		return err
	})
}

func (d *Driver) giveEpoch(s *server) error {
	if s == nil || !s.isFresh() {
		return nil
	}
	d.epoch++
	return d.send(s, "SET-CONFIG-EPOCH", func() error {
		if s.isFresh() {
			s.self.epoch, s.currentEpoch = d.epoch, max(s.currentEpoch, d.epoch)
		}
		return nil
	})
}

func (d *Driver) assignSlots(step planner.AssignSlots) error {
	s := d.server(step.Member.Name)
	if err := d.giveEpoch(s); err != nil {
		return err
	}
	return d.send(s, "ADDSLOTSRANGE "+step.Slots.String(), func() error { return s.addSlots(step.Slots) })
}

func (d *Driver) replicate(step planner.Replicate) error {
	s, primary := d.server(step.Member.Name), d.server(step.Primary.Name)
	if primary == nil {
		return errNoAnswer
	}
	return d.send(s, "REPLICATE "+primary.id, func() error {
		s.refusesReplicas, primary.refusesReplicas = false, false
		return s.replicateOf(primary.node)
	})
}

// failOver looks again as the real driver does, but objects only to what has changed since the plan.
func (d *Driver) failOver(step planner.Failover) error {
	from, to := d.server(step.From.Name), d.server(step.To.Name)
	if from == nil || to == nil {
		return errNoAnswer
	}
	return d.send(to, "FAILOVER", func() error {
		if d.seen.Answered[to.member].Synced && !to.copies(from) {
			return errors.New("it is no longer a synced replica of " + from.member)
		}
		return to.failOver()
	})
}

func (d *Driver) promote(step planner.Promote) error {
	s := d.server(step.Member.Name)
	return d.send(s, fmt.Sprint("FAILOVER by force, unelected: ", step.Unelected), func() error {
		if idOf(s.self.follows) != d.seen.Answered[s.member].Follows {
			return nil
		}
		return s.takeOver(step.Unelected)
	})
}

func (d *Driver) inherit(step planner.Inherit) error {
	s := d.server(step.Member.Name)
	return d.send(s, fmt.Sprintf("BUMPEPOCH, SETSLOT %s NODE %s", step.Slots, step.Member.Name), func() error {
		s.bumpEpoch()
		return s.setOwner(step.Slots, s.node)
	})
}

func (d *Driver) meet(step planner.Meet) error {
	s := d.server(step.Member.Name)
	var peers []*server
	for _, name := range step.Peers {
		if peer := d.server(name); peer != nil {
			peers = append(peers, peer)
		}
	}
	for _, party := range append(peers, s) {
		if err := d.giveEpoch(party); err != nil {
			return err
		}
	}
	return d.send(s, fmt.Sprint("MEET ", step.Peers), func() error {
		for _, peer := range peers {
			s.meet(peer)
		}
		return nil
	})
}

func (d *Driver) forget(step planner.Forget) error {
	var errs []error
	n := d.model.nodes[slices.IndexFunc(d.model.nodes, func(n *node) bool { return n.id == step.ID })]
	for _, s := range d.view {
		if s.entryOf(n) != nil && s.self.follows != n {
			errs = append(errs, d.send(s, "FORGET "+n.id, func() error { return s.forgetNode(n) }))
		}
	}
	return errors.Join(errs...)
}
