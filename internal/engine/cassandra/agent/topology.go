package cassandraagent

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"theseus.dev/theseus/internal/engine/cassandra/agent/jolokia"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

// decommission is judged by the mode, since the call also returns normally when it does nothing.
func (j *job) decommission(ctx context.Context) error {
	if j.before.mode == wire.Decommissioned {
		return nil
	}
	j.server.Load().askedToLeave.Store(true)
	if err := j.volume.mark(func(k *marks) { k.Leaving = true }); err != nil {
		return err
	}
	failure := j.jmx.Do(ctx, jolokia.Run(storageService, "decommission", j.Force))
	after, err := j.look(ctx)
	switch {
	case err != nil:
		return cmp.Or(failure, err)
	case after.mode == wire.Decommissioned:
		return nil
	case after.mode == wire.Normal && failure != nil && !errors.Is(failure, jolokia.ErrNoAnswer):
		// It was refused, so the member may go on starting by itself.
		return errors.Join(failure, j.volume.mark(func(k *marks) { k.Leaving = false }))
	}
	return cmp.Or(failure, fmt.Errorf("the server is still %s", after.mode))
}

func (j *job) removeNode(ctx context.Context) error {
	if j.HostID == "" {
		return errors.New("no node is named")
	}
	if _, found := j.before.node(j.HostID); !found {
		return nil
	}
	failure := j.jmx.Do(ctx, jolokia.Run(storageService, "removeNode", j.HostID))
	after, err := j.look(ctx)
	if _, found := after.node(j.HostID); found || err != nil {
		return cmp.Or(failure, err, fmt.Errorf("the ring still has %s", j.HostID))
	}
	return nil
}

func (j *job) setCompatibility(context.Context) error {
	if !hasCompatibility(j.Image.Release) {
		return fmt.Errorf("release %s has no compatibility modes", j.Image.Release)
	}
	return j.volume.try(func(k *marks) error { return k.advanceCompatibility(j.Compatibility) })
}
