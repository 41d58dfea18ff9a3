package plan

// findOrders enters what running Operations ask for. Updates then carry it out in their batches.
func (l *Lifecycle) findOrders() {
	for _, m := range l.cluster.Members {
		switch {
		case m.ReplaceOrder != "" && l.severity(m) >= down && l.planner.Irreplaceable(m, l) == "":
			// No batch is made larger by one that is down already.
			l.evacuate(m, "Operation "+m.ReplaceOrder)
		case m.ReplaceOrder != "":
			l.changes[m.Name] = change{means: byReplace, reason: "Operation " + m.ReplaceOrder, relocation: l.changes[m.Name].relocation}
		case m.Pod != nil && m.Pod.RestartOrder != "" && !m.In(Terminating, Ended) && !l.Outdated(m):
			l.changes[m.Name] = change{means: byRestart, reason: "Operation " + m.Pod.RestartOrder}
		}
	}
}

// HasHealthyPeer tells that some member of its group is up.
func (l *Lifecycle) HasHealthyPeer(m *Member) bool { return len(Filter(l.core[m.Group], l.Up)) > 0 }

// Forfeited lists the members that the user has given up, and that have not come back since.
func (l *Lifecycle) Forfeited() []*Member {
	return Filter(l.cluster.Members, func(m *Member) bool {
		_, answered := l.planner.Condition(m)
		return m.Forfeited && m.Marooned() && !answered
	})
}

// GiveUp removes members whatever they may hold. It is the only way past the gate, and it is
// open only while an Operation accepts the loss of data.
func (l *Lifecycle) GiveUp(members []*Member) Decision {
	if l.cluster.LossOrder == "" {
		return Decision{}
	}
	var d Decision
	for _, m := range members {
		if m.Leaving && m.vanishing() {
			continue
		}
		d.Leaving = append(d.Leaving, m.Name)
		d.Steps = append(d.Steps, Remove{Member: m, Reason: "Operation " + l.cluster.LossOrder + " gives it up", givenUp: true})
	}
	return d
}
