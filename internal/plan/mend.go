package plan

import (
	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/safety"
)

// Mend restarts the outdated members that cannot work as they are. That costs nothing, so it
// waits for nothing, and it is how a bad change gets reverted.
func (l *Lifecycle) Mend() Decision {
	if l.spec.Updates.Batch == v1alpha1.BatchNone {
		return Decision{}
	}
	var steps []Step
	// A member that was added on a held image is outdated by intent.
	held := l.spec.Updates.Canary != nil || l.heldTemplate() != ""
	for _, m := range l.cluster.Members {
		if !l.isBroken(m, held) || (l.spec.Domains != nil && !m.Blank() && l.planner.ObjectionToRestart(m) != "") {
			continue
		}
		// One that is to go or to be replaced may have data to hand over first.
		worthIt := !m.Blank() || (l.departing[m.Name] == "" && l.changes[m.Name].means == byRestart)
		if c := l.podChange(m, l.groups[m.Group].Target); c.means == byRestart && worthIt {
			steps = append(steps, Restart{Member: m, Reason: c.reason})
		}
	}
	return Do(steps...)
}

func (l *Lifecycle) isBroken(m *Member, held bool) bool {
	condition := l.conditions[m.Name]
	// A pod can also be starting for ever, as when it waits for a volume that does not exist.
	added := !m.Joined && !held && !l.helpsOffNode(m)
	unproven := condition.Health == safety.Stopped && (added || l.isRestarting(m))
	// No new inputs will help a pod that waits for its node to be uncordoned.
	waiting := m.In(Starting, Stuck) && m.Pod.Node == "" && m.grounded()
	return condition.Unfit || (m.In(Starting, Stuck) && !waiting && (l.severity(m) == stuck || unproven))
}

// putBack gives a pod to each member that lacks one, whatever else goes on. A member that is
// leaving gets one too: it may hold the only copy until the gate has let it go.
func (l *Lifecycle) putBack(beside []Step) []Step {
	busy := map[string]bool{}
	for _, step := range beside {
		if s, ok := step.(Remove); ok {
			busy[s.Member.Name] = true
		}
	}
	var steps []Step
	for _, m := range l.cluster.Members {
		if busy[m.Name] || (m.Claim != nil && m.Claim.Terminating) {
			continue
		}
		if m.Pod == nil && l.planner.MayStart(m) {
			steps = append(steps, PutBack{Member: m, Reason: "its pod is missing"})
		} else if m.In(Ended) {
			steps = append(steps, PutBack{Member: m, Reason: "its pod has ended: " + m.Pod.Problem})
		}
	}
	return steps
}

// Try has a group's wanted inputs run in a scratch pod, and waits for it. It is for an engine
// that has found no report in the cluster's Trial.
func (l *Lifecycle) Try(group string) Decision {
	g, trial := l.groups[group], l.cluster.Trial
	switch {
	case trial == nil || trial.Template != g.Template:
		d := Await("trying " + g.Image + " in a scratch pod")
		d.Upkeep = []Step{Try{Group: g}}
		return d
	case trial.Failed:
		return Block(ReasonIncompatible, g.Image+" does not start with this spec: "+trial.Problem)
	case trial.Problem != "":
		return WaitFor(Trouble, ReasonPodStuck, "the scratch pod that tries "+g.Image+" cannot start: "+trial.Problem)
	default:
		return Await("trying " + g.Image + " in a scratch pod")
	}
}
