package planner

import (
	"cmp"
	"fmt"
	"slices"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/internal/plan"
)

// whyGoing is empty for a member that stays.
func (p *planner) whyGoing(m *plan.Member) string {
	if !slices.ContainsFunc(p.spec.Racks, func(r Rack) bool { return r.Group == m.Group }) {
		return "its rack is not in the spec"
	}
	return p.l.WhyGoing(m)
}

// dismissOutsiders removes the members that are to go, once healthy peers show a ring without them.
func (p *planner) dismissOutsiders() plan.Decision {
	for _, m := range p.cluster.Members {
		if why := p.whyGoing(m); why != "" && p.isDispensable(m) {
			if m.Leaving {
				why = "it owns no tokens"
			}
			if d := p.l.Dismiss([]*plan.Member{m}, why); len(d.Steps) > 0 {
				return d
			}
		}
	}
	return plan.Decision{}
}

// leavers lists the members that must give up their tokens, the next first: one that has begun,
// and then those of the fullest racks. They wait until all that are to come have joined.
func (p *planner) leavers() []*plan.Member {
	if p.isMixed() {
		return nil
	}
	leavers := plan.Filter(p.insiders(), func(m *plan.Member) bool { return p.whyGoing(m) != "" })
	if len(p.newcomers()) > 0 || p.isUpgrading() {
		leavers = plan.Filter(leavers, func(m *plan.Member) bool {
			return m.Leaving || (p.byMember[p.heirName(m)] != nil && p.refusal([]*plan.Member{m}) == "")
		})
	}
	sizes := map[string]int{}
	for _, n := range p.nodes {
		sizes[n.group()]++
	}
	slices.SortFunc(leavers, func(a, b *plan.Member) int {
		return cmp.Or(plan.TrueFirst(a.Leaving, b.Leaving), cmp.Compare(sizes[b.Group], sizes[a.Group]), cmp.Compare(b.Number, a.Number))
	})
	return leavers
}

// decommission refuses before it marks anyone as leaving, so that the spec can still be taken back.
func (p *planner) decommission() plan.Decision {
	leavers := p.leavers()
	if len(leavers) == 0 {
		return plan.Decision{}
	}
	if refusal := p.refusal(leavers); refusal != "" {
		return plan.Block(plan.ReasonUnsafe, refusal)
	}
	return plan.First(
		func() plan.Decision { return p.l.AwaitMembers(leavers[:1]) },
		func() plan.Decision { return p.l.Dismiss(leavers[:1], p.whyGoing(leavers[0])) },
	)
}

// halfLeft lists the members whose decommission has failed on the way.
func (p *planner) halfLeft() []*plan.Member {
	return plan.Filter(p.insiders(), func(m *plan.Member) bool {
		return p.server(m).in(wire.Leaving) && p.server(m).running() == nil && !m.In(plan.Terminating)
	})
}

// callOffDecommission is for one that cannot go on until a node has joined, and none can until a
// restart has made the leaver normal again.
func (p *planner) callOffDecommission() plan.Decision {
	if members := p.halfLeft(); len(members) > 0 {
		return plan.Do(plan.Restart{Member: members[0], Reason: "it cannot go on leaving until another node has joined"})
	}
	return plan.Decision{}
}

// handOver returns the members that own nothing, or else has the first give up its tokens.
func (p *planner) handOver(batch []*plan.Member) (plan.Decision, []*plan.Member) {
	m := batch[0]
	if p.isOutside(m) {
		return plan.Decision{}, batch[:1]
	}
	// The server's own check stays on, unless it is bound to fail for what refusal has let through.
	force := slices.ContainsFunc(p.placements(), func(placement wire.Placement) bool {
		return covers(placement, m) && len(p.owners(placement.Datacenter)) <= placement.Factor
	})
	task := wire.Task{ID: string(wire.Decommission), Kind: wire.Decommission, Force: force, Schema: p.server(m).Schema}
	return p.run(Run{Member: m, Task: task, Reason: p.whyGoing(m)}), nil
}

func covers(placement wire.Placement, m *plan.Member) bool {
	return placement.Datacenter == "" || placement.Datacenter == datacenterOf(m.Group)
}

// refusal judges the ring that is left when all the leavers have gone.
func (p *planner) refusal(leavers []*plan.Member) string {
	if unreadable := p.unreadable(); unreadable != "" {
		return leavers[0].Name + " cannot leave while " + unreadable
	}
	stays := func(n *node) bool { return !slices.Contains(leavers, n.member) }
	for _, placement := range p.placements() {
		left := len(slices.DeleteFunc(p.owners(placement.Datacenter), func(n *node) bool { return !stays(n) }))
		shrinks := slices.ContainsFunc(leavers, func(m *plan.Member) bool { return covers(placement, m) })
		switch {
		case !shrinks || left >= placement.Factor || len(userKeyspaces(placement)) == 0:
		case left == 0:
			return fmt.Sprintf("datacenter %s cannot be removed while keyspace %s replicates to it: alter the keyspace first",
				placement.Datacenter, userKeyspaces(placement)[0])
		default:
			return fmt.Sprintf("%s has %s, and only %s would be left: keep more nodes, or alter the keyspace first",
				title(placement), plan.Count(placement.Factor, "replica"), plan.Count(left, "node"))
		}
	}
	return p.lackOfRoom(leavers, stays)
}

// headroomPercent is kept free on top of what a member is expected to receive.
const headroomPercent = 20

// lackOfRoom supposes that a leaver's data goes to the rest of its rack or, if none stays, of its datacenter.
func (p *planner) lackOfRoom(leavers []*plan.Member, stays func(*node) bool) string {
	due := map[string]int64{}
	for _, m := range leavers {
		heirs := p.filter(func(n *node) bool { return stays(n) && n.group() == m.Group })
		if len(heirs) == 0 {
			heirs = p.filter(func(n *node) bool { return stays(n) && n.Datacenter == datacenterOf(m.Group) })
		}
		for _, n := range heirs {
			due[n.name()] += p.loadOf(m) / int64(len(heirs))
		}
	}
	for _, m := range p.insiders() {
		if s, need := p.server(m), due[m.Name]*(100+headroomPercent)/100; s != nil && s.Free < need {
			return fmt.Sprintf("%s would receive about %d MiB and has %d MiB free: raise spec.storage.size first", m.Name, due[m.Name]>>20, s.Free>>20)
		}
	}
	return ""
}

// loadOf takes a dead member to have had as much as the fullest of its datacenter.
func (r *ring) loadOf(m *plan.Member) (load int64) {
	if s := r.server(m); s != nil {
		return s.Load
	}
	for _, peer := range r.insiders() {
		if s := r.server(peer); s != nil && datacenterOf(peer.Group) == datacenterOf(m.Group) {
			load = max(load, s.Load)
		}
	}
	return load
}
