package plan

import "fmt"

// Halt stops every member and keeps the volumes. Leaders go first, while those that follow
// them can still receive their last writes.
func (l *Lifecycle) Halt() Decision {
	running := Filter(l.cluster.Members, func(m *Member) bool { return m.Pod != nil && !m.In(Terminating) })
	stopping := Filter(l.cluster.Members, func(m *Member) bool { return m.In(Terminating) })
	return First(
		func() Decision { return refuseWithoutVolume(running) },
		func() Decision { return halt(Filter(running, l.planner.Leads)) },
		func() Decision { return l.AwaitMembers(Filter(stopping, func(m *Member) bool { return !m.Node.Lost })) },
		func() Decision { return halt(running) },
		func() Decision { return l.AwaitMembers(stopping) },
		l.holdRetirement,
	)
}

func refuseWithoutVolume(members []*Member) Decision {
	for _, m := range members {
		if m.Claim == nil || m.Claim.Terminating {
			return Block(ReasonUnsafe, m.Name+" has no volume to keep its data: scale up again, and stop the cluster once it is Ready")
		}
	}
	return Decision{}
}

func halt(members []*Member) Decision {
	var steps []Step
	for _, m := range members {
		steps = append(steps, Halt{Member: m, Reason: "the cluster is scaled to zero"})
	}
	return Do(steps...)
}

func (l *Lifecycle) holdRetirement() Decision {
	for _, m := range l.cluster.Members {
		if m.Node.Retiring {
			return Block(ReasonUnsafe, fmt.Sprintf("node %s is retiring, and the data of %s can move only while it runs: scale up", m.Node.Name, m.Name))
		}
	}
	return Decision{}
}

// staysHalted tells a member that is meant to have no pod. A pause holds the halt itself back.
func (l *Lifecycle) staysHalted(m *Member) bool {
	return l.spec.Halted && (l.Granted(m) || !l.spec.Paused)
}

// Fence marks a dead member as leaving, and deletes its pod, so that it does not come back while
// others take its place. It takes nothing down that is up, and the volume stays.
func (l *Lifecycle) Fence(m *Member, reason string) Decision {
	switch {
	case l.Up(m):
		return Await(m.Name + " is up again")
	case m.Pod != nil && !m.In(Terminating):
		return Decision{Leaving: []string{m.Name}, Steps: []Step{Halt{Member: m, Reason: reason, fence: true}}}
	case !m.Leaving:
		d := Await(m.Name + " is being marked as leaving")
		d.Leaving = []string{m.Name}
		return d
	case m.In(Terminating) && !m.Node.Lost && !m.Lingers():
		return l.AwaitMembers([]*Member{m})
	default:
		return Decision{}
	}
}
