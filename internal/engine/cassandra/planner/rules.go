package planner

import (
	"cmp"
	"fmt"
	"slices"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/internal/safety"
)

// replicaSet is the nodes that hold some range of some keyspaces, within one datacenter.
// In a forecast a unit may be a whole rack, of which any one node holds the range.
type replicaSet struct {
	wire.Placement
	units [][]*node
}

func quorum(factor int) int { return factor/2 + 1 }

// replicaSets leaves out system_traces, which nothing depends on, and the datacenters of others.
func (r *ring) replicaSets() (sets []replicaSet) {
	foreign := r.foreignDatacenters()
	for _, placement := range r.placements() {
		if slices.Equal(placement.Keyspaces, []string{wire.TracesKeyspace}) || slices.Contains(foreign, placement.Datacenter) {
			continue
		}
		if r.seen.Assumed {
			sets = append(sets, replicaSet{placement, r.assumedUnits(placement)})
			continue
		}
		for _, ids := range placement.Replicas {
			set := replicaSet{Placement: placement}
			for _, id := range ids {
				// One that the ring no longer shows is down for all that is known.
				set.units = append(set.units, []*node{cmp.Or(r.byID[id], &node{Node: wire.Node{HostID: id}})})
			}
			sets = append(sets, set)
		}
	}
	return sets
}

// assumedUnits follows NetworkTopologyStrategy: with enough racks, none holds a range twice.
func (r *ring) assumedUnits(placement wire.Placement) (units [][]*node) {
	owners := r.owners(placement.Datacenter)
	unitOf := (*node).name
	if placement.Datacenter != "" && len(distinct(owners, (*node).group)) >= placement.Factor {
		unitOf = (*node).group
	}
	index := map[string]int{}
	for _, n := range owners {
		if _, listed := index[unitOf(n)]; !listed {
			index[unitOf(n)], units = len(units), append(units, nil)
		}
		units[index[unitOf(n)]] = append(units[index[unitOf(n)]], n)
	}
	return units
}

// spare is how many units may be down with a quorum left.
func (s replicaSet) spare() int { return min(len(s.units), s.Factor) - quorum(s.Factor) }

// down counts the units with a node that is not up, except for the one that holds but.
func (s replicaSet) down(up func(*node) bool, but *node) (count int) {
	for _, unit := range s.units {
		if !slices.Contains(unit, but) && slices.ContainsFunc(unit, func(n *node) bool { return !up(n) }) {
			count++
		}
	}
	return count
}

func (s replicaSet) holds(n *node) bool {
	return slices.ContainsFunc(s.units, func(unit []*node) bool { return slices.Contains(unit, n) })
}

// userKeyspaces leaves out those that Theseus keeps.
func userKeyspaces(p wire.Placement) []string {
	return slices.DeleteFunc(slices.Clone(p.Keyspaces), wire.IsSystemKeyspace)
}

// title names a placement by one of its keyspaces, the user's if there is one.
func title(p wire.Placement) string {
	name := "keyspace " + slices.Concat(userKeyspaces(p), p.Keyspaces)[0]
	if p.Datacenter != "" {
		name += " in " + p.Datacenter
	}
	return name
}

// Rules implements plan.Planner.
func (p *planner) Rules() safety.Rules {
	rules := safety.Rules{Unreadable: p.unreadable(), Foreign: p.foreignHealth()}
	for _, set := range p.replicaSets() {
		rule := safety.Rule{Name: "the replicas of " + title(set.Placement), Guards: safety.Availability, Tolerance: func(int) int { return set.spare() }}
		for _, unit := range set.units {
			rule.Units = append(rule.Units, distinct(unit, (*node).name))
		}
		rules.List = append(rules.List, rule)
	}
	if owners := plan.Filter(p.cluster.Members, func(m *plan.Member) bool { return !p.isDispensable(m) }); len(owners) > 0 {
		rules.List = append(rules.List, safety.Rule{
			Name: "the members that may own tokens", Guards: safety.Durability, Units: safety.Each(plan.Names(owners)...),
			Tolerance: func(left int) int {
				if left < len(owners) {
					return -1 // Any may be down, but none may go.
				}
				return left
			},
		})
	}
	return rules
}

func (r *ring) unreadable() string {
	switch {
	case r.known() && r.seen.Layout == nil:
		return "the replicas could not be read: " + r.seen.LayoutProblem
	case !r.known() && slices.ContainsFunc(r.cluster.Members, func(m *plan.Member) bool { return !r.holdsNothing(m) }):
		return "no member shows the ring"
	default:
		return ""
	}
}

// isDispensable is the proof that a volume may go. A ring that lacks a member who never left may be
// only a part of the real one, and proves nothing.
func (r *ring) isDispensable(m *plan.Member) bool {
	if !r.isOutside(m) {
		return false
	}
	if !r.holdsNothing(m) && len(r.filter(func(n *node) bool { return n.Mode == wire.Joining && n.group() == m.Group })) > 0 {
		return false // That one may be taking its place, and may yet fail.
	}
	return r.holdsNothing(m) || !slices.ContainsFunc(r.cluster.Members, func(other *plan.Member) bool {
		return other != m && other.Joined && !other.Leaving && !r.holdsNothing(other) && r.byMember[other.Name] == nil && !r.server(other).in(wire.Waiting, wire.Starting, wire.Joining)
	})
}

// OutlivesAnyLoss implements plan.Planner.
func (r *ring) OutlivesAnyLoss() bool {
	sets := r.replicaSets()
	return len(sets) > 0 && !slices.ContainsFunc(sets, func(s replicaSet) bool { return s.spare() < 1 })
}

// Irreplaceable implements plan.Planner.
func (r *ring) Irreplaceable(m *plan.Member, _ *plan.Lifecycle) string {
	if n := r.byMember[m.Name]; n != nil {
		return r.whyIrreplaceable(n)
	}
	if r.isOutside(m) {
		return ""
	}
	return "it cannot be told which node it is"
}

// whyIrreplaceable is empty if every write that reached a quorum is also on a replica that is up.
func (r *ring) whyIrreplaceable(n *node) string {
	if unreadable := r.unreadable(); unreadable != "" {
		return unreadable
	}
	// Roles are written to every datacenter.
	elsewhere := slices.ContainsFunc(r.nodes, func(other *node) bool { return other.Datacenter != n.Datacenter && r.up(other) })
	// One that has taken over from another dead node may lack some writes until it is repaired.
	sound := func(other *node) bool {
		return r.up(other) && (other.foreign || !slices.Contains(r.server(other.member).Owes, wire.Repair) || r.server(other.member).resultOf(oweRepairID(n)) != nil)
	}
	for _, set := range r.replicaSets() {
		if !set.holds(n) || (elsewhere && set.Datacenter != "" && len(userKeyspaces(set.Placement)) == 0) {
			continue
		}
		if len(set.units) == 1 || set.down(sound, n) > quorum(set.Factor)-2 {
			return "it may hold the only copy of some writes to " + title(set.Placement)
		}
	}
	return ""
}

// Unavailable says which data lacks a quorum. It is empty if none does.
func (e *Engine) Unavailable(c *plan.Cluster) string {
	r := e.readRing(c)
	if !r.known() || r.unreadable() != "" {
		return cmp.Or(r.unreadable(), "no member has started")
	}
	for _, set := range r.replicaSets() {
		if set.down(r.up, nil) > set.spare() {
			return fmt.Sprintf("some ranges of %s are not seen to have a quorum", title(set.Placement))
		}
	}
	if !slices.ContainsFunc(r.insiders(), func(m *plan.Member) bool { return r.server(m) != nil && r.server(m).Secured }) {
		return "no member takes logins yet"
	}
	return e.unfilled(r)
}
