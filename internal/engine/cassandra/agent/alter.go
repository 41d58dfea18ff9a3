package cassandraagent

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

// wantedFactors returns those that a keyspace is to have, or nil for one that is to be left alone.
type wantedFactors func(keyspace) map[string]int

func (j *job) replicate(ctx context.Context) error {
	factors := maps.Clone(j.Factors)
	maps.DeleteFunc(factors, func(_ string, factor int) bool { return factor == 0 })
	if len(factors) == 0 {
		return errors.New("no datacenter is given a replica")
	}
	return j.alter(ctx, func(k keyspace) map[string]int {
		if !wire.IsSystemKeyspace(k.name) {
			return nil
		}
		wanted := maps.Clone(factors)
		for _, datacenter := range j.Foreign {
			if have := k.factors[datacenter]; have > 0 {
				wanted[datacenter] = have
			} else if k.name != wire.AuthKeyspace { // The server demands that one in every datacenter.
				delete(wanted, datacenter)
			}
		}
		return wanted
	})
}

func (j *job) extend(ctx context.Context) error {
	return j.alter(ctx, func(k keyspace) map[string]int {
		if !slices.Contains(j.Keyspaces, k.name) || k.strategy != byDatacenter {
			return nil
		}
		wanted := maps.Clone(j.Factors)
		maps.Copy(wanted, k.factors)
		return wanted
	})
}

func (j *job) alter(ctx context.Context, wanted wantedFactors) error {
	stale, err := j.replicatedOtherwise(ctx, wanted)
	if err != nil || len(stale) == 0 {
		return err
	}
	// The driver waits for the nodes to agree after each statement.
	run := func(s session) error {
		for i, k := range stale {
			j.progress("keyspace %s, %d of %d", k.name, i+1, len(stale))
			if err := s.run(ctx, alterReplication(k.name, wanted(k))); err != nil {
				return fmt.Errorf("keyspace %s: %w", k.name, err)
			}
		}
		return nil
	}
	if len(j.Through) > 0 {
		err = j.visit(ctx, j.Through, run)
	} else {
		err = j.withSession(j.control(), run)
	}
	if err != nil {
		return err
	}
	if stale, err = j.replicatedOtherwise(ctx, wanted); len(stale) > 0 {
		return fmt.Errorf("keyspace %s has kept its replication", stale[0].name)
	}
	return err
}

// replicatedOtherwise lists AuthKeyspace last: once that has changed, logins may fail until it is repaired.
func (j *job) replicatedOtherwise(ctx context.Context, wanted wantedFactors) (stale []keyspace, err error) {
	keyspaces, err := j.keyspaces(ctx)
	for _, k := range slices.Backward(keyspaces) {
		if factors := wanted(k); factors != nil && (k.strategy != byDatacenter || !maps.Equal(k.factors, factors)) {
			stale = append(stale, k)
		}
	}
	return stale, err
}

// alterReplication is given only names that the server has listed, which need no escape.
func alterReplication(keyspace string, factors map[string]int) string {
	options := []string{"'class': " + literal(byDatacenter)}
	for _, datacenter := range slices.Sorted(maps.Keys(factors)) {
		options = append(options, fmt.Sprintf("%s: %d", literal(datacenter), factors[datacenter]))
	}
	return `ALTER KEYSPACE "` + keyspace + `" WITH replication = {` + strings.Join(options, ", ") + "}"
}
