package cassandraagent

import (
	"context"
	"fmt"
	"slices"

	"theseus.dev/theseus/internal/engine/cassandra/agent/jolokia"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

// rebuild goes keyspace by keyspace, since the server fails on one that the source lacks.
// One that ignores datacenters was streamed when the member joined.
func (j *job) rebuild(ctx context.Context) error {
	if j.Source == j.Datacenter || !slices.ContainsFunc(j.before.ring, func(n wire.Node) bool { return n.Datacenter == j.Source }) {
		return fmt.Errorf("the ring has no other datacenter named %q", j.Source)
	}
	shared := func(k keyspace) bool { return k.factors[j.Source] > 0 && k.factors[j.Datacenter] > 0 }
	if err := j.checkRebuild(ctx, shared); err != nil {
		return err
	}
	return j.each(ctx, j.Keyspaces, shared, func(name string) error {
		if !wire.IsSystemKeyspace(name) {
			// Each range comes from one replica, and 4.1 skips those that it has had before.
			if err := j.oweRepair(ctx); err != nil {
				return err
			}
		}
		return j.jmx.Do(ctx, jolokia.Run(storageService, "rebuild(java.lang.String,java.lang.String,java.lang.String,java.lang.String)", j.Source, name, nil, nil))
	})
}

// checkRebuild fails one that would copy nothing that was asked for, since its success would be taken for a copy.
func (j *job) checkRebuild(ctx context.Context, shared func(keyspace) bool) error {
	all, err := j.keyspaces(ctx)
	if err != nil {
		return err
	}
	for _, k := range all {
		if slices.Contains(j.Keyspaces, k.name) && !shared(k) {
			return fmt.Errorf("keyspace %s does not replicate to both %s and %s: alter it first", k.name, j.Source, j.Datacenter)
		}
	}
	users := func(k keyspace) bool { return shared(k) && !wire.IsSystemKeyspace(k.name) }
	if len(j.Keyspaces) == 0 && !j.volume.read().Unbuilt && !slices.ContainsFunc(all, users) {
		return fmt.Errorf("none of your keyspaces replicates to both %s and %s: alter them first", j.Source, j.Datacenter)
	}
	return nil
}

func (j *job) oweRebuild(context.Context) error {
	return j.volume.mark(func(k *marks) {
		k.Unfilled = slices.Compact(slices.Sorted(slices.Values(slices.Concat(k.Unfilled, j.Keyspaces))))
	})
}
