package planner

import (
	"fmt"
	"slices"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/internal/safety"
)

// datacenters lists those that are in the spec, or have a member.
func (e *Engine) datacenters(c *plan.Cluster) (names []string) {
	for _, rack := range e.spec.Racks {
		names = append(names, datacenterOf(rack.Group))
	}
	for _, m := range c.Members {
		names = append(names, datacenterOf(m.Group))
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (n *node) isForeign() bool { return n.foreign }

func (r *ring) foreignDatacenters() []string {
	return distinct(r.filter((*node).isForeign), (*node).datacenter)
}

func (r *ring) foreignHealth() map[string]safety.Health {
	health := map[string]safety.Health{}
	for _, n := range r.filter(func(n *node) bool { return n.foreign && n.Live }) {
		health[n.name()] = safety.Up
	}
	return health
}

// foreignSeeds are dropped with the last foreign node, since their addresses may go to another cluster.
func (p *planner) foreignSeeds() []string {
	if p.spec.Adopt == nil || len(p.foreignDatacenters()) == 0 {
		return nil
	}
	return p.spec.Adopt.Seeds
}

// findTaken keeps a datacenter foreign though the spec names it, if strangers run in it and no member ever has.
func (r *ring) findTaken(datacenters []string) {
	for _, datacenter := range datacenters {
		nodes := r.filter(func(n *node) bool { return n.Datacenter == datacenter })
		begun := slices.ContainsFunc(r.cluster.Members, func(m *plan.Member) bool {
			return datacenterOf(m.Group) == datacenter && (m.Joined || m.Identity != "" || (r.server(m) != nil && !r.holdsNothing(m)))
		})
		if !begun && slices.ContainsFunc(nodes, func(n *node) bool { return n.Live && n.Mode != wire.Joining }) {
			for _, n := range nodes {
				n.foreign = n.member == nil
			}
		}
	}
}

func (p *planner) refuseTakenDatacenter(m *plan.Member) plan.Decision {
	if !slices.Contains(p.foreignDatacenters(), datacenterOf(m.Group)) {
		return plan.Decision{}
	}
	return refuseDatacenter(datacenterOf(m.Group))
}

func refuseDatacenter(name string) plan.Decision {
	return plan.Block(plan.ReasonInvalidSpec, fmt.Sprintf("spec.datacenters: the ring has somebody else's datacenter %s: give this one another name", name))
}
