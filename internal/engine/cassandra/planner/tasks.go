package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/internal/plan"
)

// retrySeconds is how long after a task has failed it is started again.
const retrySeconds = 15

// run starts tasks, unless one of them has just failed.
func (p *planner) run(runs ...Run) plan.Decision {
	var steps []plan.Step
	for _, run := range runs {
		last := p.server(run.Member).resultOf(run.Task.ID)
		if last != nil && last.Error != "" && p.cluster.Time-last.Ended < retrySeconds {
			return plan.WaitFor(plan.Trouble, plan.ReasonTaskFailed, failure(run.Member, last)+"; it will be tried again")
		}
		steps = append(steps, run)
	}
	return plan.Do(steps...)
}

func failure(m *plan.Member, r *wire.Result) string {
	return fmt.Sprintf("%s failed on %s: %s", r.Kind, m.Name, r.Error)
}

// awaitTasks keeps the ring still under a repair or a cleanup.
func (p *planner) awaitTasks() plan.Decision {
	for _, m := range p.cluster.Members {
		if task := p.server(m).running(); task != nil {
			message := fmt.Sprintf("%s runs on %s", task.Kind, m.Name)
			if task.Progress != "" {
				message += ": " + task.Progress
			}
			return awaitStream(message, p.server(m))
		}
	}
	return plan.Decision{}
}

// wave picks those who do a task together. Work that streams is done by one member at a time, and
// work that only loads a member's own disk by one rack, so that the other replicas answer at full speed.
func (p *planner) wave(kind wire.Kind, members []*plan.Member) []*plan.Member {
	switch {
	case len(members) == 0 || kind == wire.Flush || kind == wire.SetCompatibility || kind == wire.OweRepair || kind == wire.OweRebuild:
		return members
	case kind == wire.Repair || kind == wire.RepairLogins || kind == wire.Rebuild || p.spec.Updates.Batch == v1alpha1.BatchMember:
		return members[:1]
	default:
		return plan.Filter(members, func(m *plan.Member) bool { return m.Group == members[0].Group })
	}
}

func (p *planner) runOn(members []*plan.Member, task wire.Task, reason string) plan.Decision {
	var runs []Run
	for _, m := range p.wave(task.Kind, members) {
		runs = append(runs, Run{Member: m, Task: task, Reason: reason})
	}
	return p.run(runs...)
}

func (p *planner) owing(kind wire.Kind) []*plan.Member {
	return plan.Filter(p.insiders(), func(m *plan.Member) bool { return p.l.Up(m) && !m.Leaving && slices.Contains(p.server(m).Owes, kind) })
}

// owed has the members that owe a task do it.
func (p *planner) owed(kind wire.Kind, reason string) plan.Phase {
	return func() plan.Decision { return p.runOn(p.owing(kind), wire.Task{ID: string(kind), Kind: kind}, reason) }
}

// repairHeirs comes before any other change: they have only what one replica could send them.
// It lets a rebuild reach all first, since a repair is a far slower way to fill an empty member.
func (p *planner) repairHeirs() plan.Decision {
	rebuilding := slices.ContainsFunc(p.cluster.Tasks, func(operation plan.Task) bool {
		left, failure := p.progress(operation)
		return operation.Action == v1alpha1.ActionRebuild && len(left) > 0 && failure == ""
	})
	if p.isMixed() {
		return plan.Decision{}
	}
	if rebuilding {
		return p.runOperations()
	}
	return p.owed(wire.Repair, "it has what one replica could send it")()
}

func (p *planner) cleanUp() plan.Decision {
	return p.owed(wire.Cleanup, "it has given ranges to new members")()
}

// runOperations does the work of the oldest Operation that has some left.
func (p *planner) runOperations() plan.Decision {
	for _, operation := range p.cluster.Tasks {
		if left, failure := p.progress(operation); failure == "" {
			task := wire.Task{ID: operation.ID, Kind: kindOf(operation.Action), Keyspaces: operation.Keyspaces, Source: operation.Source}
			if d := p.runOn(plan.Filter(left, p.l.Up), task, "Operation "+operation.Operation); !d.Idle() {
				return d
			}
		}
	}
	return plan.Decision{}
}

func kindOf(action v1alpha1.Action) wire.Kind { return wire.Kind(strings.ToLower(string(action))) }

// progress lists the members that are not seen to have done an Operation's work, and says why one could not.
func (r *ring) progress(operation plan.Task) (left []*plan.Member, failed string) {
	for _, m := range plan.Filter(r.cluster.Members, func(m *plan.Member) bool { return slices.Contains(operation.Members, m.Name) }) {
		switch result := r.server(m).resultOf(operation.ID); {
		case result == nil || result.Ended == 0:
			left = append(left, m)
		case result.Error != "":
			left, failed = append(left, m), cmp.Or(failed, failure(m, result))
		}
	}
	return left, failed
}

// Tasks says how far the running Operations have come.
func (e *Engine) Tasks(c *plan.Cluster) (tasks []v1alpha1.TaskStatus) {
	r := &ring{cluster: c, seen: e.servers}
	for _, operation := range c.Tasks {
		left, failed := r.progress(operation)
		tasks = append(tasks, v1alpha1.TaskStatus{Run: operation.ID, Left: int32(len(left)), Failure: failed}) //nolint:gosec // members are far fewer
	}
	return tasks
}
