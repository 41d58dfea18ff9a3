package planner

import (
	"cmp"
	"slices"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/plan"
)

// Leads implements plan.Planner.
func (p *planner) Leads(m *plan.Member) bool { return p.shardOf[m.Group].head == m }

// NeedsCover implements plan.Planner. A shard without replicas borrows one.
func (p *planner) NeedsCover(m *plan.Member) bool {
	if p.spec.Updates.Batch == v1alpha1.BatchAll && m.Claim != nil {
		return false
	}
	return p.ownsSlots(m) && !slices.ContainsFunc(p.siblings(m), p.l.Stays)
}

func (t *topology) siblings(m *plan.Member) []*plan.Member {
	return plan.Filter(t.shardOf[m.Group].members, func(other *plan.Member) bool { return other != m })
}

// Prepare implements plan.Planner. Every primary of the batch hands over before any member stops.
// One whose successors are all in the batch stays behind until they are back.
func (p *planner) Prepare(batch []*plan.Member, stop plan.Stop) (plan.Decision, []*plan.Member) {
	stopping := map[*plan.Member]bool{}
	for _, m := range batch {
		stopping[m] = true
	}
	load := countByPlace(p.owners)
	var handovers []plan.Step
	var ready, stranded []*plan.Member
	for _, m := range batch {
		if !p.ownsSlots(m) || (stop == plan.ForRestart && p.mayStopAsPrimary(m, stopping)) {
			ready = append(ready, m)
		} else if successor := p.successor(m, stopping, load); successor != nil {
			load[placeOf(successor)]++
			handovers = append(handovers, Failover{From: m, To: successor, Reason: purposes[stop]})
		} else {
			stranded = append(stranded, m)
		}
	}
	switch {
	case len(handovers) > 0:
		return p.onceAgreed(handovers), nil
	case len(ready) > 0 || len(stranded) == 0:
		return plan.Decision{}, ready
	default:
		return p.awaitSuccessor(stranded[0]), nil
	}
}

var purposes = [...]string{
	plan.ForRestart:  "which is to restart",
	plan.ForEviction: "which is to be evicted",
	plan.ForRemoval:  "which is to leave",
}

// mayStopAsPrimary is for users who allow downtime. No replica may stay running meanwhile:
// it could be elected without the last writes.
func (p *planner) mayStopAsPrimary(m *plan.Member, stopping map[*plan.Member]bool) bool {
	all := p.spec.Updates.Batch == v1alpha1.BatchAll
	return p.spec.Updates.AllowDowntime && allHaveVolumes(p.shardOf[m.Group].members) &&
		!slices.ContainsFunc(p.siblings(m), func(other *plan.Member) bool {
			return (p.answers(other) || other.In(plan.Running)) && (!all || !stopping[other])
		})
}

// successor picks the synced replica that takes over, or nil. An old server cannot load a newer
// one's data, so it prefers a replica not yet updated, and of those the one whose turn comes last.
func (p *planner) successor(m *plan.Member, stopping map[*plan.Member]bool, load map[string]int) *plan.Member {
	candidates := plan.Filter(p.siblings(m), func(other *plan.Member) bool {
		return p.l.Dependable(other) && p.primaryOf(other) == m && !stopping[other] && !other.Leaving
	})
	if lasting := plan.Filter(candidates, hasLastingNode); len(lasting) > 0 {
		candidates = lasting
	}
	if outdated := plan.Filter(candidates, p.l.Outdated); len(outdated) > 0 {
		return slices.MaxFunc(outdated, func(a, b *plan.Member) int { return cmp.Compare(a.Zone, b.Zone) })
	}
	if len(candidates) == 0 {
		return nil
	}
	return slices.MinFunc(candidates, func(a, b *plan.Member) int { return cmp.Compare(load[placeOf(a)], load[placeOf(b)]) })
}

func hasLastingNode(m *plan.Member) bool {
	return !m.Node.Cordoned && !m.Node.Retiring && !m.Pod.Evicting
}

func (p *planner) awaitSuccessor(m *plan.Member) plan.Decision {
	cause := m.Name + " has no synced replica to hand over to"
	d := p.l.AwaitMembers(p.siblings(m))
	if d.Idle() {
		return plan.WaitFor(plan.Trouble, plan.ReasonUnsafe, cause)
	}
	d.Wait.Message = cause + ": " + d.Wait.Message
	return d
}

func countByPlace(members []*plan.Member) map[string]int {
	load := map[string]int{}
	for _, m := range members {
		load[placeOf(m)]++
	}
	return load
}

// spreadPrimaries evens out the primaries over the zones, with no failover that does not help.
func (p *planner) spreadPrimaries() plan.Decision {
	var choices [][]*plan.Member
	for _, head := range p.owners {
		others := plan.Filter(p.siblings(head), func(m *plan.Member) bool { return p.l.Dependable(m) && hasLastingNode(m) })
		choices = append(choices, append([]*plan.Member{head}, others...))
	}
	var handovers []plan.Step
	for i, chosen := range plan.PickEvenly(map[string]int{}, choices, placeOf) {
		if chosen != p.owners[i] {
			handovers = append(handovers, Failover{From: p.owners[i], To: chosen, Reason: "to spread the primaries"})
		}
	}
	return p.onceAgreed(handovers)
}
