package plan

import "theseus.dev/theseus/internal/safety"

// Lifecycle adds, restarts, replaces and removes members, in the same way for every engine.
// Its methods are the phases from which an engine builds its procedure.
type Lifecycle struct {
	cluster *Cluster
	spec    Spec
	planner Planner
	ledger  safety.Ledger

	groups     map[string]Group
	members    map[string]*Member
	conditions map[string]Condition
	changes    map[string]change
	grants     map[string]safety.Grant
	// core holds, by group, the members that count towards its size.
	core map[string][]*Member
	// standIns holds, by the member that they stand for, the members that do not count yet.
	standIns map[string]*Member
	// departing holds, by member, why it is to go.
	departing map[string]string
	// identities holds those of the members whose servers answered.
	identities map[string]string
	// drainWait is set by Drain, which holds no later phase.
	drainWait string
	window    Window
	// inPlace is true in the view of UpdateInPlace, in which nobody is replaced.
	inPlace bool
}

func newLifecycle(c *Cluster, e Engine) *Lifecycle {
	spec := e.Spec(c)
	l := &Lifecycle{
		cluster:    c,
		spec:       spec,
		window:     Window{Next: c.NextWindow, deferred: spec.Deferred},
		planner:    e.Read(c, spec),
		groups:     spec.groupsByName(),
		members:    make(map[string]*Member, len(c.Members)),
		conditions: make(map[string]Condition, len(c.Members)),
		grants:     map[string]safety.Grant{},
		identities: map[string]string{},
	}
	for _, m := range c.Members {
		l.members[m.Name] = m
		l.conditions[m.Name] = l.judge(m)
	}
	l.ledger = c.Ledger.Outstanding(l.sight)
	for _, grant := range l.ledger {
		l.grants[grant.Member] = grant
	}
	l.findCore()
	l.findChanges()
	l.findOrders()
	l.findEvacuations()
	l.findDeparting()
	return l
}

func (l *Lifecycle) sight(name string) safety.Sighting {
	m := l.members[name]
	if m == nil {
		return safety.Sighting{Gone: true}
	}
	return safety.Sighting{PodUID: m.podUID(), Health: l.conditions[name].Health}
}

// findCore tells stand-ins from the rest. One whose original leaves becomes an ordinary member.
func (l *Lifecycle) findCore() {
	l.core, l.standIns = map[string][]*Member{}, map[string]*Member{}
	for _, m := range l.cluster.Members {
		original := l.members[m.StandsFor]
		switch {
		case m.Leaving:
		case original != nil && !original.Leaving && l.standIns[original.Name] == nil:
			l.standIns[original.Name] = m
		default:
			l.core[m.Group] = append(l.core[m.Group], m)
		}
	}
}

// wanted lists the members that count towards a wanted group and are to stay.
func (l *Lifecycle) wanted() []*Member {
	return Filter(l.cluster.Members, func(m *Member) bool {
		return l.Stays(m) && l.standIns[m.StandsFor] != m
	})
}

// Stays tells that the member belongs to a wanted group and is not about to be removed.
func (l *Lifecycle) Stays(m *Member) bool {
	return l.groups[m.Group].Size > 0 && l.departing[m.Name] == ""
}

// Up tells that the member is healthy.
func (l *Lifecycle) Up(m *Member) bool { return l.conditions[m.Name].Health == safety.Up }

// Down tells that the member is not healthy, and is not expected to mend by itself.
func (l *Lifecycle) Down(m *Member) bool { return l.severity(m) >= down }

// Granted tells that the member has leave to be down.
func (l *Lifecycle) Granted(m *Member) bool {
	_, granted := l.grants[m.Name]
	return granted
}

// Dependable tells that the member is healthy, and has no leave to stop.
func (l *Lifecycle) Dependable(m *Member) bool { return l.Up(m) && !l.Granted(m) }

func (l *Lifecycle) isRestarting(m *Member) bool {
	grant, granted := l.grants[m.Name]
	return granted && !grant.Eviction
}
