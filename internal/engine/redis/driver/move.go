package driver

import (
	"context"
	"fmt"

	"theseus.dev/theseus/internal/engine/redis/planner"
)

// transfer is the two ends of a move.
type transfer struct {
	from, to *server
	throttle *throttle
}

func (d *Driver) moveAll(ctx context.Context, steps []planner.MoveSlots) error {
	err := inParallel(steps, func(step planner.MoveSlots) error { return failed(step, d.move(ctx, step)) })
	for _, s := range d.seen.servers {
		s.closeLanes()
	}
	return err
}

func (d *Driver) move(ctx context.Context, step planner.MoveSlots) error {
	from, to, err := d.seen.pair(step.From, step.To)
	if err != nil {
		return err
	}
	if from == to || !from.self.primary || !to.self.primary {
		return fmt.Errorf("%s and %s are not two primaries", from.Member, to.Member)
	}
	// A primary refuses keys and clients for some seconds after it starts or joins.
	if !step.Underway && (!from.serving || !to.serving) {
		return pause(ctx, holdTime)
	}
	t := transfer{from, to, &d.throttle}
	if step.Protocol != planner.Classic {
		return atomicMove{t, step.Protocol, d.options.ControlPassword, &d.failures}.run(ctx, step)
	}
	return d.moveClassic(ctx, t, step)
}
