package cassandraagent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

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

func (j *job) replicate(ctx context.Context) error {
	factors := maps.Clone(j.Factors)
	maps.DeleteFunc(factors, func(_ string, factor int) bool { return factor == 0 })
	if len(factors) == 0 {
		return errors.New("no datacenter is given a replica")
	}
	stale, err := j.replicatedOtherwise(ctx, factors)
	if err != nil || len(stale) == 0 {
		return err
	}
	// The driver waits for the nodes to agree after each statement.
	err = j.withSession(j.control(), func(s session) error {
		for i, name := range stale {
			j.progress("keyspace %s, %d of %d", name, i+1, len(stale))
			if err := s.run(ctx, alterReplication(name, factors)); err != nil {
				return fmt.Errorf("keyspace %s: %w", name, err)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if stale, err = j.replicatedOtherwise(ctx, factors); len(stale) > 0 {
		return fmt.Errorf("keyspace %s has kept its replication", stale[0])
	}
	return err
}

// replicatedOtherwise lists AuthKeyspace last: once that has changed, logins may fail until it is repaired.
func (j *job) replicatedOtherwise(ctx context.Context, factors map[string]int) ([]string, error) {
	keyspaces, err := j.keyspaces(ctx)
	var names []string
	for _, k := range slices.Backward(keyspaces) {
		if slices.Contains(wire.SystemKeyspaces(), k.name) && (k.strategy != byDatacenter || !maps.Equal(k.factors, factors)) {
			names = append(names, k.name)
		}
	}
	return names, err
}

func alterReplication(systemKeyspace string, factors map[string]int) string {
	options := []string{"'class': " + literal(byDatacenter)}
	for _, datacenter := range slices.Sorted(maps.Keys(factors)) {
		options = append(options, fmt.Sprintf("%s: %d", literal(datacenter), factors[datacenter]))
	}
	return "ALTER KEYSPACE " + systemKeyspace + " WITH replication = {" + strings.Join(options, ", ") + "}"
}
