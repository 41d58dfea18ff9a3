package plan

import (
	"cmp"
	"fmt"
	"slices"
)

// Drain prepares the members that a drainer asks for, and grants their eviction. While it cannot,
// it holds no later phase, since one of those may be what it waits for.
func (l *Lifecycle) Drain() Decision {
	var batch []*Member
	for _, m := range Filter(l.cluster.Members, (*Member).evicting) {
		if why := l.whyNotNow(m); why != "" {
			l.drainWait = why
		} else {
			batch = append(batch, m)
		}
	}
	if len(batch) == 0 {
		return Decision{}
	}
	v := l.gate(First(
		func() Decision { return l.addStandIns(Filter(batch, l.planner.NeedsCover), l.runningTemplate) },
		func() Decision { return l.evict(batch) },
	))
	if v.Wait != nil {
		l.drainWait = v.Wait.Message
	}
	return Do(v.Steps...)
}

// whyNotNow keeps every cluster to the oldest drain that concerns it. So two drains never each
// hold, in one cluster, what the other needs in another.
func (l *Lifecycle) whyNotNow(m *Member) string {
	if l.changes[m.Name].evacuation || l.departing[m.Name] != "" {
		return fmt.Sprintf("%s is being moved off node %s", m.Name, m.Node.Name)
	}
	drained := Filter(l.cluster.Members, func(other *Member) bool { return other == m || other.Node.Drain != 0 })
	first := slices.MinFunc(drained, func(a, b *Member) int {
		return cmp.Or(cmp.Compare(a.Node.Drain, b.Node.Drain), cmp.Compare(a.Node.Name, b.Node.Name))
	})
	if first.Node.Name == m.Node.Name || (l.spec.Domains.Of(first) == l.spec.Domains.Of(m) && m.Zone != "") {
		return ""
	}
	return fmt.Sprintf("the drain of node %s began before that of %s, and goes first", first.Node.Name, m.Node.Name)
}

func (l *Lifecycle) evict(batch []*Member) Decision {
	d, ready := l.planner.Prepare(batch, ForEviction)
	for _, m := range ready {
		d.Steps = append(d.Steps, Evict{Member: m})
	}
	return d
}

// runningTemplate gives a stand-in what its group's leader runs. A drain then starts no update,
// and the stand-in can read what it is sent.
func (l *Lifecycle) runningTemplate(m *Member) string {
	if leaders := Filter(l.core[m.Group], l.planner.Leads); len(leaders) > 0 {
		return leaders[0].Template
	}
	return m.Template
}
