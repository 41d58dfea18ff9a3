package plan

import (
	"strings"

	"theseus.dev/theseus/api/v1alpha1"
)

// change is the least that brings a member up to date.
type change struct {
	means  means
	reason string
	// relocation is true when only the member's zone is wrong.
	relocation bool
	// evacuation is true when the member must leave its node, whatever spec.updates says.
	evacuation bool
}

type means uint8

const (
	upToDate means = iota
	byConfigure
	byRestart
	byReplace
)

func (l *Lifecycle) findChanges() {
	l.changes = map[string]change{}
	for _, m := range l.cluster.Members {
		if c := l.changeFor(m); c.means != upToDate {
			l.changes[m.Name] = c
		}
	}
	for name, reason := range l.misplaced() {
		l.changes[name] = change{means: byReplace, reason: reason, relocation: true}
	}
}

func (l *Lifecycle) changeFor(m *Member) change {
	target := l.groups[m.Group].Target
	if m.Pod == nil || m.In(Terminating, Ended) {
		return change{}
	}
	if reason := l.volumeChange(m); reason != "" && !l.inPlace {
		return change{means: byReplace, reason: reason}
	}
	c := l.podChange(m, target)
	if c.means != byRestart {
		return c
	}
	if objection := l.planner.ObjectionToRestart(m); objection != "" {
		return change{means: byReplace, reason: objection}
	}
	return c
}

func (l *Lifecycle) podChange(m *Member, target Target) change {
	switch stale := m.Pod.StaleSettings(target.Settings); {
	case m.Pod.Image != target.Image:
		return change{means: byRestart, reason: "image " + target.Image}
	case m.Pod.Revision != target.Revision:
		return change{means: byRestart, reason: "new resources or podTemplate"}
	case l.conditions[m.Name].Stale != "":
		return change{means: byRestart, reason: l.conditions[m.Name].Stale}
	case len(stale) == 0:
		return change{}
	case l.planner.CanConfigure(stale) && !m.In(Stuck):
		return change{means: byConfigure, reason: "config " + strings.Join(stale, ", ")}
	default:
		return change{means: byRestart, reason: "config " + strings.Join(stale, ", ")}
	}
}

// replaces tells that a new member is to take this one's place, by need or by choice.
func (l *Lifecycle) replaces(m *Member) bool {
	means := l.changes[m.Name].means
	byChoice := l.spec.Updates.Strategy == v1alpha1.StrategyReplace || l.isReplacedTogether(m)
	return means == byReplace || (means == byRestart && byChoice && !l.inPlace)
}

// Outdated tells that the member has yet to be restarted or replaced.
func (l *Lifecycle) Outdated(m *Member) bool { return l.changes[m.Name].means >= byRestart }
