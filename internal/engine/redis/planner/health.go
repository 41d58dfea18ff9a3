package planner

import (
	"fmt"
	"slices"

	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/internal/safety"
)

// Rules implements plan.Planner. A shard that is proven empty has nothing to lose.
func (p *planner) Rules() safety.Rules {
	var rules []safety.Rule
	for _, s := range p.shards {
		if p.isEmpty(s) {
			continue
		}
		rules = append(rules, keepOne("the synced copies of "+shardTitle(s.name), s.members...))
		// The cluster outlives a minority of its primaries, but only by an outage for their
		// slots. So no primary stops by plan: it hands over first.
		for _, primary := range plan.Filter(s.members, p.holdsOriginals) {
			rules = append(rules, keepOne("the primaries of "+shardTitle(s.name), primary))
		}
	}
	return safety.Rules{List: rules, Foreign: p.foreignHealth()}
}

// OutlivesAnyLoss implements plan.Planner. A replica takes over only by the votes of most primaries.
func (p *planner) OutlivesAnyLoss() bool {
	return safety.Minority(len(p.owners)) > 0 &&
		!slices.ContainsFunc(p.owners, func(m *plan.Member) bool { return len(p.siblings(m)) == 0 })
}

func keepOne(name string, members ...*plan.Member) safety.Rule {
	rule := safety.Rule{Name: name, Units: safety.Each(plan.Names(members)...), Tolerance: safety.AllButOne}
	if allHaveVolumes(members) {
		rule.Guards = safety.Availability
	}
	return rule
}

func allHaveVolumes(members []*plan.Member) bool {
	return !slices.ContainsFunc(members, func(m *plan.Member) bool { return m.Claim == nil || m.Claim.Terminating })
}

// Condition implements plan.Planner.
func (p *planner) Condition(m *plan.Member) (plan.Condition, bool) {
	condition, answered := p.judge(m)
	if answered && p.adopting {
		// An old server may know a member by nothing else, and has to forget it if the adoption is abandoned.
		condition.Identity = p.server(m).ID
	}
	return condition, answered
}

func (p *planner) judge(m *plan.Member) (plan.Condition, bool) {
	switch s := p.server(m); {
	case s == nil:
		_, restarting := p.cluster.Ledger.Find(m.Name)
		if restarting || !m.Joined {
			return plan.Condition{Why: "does not answer yet: " + p.servers.Silent[m.Name], Passing: true}, false
		}
		return plan.Condition{Why: "does not answer: " + p.servers.Silent[m.Name]}, false
	case s.Loading:
		return passing("is loading its data"), true
	case s.Follows == "":
		return p.primaryCondition(m), true
	default:
		return p.replicaCondition(m), true
	}
}

func (p *planner) primaryCondition(m *plan.Member) plan.Condition {
	s, isHead := p.server(m), p.shardOf[m.Group].head == m
	switch {
	case !isHead && len(s.Slots) == 0 && s.Keys > 0:
		return ailing(fmt.Sprintf("owns no slots but holds %s, which Theseus will not delete", plan.Count(int(s.Keys), "key")))
	case !isHead && len(s.Slots) == 0:
		return passing("has not joined its shard yet")
	case !isHead && !p.covered:
		return passing("claims slots that a newer primary has")
	case !s.Serving:
		return passing("does not see a whole cluster yet")
	default:
		return plan.Condition{Health: safety.Up}
	}
}

func (p *planner) replicaCondition(m *plan.Member) plan.Condition {
	s, head := p.server(m), p.shardOf[m.Group].head
	switch {
	case head == nil:
		return passing("has no primary that answers")
	case p.primaryOf(m) != head:
		return passing("does not follow " + head.Name + " yet")
	case s.Synced:
		return plan.Condition{Health: safety.Up}
	case !s.Software.Reads(p.server(head).Software):
		why := fmt.Sprintf("runs %s, which cannot load the data of %s", s.Software, p.server(head).Software)
		return plan.Condition{Health: safety.Unready, Why: why, Unfit: true}
	default:
		return passing("is copying the data of " + head.Name)
	}
}

func passing(why string) plan.Condition {
	return plan.Condition{Health: safety.Unready, Why: why, Passing: true}
}

func ailing(why string) plan.Condition { return plan.Condition{Health: safety.Unready, Why: why} }

// Irreplaceable implements plan.Planner.
func (p *planner) Irreplaceable(m *plan.Member, l *plan.Lifecycle) string {
	if l.HasHealthyPeer(m) {
		return ""
	}
	return "it may hold the only copy of " + shardTitle(m.Group)
}
