package planner

import (
	"slices"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/internal/plan"
)

// ring ties the nodes that the servers show to the members. It goes by host ID, never by address.
type ring struct {
	cluster *plan.Cluster
	seen    *Servers

	nodes []*node
	// byID and byMember index the nodes.
	byID, byMember map[string]*node
	// unsure holds the silent members that may be one of the nodes that no member is known to be.
	unsure     map[string]bool
	conditions map[string]plan.Condition
}

type node struct {
	wire.Node
	// member is nil for a stranger: a node whose volume is gone, or that was never ours.
	member *plan.Member
	// foreign is true in a datacenter that is somebody else's. Such a node counts, and is never replaced or removed.
	foreign bool
}

func (e *Engine) readRing(c *plan.Cluster) *ring {
	r := &ring{cluster: c, seen: e.servers, byID: map[string]*node{}, byMember: map[string]*node{}, unsure: map[string]bool{}}
	ours := e.datacenters(c)
	for _, shown := range e.servers.Ring {
		n := &node{Node: shown, foreign: !slices.Contains(ours, shown.Datacenter) && (shown.Datacenter != wire.UnknownDatacenter || e.spec.Adopt != nil)}
		r.nodes, r.byID[n.HostID] = append(r.nodes, n), n
	}
	// A server's own word comes before the record of one that is silent.
	for _, m := range c.Members {
		if s := r.server(m); s != nil {
			r.tie(m, r.byID[s.HostID])
		}
	}
	for _, m := range c.Members {
		if r.server(m) == nil {
			r.tie(m, r.byID[m.Identity])
		}
	}
	r.tieUnnamed()
	r.findTaken(ours)
	r.judgeAll()
	return r
}

func (r *ring) tie(m *plan.Member, n *node) {
	if n != nil && n.member == nil {
		n.member, n.foreign, r.byMember[m.Name] = m, false, n
	}
}

// tieUnnamed is for members that fell silent before their host IDs were recorded.
func (r *ring) tieUnnamed() {
	unnamed := plan.Filter(r.cluster.Members, func(m *plan.Member) bool {
		// One that was marked as leaving before it ever joined had been seen outside the ring.
		return r.server(m) == nil && m.Identity == "" && !m.Blank() && (m.Joined || !m.Leaving)
	})
	for _, m := range unnamed {
		strangers := r.filter(func(n *node) bool { return n.member == nil && n.group() == m.Group })
		rivals := plan.Filter(unnamed, func(other *plan.Member) bool { return other.Group == m.Group })
		if len(strangers) == 1 && len(rivals) == 1 && (m.Joined || m.Node.Lost) {
			r.tie(m, strangers[0])
		} else {
			r.unsure[m.Name] = len(strangers) > 0
		}
	}
}

func (r *ring) server(m *plan.Member) *Server { return r.seen.Answered[m.Name] }

// known tells that some healthy member has shown the ring.
func (r *ring) known() bool { return len(r.nodes) > 0 }

// holdsNothing tells that the member is seen to have no data.
func (r *ring) holdsNothing(m *plan.Member) bool { return m.Blank() || r.server(m).empty() }

// neverServed tells that the member holds nothing, or only what a failed first start has left.
func (r *ring) neverServed(m *plan.Member) bool {
	return r.holdsNothing(m) || (r.server(m).in(wire.Waiting) && !m.Joined && r.server(m).HostID == "")
}

// isOutside tells that the member is seen to own no tokens, and not to be taking or leaving any.
func (r *ring) isOutside(m *plan.Member) bool {
	if !r.known() {
		return r.holdsNothing(m) && m.Identity == ""
	}
	s := r.server(m)
	// A replacement on the dead node's address has its host ID from the start, and its data only in the end.
	if n := r.byID[m.Identity]; n != nil && s == nil && !r.up(n) {
		return false
	}
	return r.byMember[m.Name] == nil && !r.unsure[m.Name] && (s == nil || s.in(wire.Waiting, wire.Decommissioned))
}

func (r *ring) filter(keep func(*node) bool) []*node {
	return slices.DeleteFunc(slices.Clone(r.nodes), func(n *node) bool { return !keep(n) })
}

// owners lists the nodes of a datacenter that own tokens. With no name it lists those of all.
func (r *ring) owners(datacenter string) []*node {
	return r.filter(func(n *node) bool { return n.Mode != wire.Joining && (datacenter == "" || n.Datacenter == datacenter) })
}

// insiders lists the members that are in the ring.
func (r *ring) insiders() []*plan.Member {
	return plan.Filter(r.cluster.Members, func(m *plan.Member) bool { return r.byMember[m.Name] != nil })
}

func (n *node) group() string {
	return v1alpha1.RackGroup(v1alpha1.TopologyName(n.Datacenter), v1alpha1.TopologyName(n.Rack))
}

func (n *node) datacenter() string { return n.Datacenter }

func (n *node) isDeadStranger() bool { return n.member == nil && !n.Live }

// name is what the rules and messages call the node.
func (n *node) name() string {
	if n.member != nil {
		return n.member.Name
	}
	return "node " + n.HostID
}

// distinct lists in order the values that the nodes have.
func distinct(nodes []*node, of func(*node) string) []string {
	values := make([]string, len(nodes))
	for i, n := range nodes {
		values[i] = of(n)
	}
	slices.Sort(values)
	return slices.Compact(values)
}

func (r *ring) placements() []wire.Placement {
	if r.seen.Layout == nil {
		return nil
	}
	return r.seen.Layout.Placements
}

// factors returns a keyspace's by datacenter.
func (r *ring) factors(keyspace string) map[string]int {
	factors := map[string]int{}
	for _, placement := range r.placements() {
		if slices.Contains(placement.Keyspaces, keyspace) {
			factors[placement.Datacenter] = placement.Factor
		}
	}
	return factors
}

func (r *ring) heirOf(m *plan.Member) *plan.Member {
	if i := slices.IndexFunc(r.cluster.Members, func(heir *plan.Member) bool { return heir.StandsFor == m.Name && !heir.Leaving }); i >= 0 {
		return r.cluster.Members[i]
	}
	return nil
}

func (r *ring) heirName(m *plan.Member) string {
	if heir := r.heirOf(m); heir != nil {
		return heir.Name
	}
	return ""
}
