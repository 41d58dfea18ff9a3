package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/internal/safety"
)

// settlingSeconds is how long after its start a server may be out of touch and need no look.
const settlingSeconds = 120

func (r *ring) judgeAll() {
	r.conditions = map[string]plan.Condition{}
	for _, m := range r.cluster.Members {
		if s := r.server(m); s != nil {
			condition := judge(s)
			condition.Identity = s.HostID
			r.conditions[m.Name] = condition
		}
	}
	for _, m := range r.cluster.Members {
		if s := r.server(m); s != nil {
			for _, id := range s.Misses {
				r.blame(m, r.byID[id])
			}
		}
	}
}

func judge(s *Server) plan.Condition {
	unready := func(why string) plan.Condition {
		return plan.Condition{Health: safety.Unready, Why: why, Passing: true}
	}
	switch {
	case s.in(wire.Waiting):
		return plan.Condition{Health: safety.Stopped, Why: "waits for its turn to join the ring", Passing: true}
	case s.in(wire.Decommissioned):
		return unready("has left the ring")
	case !s.in(wire.Normal, wire.Leaving, wire.Moving):
		return unready("is " + strings.ReplaceAll(strings.ToLower(string(s.Mode)), "_", " "))
	case !s.Serving:
		return unready("takes no clients yet")
	case s.Compatibility != "" && s.NextCompatibility != "" && s.Compatibility != s.NextCompatibility:
		return plan.Condition{Health: safety.Up, Stale: "compatibility mode " + string(s.NextCompatibility)}
	default:
		return plan.Condition{Health: safety.Up}
	}
}

// judgeApplicants lets a member with no data take the wanted inputs before it joins, unless those that it
// has are the ones with which it can: a stand-in's, or the ring's major version ahead of an upgrade.
func (p *planner) judgeApplicants() {
	for _, m := range plan.Filter(p.cluster.Members, func(m *plan.Member) bool { return p.server(m).in(wire.Waiting) && p.byMember[m.Name] == nil }) {
		condition := p.conditions[m.Name]
		condition.Outrider = !p.runsWithAll(m)
		condition.Unfit = p.server(m).empty() && (condition.Outrider || (m.StandsFor == "" && !p.isUpgrading()))
		if condition.Outrider {
			condition.Why = "waits for all members to run one major version"
		}
		p.conditions[m.Name] = condition
	}
}

// blame takes, of two running servers that are out of touch, the later one to be at fault.
// Until all its peers see it, their requests cannot count on it.
func (r *ring) blame(witness *plan.Member, missed *node) {
	if missed == nil || missed.member == nil || !r.server(missed.member).in(wire.Normal, wire.Leaving, wire.Moving) {
		return
	}
	culprit, why := missed.member, "is not seen alive by "+witness.Name
	if r.server(witness).Started > r.server(culprit).Started {
		culprit, why = witness, "does not see "+missed.member.Name+" alive"
	}
	if condition := r.conditions[culprit.Name]; condition.Health == safety.Up {
		condition.Health, condition.Why = safety.Unready, why
		condition.Passing = r.cluster.Time-r.server(culprit).Started/1000 < settlingSeconds
		r.conditions[culprit.Name] = condition
	}
}

// Condition implements plan.Planner.
func (r *ring) Condition(m *plan.Member) (plan.Condition, bool) {
	if condition, answered := r.conditions[m.Name]; answered {
		return condition, true
	}
	return plan.Condition{Why: "does not answer: " + cmp.Or(r.seen.Silent[m.Name], "it has no address"), Passing: !m.Joined}, false
}

// up tells that the node is a healthy member, or a foreign one that is seen alive.
func (r *ring) up(n *node) bool {
	if n != nil && n.foreign {
		return n.Live
	}
	return n != nil && n.member != nil && r.conditions[n.member.Name].Health == safety.Up && !n.member.In(plan.Terminating)
}

// dead tells that no peer hears from the node, and that its member is not seen to run a server.
func (r *ring) dead(n *node) bool {
	return n != nil && !n.Live && (n.member == nil || r.server(n.member) == nil || r.server(n.member).in(wire.Waiting))
}

// disruption says why nothing new should start, if anything does. The members that are spared do not count.
func (p *planner) disruption(spared []*plan.Member) *plan.Wait {
	others := plan.Filter(p.insiders(), func(m *plan.Member) bool { return !slices.Contains(spared, m) })
	return plan.First(
		func() plan.Decision { return p.l.AwaitMembers(others) },
		func() plan.Decision {
			if i := slices.IndexFunc(others, func(m *plan.Member) bool { return !p.l.Dependable(m) }); i >= 0 {
				return plan.Await(others[i].Name + " is about to stop")
			}
			return plan.Decision{}
		},
		p.awaitDeadStrangers,
		func() plan.Decision {
			if i := slices.IndexFunc(p.nodes, (*node).isDeadStranger); i >= 0 {
				return plan.Await(p.nodes[i].name() + " has yet to be replaced")
			}
			return plan.Decision{}
		},
		p.awaitSchema,
	).Wait
}

// awaitDeadStrangers waits for what no member's own health shows: a dead node that none is on its way to replace.
func (p *planner) awaitDeadStrangers() plan.Decision {
	if dead := p.filter(func(n *node) bool { return n.isDeadStranger() && !p.hasNewcomer(n.group()) }); len(dead) > 0 {
		n := dead[0]
		if n.foreign {
			return plan.WaitFor(plan.Trouble, plan.ReasonMemberDown, fmt.Sprintf(
				"%s at %s is down: datacenter %s is not in the spec, so it is for its owner to mend", n.name(), n.Address, n.Datacenter))
		}
		return plan.WaitFor(plan.Trouble, plan.ReasonMemberDown, fmt.Sprintf(
			"%s of rack %s of %s is dead and is no member: give that rack one more node to take its place", n.name(), n.Rack, n.Datacenter))
	}
	return plan.Decision{}
}

// awaitSchema compares only like releases, since they work the version out differently.
func (p *planner) awaitSchema() plan.Decision {
	first := map[string]*plan.Member{}
	for _, m := range plan.Filter(p.insiders(), p.l.Up) {
		s := p.server(m)
		kind := s.Release + string(s.Compatibility)
		if first[kind] = cmp.Or(first[kind], m); p.server(first[kind]).Schema != s.Schema {
			return plan.Await(fmt.Sprintf("%s and %s do not agree on the schema yet", first[kind].Name, m.Name))
		}
	}
	return plan.Decision{}
}

// Moving implements plan.Planner.
func (r *ring) Moving() bool { return !r.awaitMovement().Idle() }

// awaitMovement waits while a node takes or gives up tokens.
func (r *ring) awaitMovement() plan.Decision {
	for _, m := range r.cluster.Members {
		s := r.server(m)
		task := s.running()
		switch {
		case s.in(wire.Joining), s.in(wire.Starting) && r.byMember[m.Name] == nil && (r.known() || !m.Joined):
			return awaitStream(m.Name+" is joining the ring", s)
		case task != nil && task.Kind == wire.Decommission:
			return awaitStream(m.Name+" is handing over its data", s)
		case task != nil && task.Kind == wire.RemoveNode:
			return awaitStream("the ranges of a dead node are being copied", s)
		}
	}
	// One that is leaving with no task at work needs to be told again.
	for _, n := range r.filter(func(n *node) bool {
		return n.Mode != wire.Normal && (n.member == nil || !n.member.Leaving || n.Mode != wire.Leaving)
	}) {
		return plan.Await(n.name() + " is " + strings.ToLower(string(n.Mode)))
	}
	return plan.Decision{}
}

func awaitStream(message string, s *Server) plan.Decision {
	if mebibytes := s.Streamed >> 20; mebibytes > 0 {
		message += fmt.Sprintf(" (%d MiB streamed)", mebibytes)
	}
	d := plan.Await(message)
	d.Wait.Gauge = message
	return d
}
