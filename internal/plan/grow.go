package plan

import (
	"cmp"
	"maps"
	"slices"

	"theseus.dev/theseus/api/v1alpha1"
)

// Grow adds the members that groups lack, one of every group at a time.
func (l *Lifecycle) Grow() Decision {
	var steps []Step
	core, load, held := maps.Clone(l.core), countByZone(l.wanted()), l.heldTemplate()
	for {
		var short []Group
		var seats []Seat
		for i, g := range l.spec.Groups {
			if lacking := g.Size - len(core[g.Name]); lacking > 0 {
				zones := l.emptiestZones(g.Name, core[g.Name])
				slices.SortFunc(zones, func(a, b string) int { return cmp.Compare(l.turn(i, a), l.turn(i, b)) })
				short, seats = append(short, g), append(seats, Seat{Options: zones, Held: true})
			}
		}
		if len(short) == 0 {
			return Do(steps...)
		}
		if slices.ContainsFunc(short, func(g Group) bool { return len(core[g.Name])+1 < g.Size }) {
			// Only the last round can tell how even the zones end up.
			for i := range seats {
				seats[i].Options = seats[i].Options[:1]
			}
		}
		for i, pick := range Even(load, seats) {
			g := short[i]
			m := l.newMember(len(steps), g, seats[i].Options[pick])
			m.Template = cmp.Or(held, m.Template)
			core[g.Name] = append(slices.Clip(core[g.Name]), m)
			steps = append(steps, Add{Member: m, Reason: "for " + g.Title})
		}
	}
}

// GrowGroup adds one member to a pinned group, if it lacks any.
func (l *Lifecycle) GrowGroup(name string) Decision {
	g := l.groups[name]
	if len(l.core[name]) >= g.Size {
		return Decision{}
	}
	return Do(Add{Member: l.newMember(0, g, g.Zone), Reason: "for " + g.Title})
}

// heldTemplate names the inputs of a leader whose new image the spec holds back, if there is one.
// Growing on the new image would give it data, and might leave no way back.
func (l *Lifecycle) heldTemplate() string {
	if l.spec.Updates.Canary == nil && l.spec.Updates.Batch != v1alpha1.BatchNone && l.cluster.NextWindow == "" {
		return ""
	}
	for _, m := range l.wanted() {
		if l.planner.Leads(m) && m.Pod != nil && m.Pod.Image != l.groups[m.Group].Image {
			return m.Template
		}
	}
	return ""
}

// newMember makes the nth member of a wave.
func (l *Lifecycle) newMember(nth int, g Group, zone string) *Member {
	number := l.cluster.NextNumber + nth
	return &Member{
		Name:     MemberName(l.cluster.Name, number),
		Number:   number,
		Group:    g.Name,
		Zone:     zone,
		Template: g.Template,
	}
}

func (l *Lifecycle) wantedTemplate(m *Member) string { return l.groups[m.Group].Template }

// addStandIns adds a member for each original that has none, to replace it or to cover for it.
func (l *Lifecycle) addStandIns(originals []*Member, templateFor func(*Member) string) Decision {
	originals = Filter(originals, func(m *Member) bool { return l.standIns[m.Name] == nil })
	if l.spec.Domains == nil || slices.ContainsFunc(originals, func(m *Member) bool { return l.changes[m.Name].relocation }) {
		// One a group at a time, so that each is placed with the one before in mind.
		originals = FirstOfEach(originals, func(m *Member) string { return m.Group })
	}
	load := countByZone(l.wanted())
	seats := make([]Seat, len(originals))
	for i, m := range originals {
		seats[i].Options = l.zonesForStandIn(m)
		if l.replaces(m) {
			load[m.Zone]--
		}
	}
	var steps []Step
	for i, pick := range Even(load, seats) {
		original := originals[i]
		m := l.newMember(i, l.groups[original.Group], seats[i].Options[pick])
		m.StandsFor, m.Template = original.Name, templateFor(original)
		reason := "covers for " + original.Name + " while it restarts"
		if l.replaces(original) {
			reason = "replaces " + original.Name + ": " + l.changes[original.Name].reason
		}
		steps = append(steps, Add{Member: m, Reason: reason})
	}
	return Do(steps...)
}

func (l *Lifecycle) zonesForStandIn(original *Member) []string {
	switch {
	case !l.replaces(original):
		return l.emptiestZones(original.Group, l.core[original.Group])
	case !l.changes[original.Name].relocation:
		return []string{original.Zone}
	}
	var siblings []*Member
	for _, m := range l.core[original.Group] {
		if standIn := l.standIns[m.Name]; standIn != nil && l.replaces(m) {
			siblings = append(siblings, standIn)
		} else if m != original {
			siblings = append(siblings, m)
		}
	}
	return l.emptiestZones(original.Group, siblings)
}
