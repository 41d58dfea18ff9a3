package cassandraagent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine/cassandra/agent/jolokia"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

const (
	keptResults = 48
	// deathWait is how long it may take to learn that a server that fell silent has ended.
	deathWait = 3 * time.Second
)

// tasks holds the one that runs. Those that have ended are in the marks.
type tasks struct {
	mu      sync.Mutex
	running *wire.Result
	// unstored is the result of the last task, if the volume had no room for it.
	unstored *wire.Result
	cancel   func()
	stopped  bool
}

// job is a task under way.
type job struct {
	*member
	wire.Task
	// before is the cluster as the task found it. Only what had happened by then is settled.
	before sight
	// step names the keyspace that it has come to.
	step string
}

func (m *member) take(ctx context.Context, task wire.Task) error {
	if err := m.checkFor(task.For); err != nil {
		return err
	}
	t := &m.tasks
	t.mu.Lock()
	defer t.mu.Unlock()
	work := workOf(task.Kind)
	switch s := m.server.Load(); {
	case t.running != nil && t.running.ID == task.ID:
		return nil
	case t.running != nil:
		return fmt.Errorf("the task %s is still running", t.running.ID)
	case task.ID == "":
		return errors.New("the task has no ID")
	case work == nil:
		return fmt.Errorf("this agent knows no task of the kind %q", task.Kind)
	case t.stopped || s == nil || !s.up.Load():
		return errors.New("the server is not running")
	}
	// If a restart cuts this run short, an earlier one must not pass for it.
	if err := m.volume.mark(func(k *marks) { k.Results = without(k.Results, task.ID) }); err != nil {
		return err
	}
	t.running, t.unstored = &wire.Result{ID: task.ID, Kind: task.Kind}, nil
	t.cancel = background(context.WithoutCancel(ctx), func(ctx context.Context) { (&job{member: m, Task: task}).do(ctx, work) })
	return nil
}

func (j *job) do(ctx context.Context, work func(*job, context.Context) error) {
	j.say("task %s: %s", j.ID, j.Kind)
	var err error
	if j.before, err = j.look(ctx); err == nil && j.Schema != "" && j.Schema != j.before.schema {
		err = errors.New("the schema has changed since this was planned")
	} else if err == nil {
		err = work(j, ctx)
	}
	if errors.Is(err, jolokia.ErrNoAnswer) {
		agent.Pause(ctx, deathWait)
	}
	result := wire.Result{ID: j.ID, Kind: j.Kind, Ended: time.Now().Unix()}
	if err != nil {
		result.Error = j.describe(err)
		j.say("task %s failed: %s", j.ID, result.Error)
	}
	j.tasks.mu.Lock()
	defer j.tasks.mu.Unlock()
	if err != nil && ctx.Err() != nil {
		return // It was cut short, and is to be given again.
	}
	j.tasks.running = nil
	if err := j.volume.mark(func(k *marks) { j.record(k, result) }); err != nil {
		result.Error = j.describe(err)
		j.tasks.unstored = &result
	}
}

func (j *job) record(k *marks, result wire.Result) {
	k.Results = append(k.Results[max(0, len(k.Results)+1-keptResults):], result)
	if result.Error == "" && j.Kind == wire.Rebuild {
		k.Unfilled = slices.DeleteFunc(slices.Clone(k.Unfilled), func(name string) bool { return slices.Contains(j.Keyspaces, name) })
	}
	if result.Error != "" || len(j.Keyspaces) > 0 {
		return
	}
	switch j.Kind {
	case wire.Cleanup:
		k.Tokens = j.before.tokens
	case wire.Repair:
		k.Unrepaired, k.Repaired = false, result.Ended
	case wire.Rebuild:
		k.Unbuilt = k.Unbuilt && j.before.authFactor == 0
	case wire.RepairLogins:
		k.AuthFactor = j.before.authFactor
	case wire.UpgradeSSTables:
		k.OldFormats = writesOldFormats(k.Ran)
	}
}

func (j *job) progress(format string, args ...any) {
	j.tasks.mu.Lock()
	defer j.tasks.mu.Unlock()
	j.tasks.running.Progress = fmt.Sprintf(format, args...)
}

func (m *member) results() []wire.Result {
	m.tasks.mu.Lock()
	defer m.tasks.mu.Unlock()
	results := slices.Clone(m.volume.read().Results)
	for _, result := range []*wire.Result{m.tasks.unstored, m.tasks.running} {
		if result != nil {
			results = append(results, *result)
		}
	}
	return results
}

// stop abandons the running task, and takes no other.
func (t *tasks) stop() {
	t.mu.Lock()
	t.stopped = true
	cancel := t.cancel
	t.mu.Unlock()
	if cancel != nil {
		cancel()
	}
}

func without(results []wire.Result, id string) []wire.Result {
	return slices.DeleteFunc(results, func(r wire.Result) bool { return r.ID == id })
}

func workOf(kind wire.Kind) func(*job, context.Context) error {
	return map[wire.Kind]func(*job, context.Context) error{
		wire.Decommission:     (*job).decommission,
		wire.RemoveNode:       (*job).removeNode,
		wire.Replicate:        (*job).replicate,
		wire.SetCompatibility: (*job).setCompatibility,
		wire.OweRepair:        (*job).oweRepair,
		wire.OweRebuild:       (*job).oweRebuild,
		wire.Extend:           (*job).extend,
		wire.Compact:          (*job).compact,
		wire.Flush:            (*job).flush,
		wire.Cleanup:          (*job).cleanup,
		wire.UpgradeSSTables:  (*job).upgradeSSTables,
		wire.Rebuild:          (*job).rebuild,
		wire.Repair:           (*job).repair,
		wire.RepairLogins:     (*job).repairLogins,
	}[kind]
}
