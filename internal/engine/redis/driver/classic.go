package driver

import (
	"context"
	"errors"
	"fmt"
	"time"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/engine/redis/wire"
	"theseus.dev/theseus/internal/plan"
)

const (
	// A batch is at most batchSlots slots, and fewer if they would hold more than batchKeys keys.
	batchSlots = 128
	batchKeys  = 16384
	// batchPeriod is how much of the rate limit one batch may take.
	batchPeriod = 100 * time.Millisecond
)

// classicMove moves keys through open slots. At every point one of the two ends has a mark on a
// slot that is not finished, so the next observation finds what a crash left.
type classicMove struct {
	transfer
	password string
	deadline time.Time
}

func (d *Driver) moveClassic(ctx context.Context, t transfer, step planner.MoveSlots) error {
	if t.from.otherDatabases {
		return &plan.RefusedError{
			Reason:  plan.ReasonUnsafe,
			Message: t.from.Member + " has keys outside database 0, which only atomic migration moves",
		}
	}
	m := classicMove{t, d.options.ControlPassword, time.Now().Add(timeSlice)}
	if !step.Underway {
		return m.run(ctx, step.Slots.Minus(t.to.self.slots))
	}
	if taken := t.ownedByOthers(step.Slots); len(taken) > 0 {
		return fmt.Errorf("slots %s are open between %s and %s, but a third node owns them", taken, t.from.Member, t.to.Member)
	}
	return m.resume(ctx, step.Slots)
}

// ownedByOthers returns those of the slots that neither end claims and one gives to a third node.
func (t transfer) ownedByOthers(slots planner.Slots) planner.Slots {
	var others planner.Slots
	for _, end := range []*server{t.from, t.to} {
		for id, n := range end.nodes {
			if id != t.from.self.id && id != t.to.self.id {
				others = others.Plus(slots.Common(n.slots))
			}
		}
	}
	return others.Minus(t.to.self.slots).Minus(t.from.self.slots)
}

func (m classicMove) run(ctx context.Context, slots planner.Slots) error {
	if lacking := slots.Minus(m.from.self.slots); len(lacking) > 0 {
		return fmt.Errorf("%s does not own slots %s", m.from.Member, lacking)
	}
	for len(slots) > 0 && time.Now().Before(m.deadline) {
		count, err := m.throttle.take(ctx, min(slots.Count(), m.batchSize()), batchPeriod)
		if err != nil || count == 0 {
			return err
		}
		batch := slots.Lowest(count)
		if err := m.open(ctx, batch, batch); err != nil {
			return err
		}
		if err := m.finish(ctx, batch, briskly); err != nil {
			return err
		}
		slots = slots.Minus(batch)
	}
	return nil
}

// batchSize keeps slots from staying open for long, since commands on several keys may fail there.
func (m classicMove) batchSize() int {
	keysPerSlot := int(m.from.keys)/m.from.self.slots.Count() + 1
	return min(batchSlots, max(1, batchKeys/keysPerSlot))
}

// resume finishes open slots. It is not throttled: they were counted when they were opened.
func (m classicMove) resume(ctx context.Context, slots planner.Slots) error {
	nodeTimeout, err := m.from.nodeTimeout(ctx)
	if err != nil {
		return err
	}
	arrived, pending := slots.Common(m.to.self.slots), slots.Minus(m.to.self.slots)
	if err := m.nameSource(ctx, pending.Common(m.from.self.slots)); err != nil {
		return err
	}
	if err := m.open(ctx, pending, pending.Common(m.from.self.slots)); err != nil {
		return err
	}
	return errors.Join(m.release(ctx, arrived, patiently(nodeTimeout)), m.finish(ctx, pending, patiently(nodeTimeout)))
}

// nameSource tells the target of a source that has failed over. Redis ignores gossip about slots
// that it imports, so it would take their owner for failed and refuse every key.
func (m classicMove) nameSource(ctx context.Context, slots planner.Slots) error {
	if known := m.to.nodes[m.from.self.id]; known != nil {
		slots = slots.Minus(known.slots)
	}
	return m.to.setSlots(ctx, numbers(slots), "NODE", m.from.self.id)
}

// open marks the target first, since the source's mark sends clients there.
func (m classicMove) open(ctx context.Context, onTarget, onSource planner.Slots) error {
	if err := m.to.setSlots(ctx, numbers(onTarget), "IMPORTING", m.from.self.id); err != nil {
		return err
	}
	return m.from.setSlots(ctx, numbers(onSource), "MIGRATING", m.to.self.id)
}

// finish hands over each slot that the source is seen to have emptied. It stays empty, since the
// mark sends new keys to the target.
func (m classicMove) finish(ctx context.Context, slots planner.Slots, p pace) error {
	emptied, drainErr := m.drain(ctx, numbers(slots), p)
	if err := m.to.claim(ctx, emptied); err != nil {
		return errors.Join(drainErr, err)
	}
	return errors.Join(drainErr, m.disown(ctx, emptied))
}

// release tidies up after slots that the target already owns. Its values are then the newer ones,
// so keys left on the source replace nothing.
func (m classicMove) release(ctx context.Context, slots planner.Slots, p pace) error {
	p.replace = false
	emptied, drainErr := m.drain(ctx, numbers(slots), p)
	if err := m.to.setSlots(ctx, emptied, "STABLE"); err != nil {
		return errors.Join(drainErr, err)
	}
	return errors.Join(drainErr, m.disown(ctx, emptied))
}

// disown accepts a source that has become a replica on losing its last slot.
func (m classicMove) disown(ctx context.Context, slots []int) error {
	err := m.from.setSlots(ctx, slots, "NODE", m.to.self.id)
	if wire.Said(err, "SETSLOT only with") {
		return nil
	}
	return err
}

func numbers(slots planner.Slots) []int {
	all := make([]int, 0, slots.Count())
	for _, r := range slots {
		for slot := r.First; slot <= r.Last; slot++ {
			all = append(all, slot)
		}
	}
	return all
}
