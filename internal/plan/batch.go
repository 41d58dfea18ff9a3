package plan

import (
	"cmp"
	"slices"

	"theseus.dev/theseus/api/v1alpha1"
)

// inOrder sorts members by zone, and within a zone the cheapest first. What has been begun and
// what is down come before all else. A replica that reconnects after a handover is not down.
func (l *Lifecycle) inOrder(members []*Member) []*Member {
	return slices.SortedStableFunc(slices.Values(members), func(a, b *Member) int {
		return cmp.Or(
			TrueFirst(l.begun(a), l.begun(b)),
			TrueFirst(l.severity(a) >= down, l.severity(b) >= down),
			TrueFirst(!l.isReplacedTogether(a), !l.isReplacedTogether(b)),
			cmp.Compare(a.Zone, b.Zone),
			cmp.Compare(l.spec.Domains.Of(a), l.spec.Domains.Of(b)),
			TrueFirst(!l.planner.Leads(a), !l.planner.Leads(b)),
		)
	})
}

func (l *Lifecycle) begun(m *Member) bool { return l.standIns[m.Name] != nil || l.isRestarting(m) }

func (l *Lifecycle) isReplacedTogether(m *Member) bool { return l.groups[m.Group].ReplacedTogether }

// withinCanary keeps as many as may still be updated. A move between zones tries nothing new.
func (l *Lifecycle) withinCanary(members []*Member) []*Member {
	if l.spec.Updates.Canary == nil {
		return members
	}
	updated := Filter(l.wanted(), func(m *Member) bool { return l.changeFor(m).means == upToDate })
	left := int(*l.spec.Updates.Canary) - len(updated)
	return Filter(members, func(m *Member) bool {
		if l.changeFor(m).means == upToDate {
			return true
		}
		left--
		return left >= 0
	})
}

func (l *Lifecycle) nextBatch(outdated []*Member) []*Member {
	if len(outdated) == 0 {
		return nil
	}
	first, batch := outdated[0], l.spec.Updates.Batch
	goesAlone := func(m *Member) bool {
		return l.isUntried(m) || (l.spec.FirstAlone && batch != v1alpha1.BatchAll && !l.isProven(m))
	}
	if batch == v1alpha1.BatchMember || goesAlone(first) {
		return outdated[:1]
	}
	return Filter(outdated, func(m *Member) bool {
		return (batch == v1alpha1.BatchAll || l.goTogether(first, m)) && !goesAlone(m)
	})
}

func (l *Lifecycle) goTogether(a, b *Member) bool {
	if l.isReplacedTogether(a) || l.isReplacedTogether(b) {
		return l.isReplacedTogether(a) == l.isReplacedTogether(b)
	}
	return l.spec.Domains.Of(a) == l.spec.Domains.Of(b)
}

// isProven tells that some healthy member runs with the inputs that this one is to get.
func (l *Lifecycle) isProven(m *Member) bool {
	target := l.groups[m.Group].Target
	return slices.ContainsFunc(l.cluster.Members, func(other *Member) bool {
		return l.Up(other) && other.Pod != nil && other.Pod.Revision == target.Revision && len(other.Pod.StaleSettings(target.Settings)) == 0
	})
}
