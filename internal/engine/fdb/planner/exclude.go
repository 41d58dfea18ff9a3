package planner

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/internal/plan"
)

// prepareRemoval excludes the leavers together, for one recovery, and lets each go once it is empty.
func (p *planner) prepareRemoval(leavers []*plan.Member) (plan.Decision, []*plan.Member) {
	if empty := plan.Filter(leavers, p.holdsNothing); len(empty) > 0 {
		return plan.Decision{}, empty
	}
	return plan.First(p.awaitDatabase, func() plan.Decision { return p.exclude(leavers) }, func() plan.Decision {
		if p.servers.Proof.Draining {
			return p.awaitMovement("the data of " + list(plan.Names(leavers)) + " is moving to other members")
		}
		return plan.Await(list(plan.Names(leavers)) + " may still be needed by the transaction system")
	}), nil
}

func (p *planner) exclude(leavers []*plan.Member) plan.Decision {
	pending := plan.Filter(leavers, func(m *plan.Member) bool { return !slices.Contains(p.db.Excluded, m.Name) })
	if len(pending) == 0 {
		return plan.Decision{}
	}
	var orders []Order
	for _, m := range pending {
		orders = append(orders, Order{Kind: wire.Exclude, Member: m, Reason: cmp.Or(p.l.WhyGoing(m), abandoned)})
	}
	return plan.First(func() plan.Decision {
		if p.abandons() {
			return p.awaitOldSpread()
		}
		return plan.First(p.l.AwaitNewcomers, func() plan.Decision {
			return p.awaitSpreadWithout(list(plan.Names(pending)))
		})
	}, func() plan.Decision {
		if i := slices.IndexFunc(pending, p.isCoordinator); i >= 0 {
			return plan.Await(pending[i].Name + " is still a coordinator")
		}
		return p.paceFor(pending)
	}, func() plan.Decision { return p.order(orders...) })
}

// holdsNothing is the proof on which a volume is deleted.
func (p *planner) holdsNothing(m *plan.Member) bool {
	switch {
	case p.isCoordinator(m):
		return false
	case p.neverRan(m), p.isLastOut(m):
		return true
	case !p.db.Available || !slices.Contains(p.db.Excluded, m.Name) || p.hasRole(m, func(string) bool { return true }):
		return false
	case !isStateful(m):
		return true
	}
	// The Proof misses logs. An old one shows no role while it still has writes, and a dead one shows nothing.
	logsAreElsewhere := p.db.Recovered && p.db.LogsWhole
	return logsAreElsewhere && slices.Contains(p.servers.Proof.Excluded, m.Name) && !p.servers.Proof.Draining
}

// include takes back the exclusions of members that are gone. One that still reports, from a node
// that Kubernetes has lost, would be given data again.
func (p *planner) include() plan.Decision {
	var orders []Order
	var reporting plan.Decision
	for _, name := range p.db.Excluded {
		switch removed := p.isOwnName(name) && !slices.Contains(plan.Names(p.cluster.Members), name); {
		case removed && p.processes[name] != nil:
			reporting = plan.Await(name + " has been removed, and stays excluded for as long as it reports to the database")
		case removed:
			orders = append(orders, Order{Kind: wire.Include, Member: &plan.Member{Name: name}, Reason: "it is gone"})
		}
	}
	if !p.db.Available || len(orders) == 0 {
		return reporting
	}
	// With a member deleted by hand, the exclusion may still be what drains it.
	if !p.db.Recovered || p.servers.Proof.Draining {
		return plan.Await("the exclusion of " + orders[0].Member.Name + " has yet to be taken back")
	}
	return p.order(orders...)
}

// isOwnName tells that of a member, or of one that has been removed.
func (p *planner) isOwnName(name string) bool {
	digits, ours := strings.CutPrefix(name, p.cluster.Name+"-")
	number, err := strconv.Atoi(digits)
	return ours && err == nil && number < p.cluster.NextNumber
}
