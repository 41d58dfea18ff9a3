package plan

import (
	"cmp"
	"fmt"
	"slices"

	"theseus.dev/theseus/internal/safety"
)

// judge prefers the server's word to the kubelet's, which may be old.
func (l *Lifecycle) judge(m *Member) Condition {
	if m.Lingers() {
		return Condition{Health: safety.Unready, Why: "is stuck terminating: " + m.Pod.Problem}
	}
	if m.In(Terminating) {
		return Condition{Health: safety.Unready, Why: "is stopping", Passing: true}
	}
	condition, answered := l.planner.Condition(m)
	if answered {
		l.identities[m.Name] = condition.Identity
	}
	switch {
	case answered || m.In(Running):
		return condition
	case m.Pod == nil:
		return Condition{Health: safety.Stopped, Why: "has no pod", Passing: true}
	case m.In(Starting):
		return Condition{Health: safety.Stopped, Why: "is starting", Passing: true}
	default:
		return Condition{Health: safety.Stopped, Why: "cannot start: " + m.Pod.Problem}
	}
}

// AwaitMembers waits until the members are healthy, and names the one that is worst off.
func (l *Lifecycle) AwaitMembers(members []*Member) Decision {
	ailing := Filter(members, func(m *Member) bool { return !l.Up(m) })
	if len(ailing) == 0 {
		return Decision{}
	}
	worst := slices.MaxFunc(ailing, func(a, b *Member) int { return cmp.Compare(l.severity(a), l.severity(b)) })
	message := worst.Name + " " + l.conditions[worst.Name].Why
	if len(ailing) > 1 {
		message += fmt.Sprintf(" (waiting for %d members)", len(ailing))
	}
	switch l.severity(worst) {
	case stuck:
		return WaitFor(Trouble, ReasonPodStuck, message)
	case down:
		return WaitFor(Trouble, ReasonMemberDown, message)
	default:
		return Await(message)
	}
}

type severity int

const (
	healthy severity = iota
	passing
	podOnItsWay
	down
	stuck
)

func (l *Lifecycle) severity(m *Member) severity {
	switch condition := l.conditions[m.Name]; {
	case condition.Health == safety.Up:
		return healthy
	case condition.Health == safety.Stopped && !condition.Passing:
		return stuck
	case !condition.Passing:
		return down
	case !m.In(Running):
		return podOnItsWay
	default:
		return passing
	}
}

// withCause adds to a wait a member that may hold data and cannot start. Whatever else is waited
// for may be waiting for that, and would otherwise look like progress for ever.
func (l *Lifecycle) withCause(wait *Wait) *Wait {
	broken := Filter(l.cluster.Members, func(m *Member) bool { return m.In(Stuck) && !m.Blank() && l.severity(m) == stuck })
	if wait == nil || (wait.Kind > Trouble && wait.Reason != ReasonUnsafe) || wait.Reason == ReasonPodStuck || len(broken) == 0 {
		return wait
	}
	cause := l.AwaitMembers(broken).Wait
	cause.Message = wait.Message + "; " + cause.Message
	return cause
}

// AwaitNewcomers holds later phases until added members have joined. One that is stuck holds
// nothing, since a later phase may be what makes room for it.
func (l *Lifecycle) AwaitNewcomers() Decision {
	newcomers := Filter(l.cluster.Members, func(m *Member) bool { return !m.Joined && !l.Up(m) })
	if slices.ContainsFunc(newcomers, func(m *Member) bool { return l.severity(m) == stuck }) {
		return Decision{}
	}
	return l.AwaitMembers(Filter(newcomers, func(m *Member) bool { return l.Stays(m) && (l.spec.Domains == nil || !l.Down(m)) }))
}

// AwaitHealth waits until every member is healthy.
func (l *Lifecycle) AwaitHealth() Decision { return l.AwaitMembers(l.cluster.Members) }

// AwaitService waits until the cluster's Service leads to every member.
func (l *Lifecycle) AwaitService() Decision {
	for _, m := range l.cluster.Members {
		if m.Pod == nil || !m.Pod.Ready {
			return Await("the pod of " + m.Name + " is not Ready yet")
		}
	}
	return Decision{}
}
