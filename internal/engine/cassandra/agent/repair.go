package cassandraagent

import (
	"context"
	"errors"
	"strings"
	"time"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine/cassandra/agent/jolokia"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

const (
	firstRepairPoll = 50 * time.Millisecond
	repairPoll      = 2 * time.Second
	// repairSilence is how long a repair may have no status, as it has while it waits for a thread.
	repairSilence = 10 * time.Minute
)

func (j *job) repair(ctx context.Context) error { return j.repairEach(ctx, j.Keyspaces) }

func (j *job) repairLogins(ctx context.Context) error {
	return j.repairEach(ctx, []string{wire.AuthKeyspace, wire.DistributedKeyspace})
}

func (j *job) repairEach(ctx context.Context, names []string) error {
	here := func(k keyspace) bool {
		return !k.local() && (k.strategy != byDatacenter || k.factors[j.Datacenter] > 0)
	}
	return j.each(ctx, names, here, func(name string) error {
		var command int
		options := map[string]string{"incremental": "false", "parallelism": "parallel", "ignoreUnreplicatedKeyspaces": "true"}
		// The server numbers no command if there is nothing to repair.
		if err := j.jmx.Do(ctx, jolokia.Call(&command, storageService, "repairAsync", name, options)); err != nil || command == 0 {
			return err
		}
		return j.awaitRepair(ctx, command)
	})
}

// awaitRepair outlasts a failed read, since the repair goes on all the same.
func (j *job) awaitRepair(ctx context.Context, command int) error {
	heard := time.Now()
	for wait := firstRepairPoll; agent.Pause(ctx, wait); wait = min(2*wait, repairPoll) {
		var (
			status    []string // the outcome, and then messages
			validated int64
		)
		err := j.ask(ctx,
			jolokia.Call(&status, storageService, "getParentRepairStatus", command),
			jolokia.Read(&validated, metricsOf+"Table,name=BytesValidated", "Count").Optional())
		switch {
		case err != nil || len(status) == 0:
			if time.Since(heard) > repairSilence {
				return errors.Join(errors.New("the server has lost track of the repair"), err)
			}
		case status[0] == "COMPLETED":
			return nil
		case status[0] == "FAILED":
			return errors.New("the repair failed: " + strings.Join(status[1:], ": "))
		default:
			heard = time.Now()
			j.progress("%s, %d comparisons so far", j.step, validated)
		}
	}
	return ctx.Err()
}

func (j *job) oweRepair(context.Context) error {
	return j.volume.mark(func(k *marks) { k.Unrepaired = true })
}
