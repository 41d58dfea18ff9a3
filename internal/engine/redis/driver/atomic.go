package driver

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"sync"
	"time"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/engine/redis/wire"
)

const (
	// jobPeriod is how much of the rate limit one job may take. Each costs the source a fork.
	jobPeriod = time.Second
	// watchTime is how long a job is watched in one pass, so that the next can follow it at once.
	watchTime = 500 * time.Millisecond
)

// atomicMove is a move that the servers carry out as a job.
type atomicMove struct {
	transfer
	protocol planner.Migration
	password string
	reported *reportedJobs
}

// reportedJobs holds, for each pair of members, the last job whose failure was returned.
type reportedJobs struct {
	mu    sync.Mutex
	names map[[2]string]string
}

func (r *reportedJobs) isNews(t transfer, j job) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.names == nil {
		r.names = map[[2]string]string{}
	}
	pair := [2]string{t.from.Member, t.to.Member}
	news := r.names[pair] != j.name
	r.names[pair] = j.name
	return news
}

func (m atomicMove) run(ctx context.Context, step planner.MoveSlots) error {
	last, found := latestJob(m.runner().jobs, m.from.self.id, m.to.self.id)
	if step.Underway || found && !last.ended {
		return m.watch(ctx)
	}
	// A job that failed between two passes must not be started again in silence.
	if found && !last.succeeded && m.reported.isNews(m.transfer, last) {
		return m.failure(last)
	}
	slots := step.Slots.Minus(m.to.self.slots)
	count, err := m.throttle.take(ctx, slots.Count(), jobPeriod)
	if err != nil || count == 0 {
		return err
	}
	if err := m.admitSource(ctx); err != nil {
		return err
	}
	if err := m.runner().Do(ctx, m.command(slots.Lowest(count))...).Err(); err != nil {
		return err
	}
	return m.watch(ctx)
}

// admitSource lets a Valkey source log in to the target, which it does as its shard's replication
// user. That user may do all there but replicate, and is gone when the target restarts.
func (m atomicMove) admitSource(ctx context.Context) error {
	if m.protocol != planner.AtomicExport {
		return nil
	}
	source, sourceErr := m.from.replicationUser(ctx)
	target, targetErr := m.to.replicationUser(ctx)
	if err := cmp.Or(sourceErr, targetErr); err != nil || source == target {
		return err
	}
	hash := fmt.Sprintf("#%x", sha256.Sum256([]byte(m.password)))
	return m.to.Do(ctx, "ACL", "SETUSER", source, "on", hash, "~*", "&*", "+@all", "-psync", "-sync").Err()
}

// runner is the end that is told to start the job.
func (m atomicMove) runner() *server {
	if m.protocol == planner.AtomicImport {
		return m.to
	}
	return m.from
}

func (m atomicMove) command(slots planner.Slots) wire.Command {
	if m.protocol == planner.AtomicImport {
		return withRanges(slots, "CLUSTER", "MIGRATION", "IMPORT")
	}
	return append(withRanges(slots, "CLUSTER", "MIGRATESLOTS", "SLOTSRANGE"), "NODE", m.to.self.id)
}

func (m atomicMove) watch(ctx context.Context) error {
	listJobs, _ := jobsCommand(m.protocol)
	_, err := poll(ctx, watchTime, func() (bool, error) {
		jobs, err := readJobs(m.protocol, m.runner().Do(ctx, listJobs...))
		j, found := latestJob(jobs, m.from.self.id, m.to.self.id)
		switch {
		case !found || j.succeeded:
			return true, err
		case j.ended && !m.reported.isNews(m.transfer, j):
			return true, nil
		case j.ended || j.Problem != "":
			return true, m.failure(j)
		}
		return false, nil
	})
	return err
}

func (m atomicMove) failure(j job) error {
	return fmt.Errorf("moving slots %s from %s failed: %s", j.Slots, m.from.Member, j.Problem)
}
