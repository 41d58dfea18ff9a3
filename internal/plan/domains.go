package plan

import (
	"cmp"
	"fmt"
	"slices"
)

// Domains is for servers that spread their copies over fault domains, and mend them, by themselves.
// Any member can take another's data, so they may share a zone, and join and leave many at a time.
type Domains struct {
	// ByNode is true if a domain is a node, and not a zone.
	ByNode bool
	// Fragility says why the members could not lose a domain. It is empty if they could.
	Fragility string
}

// Of names a member's domain. One that has no node yet is taken to get one of its own.
func (d *Domains) Of(m *Member) string {
	if d != nil && d.ByNode {
		return cmp.Or(m.Node.Name, m.Name)
	}
	return m.Zone
}

// Among lists, in order, the domains of the members.
func (d *Domains) Among(members []*Member) []string {
	domains := make([]string, len(members))
	for i, m := range members {
		domains[i] = d.Of(m)
	}
	slices.Sort(domains)
	return slices.Compact(domains)
}

// Noun is what a domain is called.
func (d *Domains) Noun() string {
	if d != nil && d.ByNode {
		return "node"
	}
	return "zone"
}

// longPendingSeconds is how long a pod that finds no node holds up an update.
const longPendingSeconds = 300

// isStranded tells a member that has long found no node, and that an update is not to blame for.
func (l *Lifecycle) isStranded(m *Member) bool {
	return l.spec.Domains != nil && m.In(Stuck) && m.Pod.Node == "" &&
		l.cluster.Time-m.Pod.Created >= longPendingSeconds && (!m.Joined || l.isProven(m))
}

// hasFailed tells a member that is down for whatever cause, unless that may be the inputs that
// it was restarted with: its successor would get the same.
func (l *Lifecycle) hasFailed(m *Member) bool {
	return l.spec.Domains != nil && l.severity(m) > passing && (!l.isRestarting(m) || l.isProven(m))
}

// hasBegun tells a member that is known to have run, though status may have lost that it was ever healthy.
func (d *Domains) hasBegun(m *Member) bool { return d != nil && (m.Identity != "" || m.In(Running)) }

// isOutsider tells a member that was never seen among the others. Its replacement holds up no
// other, since the cluster may need them all before it can form.
func (d *Domains) isOutsider(m *Member) bool { return d != nil && !m.Joined && m.Identity == "" }

// isUntried tells that the member is to get settings that no healthy member has, while there is one to harm.
func (l *Lifecycle) isUntried(m *Member) bool {
	settings := l.groups[m.Group].Settings
	hasThem := func(m *Member) bool { return m.Pod != nil && len(m.Pod.StaleSettings(settings)) == 0 }
	return l.spec.Domains != nil && !hasThem(m) && slices.ContainsFunc(l.cluster.Members, l.Up) &&
		!slices.ContainsFunc(l.cluster.Members, func(other *Member) bool { return l.Up(other) && hasThem(other) })
}

// ailing lists the members that spec.updates.maxUnavailableZones counts.
func (l *Lifecycle) ailing() []*Member {
	return Filter(l.wanted(), func(m *Member) bool {
		holdsData := l.spec.Domains == nil || l.groups[m.Group].Volume != nil
		return holdsData && !l.Up(m) && !l.conditions[m.Name].Outrider
	})
}

// withinZoneLimit keeps the members that spec.updates.maxUnavailableZones lets be updated, or waits.
func (l *Lifecycle) withinZoneLimit(members []*Member) ([]*Member, Decision) {
	limit, ailing, domains := l.spec.Updates.MaxUnavailableZones, l.ailing(), l.spec.Domains
	hit := domains.Among(ailing)
	switch {
	case limit == nil || len(hit) == 0 || len(hit) < int(*limit):
		return members, Decision{}
	case len(hit) == int(*limit):
		if members = Filter(members, func(m *Member) bool { return domains == nil || slices.Contains(hit, domains.Of(m)) }); len(members) > 0 {
			return members, Decision{}
		}
	}
	d := l.AwaitMembers(ailing)
	d.Wait.Message = fmt.Sprintf("spec.updates.maxUnavailableZones is %d, and there is a member down in %s: %s",
		*limit, Count(len(hit), domains.Noun()), d.Wait.Message)
	return nil, d
}
