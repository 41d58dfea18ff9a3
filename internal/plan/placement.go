package plan

import (
	"cmp"
	"slices"

	"theseus.dev/theseus/api/v1alpha1"
)

// zones lists where a new member may go. Without zones there is one place, with no name.
func (l *Lifecycle) zones() []string {
	switch {
	case len(l.spec.Zones) > 0:
		return l.spec.Zones
	case len(l.cluster.Zones) > 0:
		return l.cluster.Zones
	default:
		return []string{""}
	}
}

// turn ranks the zones for the nth group: it fills them in rotation from the nth on, and empties
// them in reverse. Whichever last groups and copies are taken away, the rest are still spread.
func (l *Lifecycle) turn(nth int, zone string) int {
	zones := l.zones()
	return (slices.Index(zones, zone) + len(zones) - nth%len(zones)) % len(zones)
}

func countByZone(members []*Member) map[string]int {
	counts := map[string]int{}
	for _, m := range members {
		counts[m.Zone]++
	}
	return counts
}

// emptiestZones lists the zones in which a group with these members has the fewest.
func (l *Lifecycle) emptiestZones(group string, siblings []*Member) []string {
	if g := l.groups[group]; g.Pinned {
		return []string{g.Zone}
	}
	counts := countByZone(siblings)
	fewest := counts[slices.MinFunc(l.zones(), func(a, b string) int { return cmp.Compare(counts[a], counts[b]) })]
	return slices.DeleteFunc(slices.Clone(l.zones()), func(zone string) bool { return counts[zone] > fewest })
}

// outOfZones is true only by the spec's word. A zone whose nodes have vanished may come back.
func (l *Lifecycle) outOfZones(m *Member) bool {
	if g := l.groups[m.Group]; g.Pinned {
		return g.Zone != "" && m.Zone != g.Zone
	}
	return len(l.spec.Zones) > 0 && !slices.Contains(l.spec.Zones, m.Zone)
}

// misplaced says, by member, why it belongs in another zone.
func (l *Lifecycle) misplaced() map[string]string {
	reasons := map[string]string{}
	for _, g := range l.spec.Groups {
		for _, m := range Filter(l.core[g.Name], l.outOfZones) {
			reasons[m.Name] = "its zone is not in spec.zones"
			if g.Pinned {
				reasons[m.Name] = g.Title + " is in zone " + g.Zone
			}
		}
		if m := l.crowded(l.core[g.Name]); m != nil && l.spec.Updates.Strategy != v1alpha1.StrategyRestart {
			reasons[m.Name] = "it shares its zone with another member of " + g.Title
		}
	}
	return reasons
}

// crowded returns the member whose move to another zone would spread its group better.
func (l *Lifecycle) crowded(group []*Member) *Member {
	if len(group) < 2 || slices.ContainsFunc(group, l.outOfZones) || l.zones()[0] == "" {
		return nil
	}
	counts := countByZone(group)
	m := slices.MaxFunc(group, func(a, b *Member) int {
		return cmp.Or(cmp.Compare(counts[a.Zone], counts[b.Zone]), cmp.Compare(a.Number, b.Number))
	})
	if counts[m.Zone] > counts[l.emptiestZones(m.Group, group)[0]]+1 {
		return m
	}
	return nil
}
