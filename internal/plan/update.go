package plan

import (
	"cmp"
	"fmt"
	"slices"

	"theseus.dev/theseus/api/v1alpha1"
)

// Configure changes settings on the running servers that need nothing else.
func (l *Lifecycle) Configure() Decision {
	if l.spec.Updates.Batch == v1alpha1.BatchNone {
		return Decision{}
	}
	members := Filter(l.wanted(), func(m *Member) bool {
		_, answered := l.planner.Condition(m)
		return answered && l.changes[m.Name].means == byConfigure
	})
	var steps []Step
	for _, m := range l.withinCanary(l.inOrder(members)) {
		settings := l.groups[m.Group].Settings
		steps = append(steps, Configure{
			Member: m, Keys: m.Pod.StaleSettings(settings), Settings: settings, Reason: l.changes[m.Name].reason,
		})
	}
	return Do(steps...)
}

// Update restarts or replaces the next batch of outdated members.
func (l *Lifecycle) Update() Decision {
	return l.inBatches(Filter(l.wanted(), func(m *Member) bool {
		return l.changes[m.Name].means != upToDate && !l.changes[m.Name].evacuation
	}), l.roll)
}

// UpdateInPlace restarts the next batch of these members, also those that are to go or to be
// replaced. It is for inputs that they must have before they can hand anything over.
func (l *Lifecycle) UpdateInPlace(members []*Member) Decision {
	// A copy sees each member's restart as all that it needs, and leaves the later phases their view.
	inPlace := *l
	inPlace.changes, inPlace.inPlace = map[string]change{}, true
	for _, m := range members {
		if c := inPlace.changeFor(m); c.means == byRestart {
			inPlace.changes[m.Name] = c
		}
	}
	return inPlace.inBatches(Filter(members, inPlace.Outdated), func(batch []*Member) Decision {
		return First(
			func() Decision { return inPlace.awaitUncordon(batch) },
			func() Decision { return inPlace.restart(batch) },
		)
	})
}

// inBatches follows spec.updates.
func (l *Lifecycle) inBatches(pending []*Member, roll func(batch []*Member) Decision) Decision {
	if len(pending) == 0 {
		return Decision{}
	}
	if l.spec.Updates.Batch == v1alpha1.BatchNone {
		return l.hold(ReasonReportOnly, "spec.updates.batch is None", pending)
	}
	return First(l.awaitLastWave, l.awaitZones, func() Decision {
		allowed := l.withinCanary(l.inOrder(pending))
		if len(allowed) == 0 {
			return l.hold(ReasonCanary, fmt.Sprintf("spec.updates.canary is %d", *l.spec.Updates.Canary), pending)
		}
		return roll(l.nextBatch(Filter(allowed, l.Outdated)))
	})
}

func (l *Lifecycle) hold(reason Reason, cause string, pending []*Member) Decision {
	message := fmt.Sprintf("%s: %s left to update (%s)", cause, Count(len(pending), "member"), l.changes[pending[0].Name].reason)
	return First(l.AwaitHealth, func() Decision { return WaitFor(Held, reason, message) })
}

// awaitLastWave stops a bad update at its first wave. It does not wait for a member that is
// outdated again, since updating that one may be the cure, nor for one that needs the others updated.
func (l *Lifecycle) awaitLastWave() Decision {
	var granted []*Member
	for _, grant := range l.ledger {
		if m := l.members[grant.Member]; !l.Outdated(m) && !l.conditions[m.Name].Outrider {
			granted = append(granted, m)
		}
	}
	return l.AwaitMembers(granted)
}

func (l *Lifecycle) awaitZones() Decision {
	limit := l.spec.Updates.MaxUnavailableZones
	ailing := Filter(l.wanted(), func(m *Member) bool { return !l.Up(m) && !l.conditions[m.Name].Outrider })
	hit := len(countByZone(ailing))
	if limit == nil || hit <= int(*limit) {
		return Decision{}
	}
	d := l.AwaitMembers(ailing)
	d.Wait.Message = fmt.Sprintf("spec.updates.maxUnavailableZones is %d, and there is a member down in %s: %s",
		*limit, Count(hit, "zone"), d.Wait.Message)
	return d
}

// inOrder sorts members by zone, and within a zone the cheapest first. What has been begun and
// what is down come before all else. A replica that reconnects after a handover is not down.
func (l *Lifecycle) inOrder(members []*Member) []*Member {
	return slices.SortedStableFunc(slices.Values(members), func(a, b *Member) int {
		return cmp.Or(
			TrueFirst(l.begun(a), l.begun(b)),
			TrueFirst(l.severity(a) >= down, l.severity(b) >= down),
			cmp.Compare(a.Zone, b.Zone),
			TrueFirst(!l.planner.Leads(a), !l.planner.Leads(b)),
		)
	})
}

func (l *Lifecycle) begun(m *Member) bool { return l.standIns[m.Name] != nil || l.isRestarting(m) }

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
	switch {
	case len(outdated) == 0 || l.spec.Updates.Batch == v1alpha1.BatchAll:
		return outdated
	case l.spec.Updates.Batch == v1alpha1.BatchMember, l.spec.FirstAlone && !l.isProven(outdated[0]):
		return outdated[:1]
	default:
		return Filter(outdated, func(m *Member) bool {
			return m.Zone == outdated[0].Zone && (!l.spec.FirstAlone || l.isProven(m))
		})
	}
}

// isProven tells that some healthy member runs with the inputs that this one is to get.
func (l *Lifecycle) isProven(m *Member) bool {
	target := l.groups[m.Group].Target
	return slices.ContainsFunc(l.cluster.Members, func(other *Member) bool {
		return l.Up(other) && other.Pod != nil && other.Pod.Revision == target.Revision && len(other.Pod.StaleSettings(target.Settings)) == 0
	})
}

// roll takes a batch one step further. Shrink later removes what has been replaced.
func (l *Lifecycle) roll(batch []*Member) Decision {
	return First(
		func() Decision { return l.refuseReplacing(batch) },
		func() Decision { return l.awaitUncordon(batch) },
		func() Decision { return l.addStandIns(Filter(batch, l.needsStandIn), l.wantedTemplate) },
		func() Decision { return l.awaitStandIns(batch) },
		func() Decision { return l.restart(Filter(batch, func(m *Member) bool { return !l.replaces(m) })) },
	)
}

func (l *Lifecycle) refuseReplacing(batch []*Member) Decision {
	i := slices.IndexFunc(batch, func(m *Member) bool { return l.replaces(m) && m.ReplaceOrder == "" })
	if i < 0 || l.spec.Updates.Strategy != v1alpha1.StrategyRestart {
		return Decision{}
	}
	return Block(ReasonInvalidSpec, fmt.Sprintf(
		"%s can only be replaced (%s), but spec.updates.strategy is Restart: remove that field",
		batch[i].Name, l.changes[batch[i].Name].reason))
}

func (l *Lifecycle) needsStandIn(m *Member) bool { return l.replaces(m) || l.planner.NeedsCover(m) }

func (l *Lifecycle) awaitUncordon(batch []*Member) Decision {
	i := slices.IndexFunc(batch, func(m *Member) bool { return m.grounded() && !l.replaces(m) })
	if i < 0 {
		return Decision{}
	}
	return Await(fmt.Sprintf("%s could not start again while node %s, which has its disk, is cordoned", batch[i].Name, batch[i].Node.Name))
}

// awaitStandIns does not wait on behalf of an original that is down and needs only a restart:
// its stand-in may have nothing to copy from until then. Nor does it wait for cover that cannot
// start, if the user allows downtime.
func (l *Lifecycle) awaitStandIns(batch []*Member) Decision {
	var standIns []*Member
	for _, m := range batch {
		standIn := l.standIns[m.Name]
		if standIn == nil {
			continue
		}
		dispensable := !l.Up(m) || (l.spec.Updates.AllowDowntime && l.severity(standIn) == stuck)
		if l.replaces(m) || !dispensable {
			standIns = append(standIns, standIn)
		}
	}
	return l.AwaitMembers(standIns)
}

func (l *Lifecycle) restart(batch []*Member) Decision {
	d, ready := l.planner.Prepare(batch, ForRestart)
	for _, m := range ready {
		d.Steps = append(d.Steps, Restart{Member: m, Reason: l.changes[m.Name].reason})
	}
	return d
}
