package redismodel

import (
	"errors"
	"slices"
	"time"

	"theseus.dev/theseus/internal/engine/redis/planner"
)

// job is an atomic move.
type job struct {
	from, to *server
	slots    planner.Slots
	protocol planner.Migration
	doneAt   time.Duration
	// problem is why an import has failed and is being tried again.
	problem string
}

// startJob is CLUSTER MIGRATION IMPORT on the target, or CLUSTER MIGRATESLOTS on the source.
func (m *Model) startJob(j job) error {
	runner := j.runner()
	switch {
	case runner.software.Migration != j.protocol:
		return errors.New("unknown command")
	case !runner.isPrimary() || runner.entryOf(j.from.node) == nil || runner.entryOf(j.to.node) == nil:
		return errUnknownNode
	case len(j.slots.Minus(runner.entryOf(j.from.node).slots)) > 0:
		return errors.New("the source does not own the slots")
	case len(runner.importing)+len(runner.migrating) > 0:
		return errors.New("all slots must be stable")
	case slices.ContainsFunc(m.jobs, j.clashes):
		return errors.New("another job is in progress")
	}
	j.doneAt = m.Within(m.syncTime)
	m.jobs = append(m.jobs, &j)
	return nil
}

func (j job) runner() *server {
	if j.protocol == planner.AtomicImport {
		return j.to
	}
	return j.from
}

func (j job) clashes(other *job) bool {
	if j.protocol == planner.AtomicImport {
		return other.to == j.to || other.from == j.to
	}
	return len(j.slots.Common(other.slots)) > 0
}

func (m *Model) stepJobs() {
	m.jobs = slices.DeleteFunc(m.jobs, func(j *job) bool {
		problem, ended := j.problem, m.stepJob(j)
		if ended || j.problem != problem {
			m.Changed()
		}
		return ended
	})
}

// stepJob returns true when the job has ended. An import outlives its source; an export does not.
func (m *Model) stepJob(j *job) bool {
	sourceFit := j.from.alive() && !j.from.loading && len(j.slots.Minus(j.from.self.slots)) == 0 && len(j.from.migrating) == 0
	switch {
	case j.to.process != j.to || !j.to.isPrimary():
		return true
	case j.protocol == planner.AtomicExport && (!sourceFit || j.to.frozen):
		return true
	case j.to.frozen:
		return false
	case !sourceFit:
		j.problem, j.doneAt = "the source cannot be reached", m.Within(m.syncTime)
		return !j.findSource()
	case m.Time < j.doneAt:
		j.problem = ""
		return false
	}
	j.finish()
	return true
}

// findSource turns to whoever the target now takes for the owner, and fails if that is not one peer.
func (j *job) findSource() bool {
	for e := range j.to.entries() {
		if e != j.to.self && len(j.slots.Minus(e.slots)) == 0 {
			if e.reachable() {
				j.from = e.node.process
			}
			return true
		}
	}
	return false
}

func (j *job) finish() {
	from, to := j.from, j.to
	to.model.Logf("%s has slots %s from %s", to.id, j.slots, from.id)
	to.store(to.keys.minus(to.keys.in(j.slots)).plus(from.keys.in(j.slots)))
	to.assign(j.slots, to.self)
	to.currentEpoch = max(to.currentEpoch, from.currentEpoch)
	to.bumpEpoch()
	from.hear(to)
	to.broadcast()
	if to.model.demotes && from.isPrimary() && len(from.self.slots) == 0 && from.entryOf(to.node) != nil {
		from.follow(to.node)
	}
}
