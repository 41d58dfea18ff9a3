package redismodel

import (
	"errors"
	"fmt"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/test/sim"
)

// transfer is the two ends of a move.
type transfer struct {
	*Driver
	from, to *server
}

// move may take only some of the slots, as the real driver does under a limit of time or rate.
func (d *Driver) move(step planner.MoveSlots) error {
	t := transfer{d, d.server(step.From.Name), d.server(step.To.Name)}
	if t.from == nil || t.to == nil {
		return errNoAnswer
	}
	from, to := d.seen.Answered[step.From.Name], d.seen.Answered[step.To.Name]
	if step.Underway {
		return t.resume(step.Slots, from.Slots, to.Slots)
	}
	if !from.Serving || !to.Serving {
		return nil
	}
	batch := step.Slots.Lowest(sim.Pick(d.model.Env, d.model.batches...))
	if step.Protocol != planner.Classic {
		j := job{from: t.from, to: t.to, slots: batch, protocol: step.Protocol}
		return d.send(j.runner(), fmt.Sprintf("%s %s from %s to %s", j.protocol, batch, t.from.id, t.to.id), func() error { return d.model.startJob(j) })
	}
	if err := t.open(batch, batch); err != nil {
		return err
	}
	return t.finish(batch, t.claim)
}

func (t transfer) resume(slots, onSource, onTarget planner.Slots) error {
	arrived, pending := slots.Common(onTarget), slots.Minus(onTarget)
	misread := pending.Common(onSource)
	if known := t.to.entryOf(t.from.node); known != nil {
		misread = misread.Minus(known.slots)
	}
	if err := t.setSlots(t.to, misread, "NODE "+t.from.id, func() error { return t.to.setOwner(misread, t.from.node) }); err != nil {
		return err
	}
	if err := t.open(pending, pending.Common(onSource)); err != nil {
		return err
	}
	return errors.Join(t.finish(arrived, t.stabilize), t.finish(pending, t.claim))
}

func (t transfer) setSlots(s *server, slots planner.Slots, change string, do func() error) error {
	if len(slots) == 0 {
		return nil
	}
	return t.send(s, fmt.Sprintf("SETSLOT %s %s", slots, change), do)
}

func (t transfer) open(onTarget, onSource planner.Slots) error {
	if err := t.setSlots(t.to, onTarget, "IMPORTING "+t.from.id, func() error { return t.to.setImporting(onTarget, t.from.node) }); err != nil {
		return err
	}
	return t.setSlots(t.from, onSource, "MIGRATING "+t.to.id, func() error { return t.from.setMigrating(onSource, t.to.node) })
}

// finish closes the slots that the source is seen to have emptied, on the target first.
func (t transfer) finish(slots planner.Slots, closeOnTarget func(planner.Slots) error) error {
	emptied, drainErr := t.drain(slots)
	if err := closeOnTarget(emptied); err != nil {
		return errors.Join(drainErr, err)
	}
	err := t.setSlots(t.from, emptied, "NODE "+t.to.id, func() error { return t.from.setOwner(emptied, t.to.node) })
	if errors.Is(err, errOnlyPrimary) {
		err = nil
	}
	return errors.Join(drainErr, err)
}

func (t transfer) claim(slots planner.Slots) error {
	return t.setSlots(t.to, slots, "NODE "+t.to.id, func() error { return t.to.setOwner(slots, t.to.node) })
}

func (t transfer) stabilize(slots planner.Slots) error {
	return t.setSlots(t.to, slots, "STABLE", func() error { return t.to.setStable(slots) })
}

// drain now and then runs out of time with half of the keys moved.
func (t transfer) drain(slots planner.Slots) (emptied planner.Slots, err error) {
	if !t.from.keys.in(slots).empty() {
		err = t.send(t.from, "MIGRATE to "+t.to.id, func() error {
			moved := t.from.keys.in(slots)
			if t.model.Chance(0.3) {
				moved = moved.half()
			}
			return t.from.migrate(moved, t.to)
		})
	}
	if !t.from.alive() || t.from.hidden || t.from.loading {
		return nil, errNoAnswer
	}
	return slots.Minus(t.from.keys.slots()), err
}
