package planner

import (
	"fmt"
	"slices"

	"theseus.dev/theseus/internal/plan"
)

// sparingOpenMoves holds back the steps that would give a new image to a shard whose keys are
// halfway to members that could not read the rest. Such a move could be neither finished nor undone.
func (p *planner) sparingOpenMoves(d plan.Decision) plan.Decision {
	updated := map[*plan.Member]bool{}
	for _, step := range d.Steps {
		updated[p.getsNewImage(step)] = true
	}
	receivers := plan.Filter(p.cluster.Members, func(m *plan.Member) bool {
		return (p.moving || p.mayLeadSilently(m)) && !updated[m] && p.mayNotReadWanted(m)
	})
	var held plan.Decision
	d.Steps = slices.DeleteFunc(slices.Clone(d.Steps), func(step plan.Step) bool {
		m := p.getsNewImage(step)
		i := slices.IndexFunc(receivers, func(receiver *plan.Member) bool { return m != nil && p.mayBeSending(m.Group, receiver) })
		if i >= 0 {
			receiver := receivers[i]
			held = plan.WaitFor(plan.Trouble, plan.ReasonMemberDown, fmt.Sprintf(
				"%s cannot get %s while keys of its shard may be on their way to %s: bring both ends back, if need be with spec.image %s",
				m.Name, p.spec.Target.Image, receiver.Name, receiver.Pod.Image))
		}
		return i >= 0
	})
	if len(d.Steps) == 0 {
		return held
	}
	return d
}

// getsNewImage returns the member that the step brings to the wanted image, or nil.
func (p *planner) getsNewImage(step plan.Step) *plan.Member {
	switch s := step.(type) {
	case plan.Add:
		if s.Member.Template == p.spec.Target.Template {
			return s.Member
		}
	case plan.Restart:
		if s.Member.Pod.Image != p.spec.Target.Image {
			return s.Member
		}
	}
	return nil
}

func (p *planner) mayNotReadWanted(m *plan.Member) bool {
	if m.Pod == nil || m.Blank() || m.Pod.Image == p.spec.Target.Image {
		return false
	}
	return !p.answers(m) || p.candidate == nil || !p.server(m).Software.Reads(*p.candidate)
}

// mayBeSending tells that slots are open from a shard to the member's, or that neither end can say.
func (t *topology) mayBeSending(from string, receiver *plan.Member) bool {
	to := receiver.Group
	if from == to {
		return false
	}
	isBetween := func(move Move) bool { return !move.Atomic && t.groupOf(move.From) == from && t.groupOf(move.To) == to }
	return (t.mayLeadSilently(receiver) && slices.ContainsFunc(t.shardOf[from].members, t.mayLeadSilently)) ||
		slices.ContainsFunc(slices.Concat(t.shardOf[from].members, t.shardOf[to].members), func(m *plan.Member) bool {
			return t.answers(m) && slices.ContainsFunc(t.server(m).Moves, isBetween)
		})
}

func (t *topology) mayLeadSilently(m *plan.Member) bool {
	isReplica := func(n Node) bool { return n.Member == m.Name && n.Follows != "" }
	return !t.answers(m) && !m.Blank() && !slices.ContainsFunc(t.servers.Absent, isReplica) &&
		!slices.ContainsFunc(t.siblings(m), t.holdsOriginals)
}

// groupOf returns the shard of the node with that ID, or nothing if it is no member's.
func (t *topology) groupOf(id string) string {
	if m := t.byID[id]; m != nil {
		return m.Group
	}
	if m := t.members[t.absent[id].Member]; m != nil {
		return m.Group
	}
	return ""
}

// finishMoves sees every move that the servers show to its end, even if the spec has changed.
func (p *planner) finishMoves() plan.Decision {
	var open []MoveSlots
	for _, m := range plan.Filter(p.cluster.Members, p.isPrimary) {
		for _, move := range p.server(m).Moves {
			from, to := p.currentPrimary(move.From), p.currentPrimary(move.To)
			if from == nil || to == nil || from == to {
				continue
			}
			switch owner := p.overtaker(from, to, move.Slots); {
			case move.Atomic:
				return p.awaitJob(from, to, move)
			case owner != nil && len(p.server(from).Slots.Common(move.Slots).Common(p.server(owner).Slots)) > 0:
				// The source has yet to hear of it. Finishing would have the owner delete the keys.
			case owner != nil && m == from:
				open = withOpenSlots(open, from, owner, move.Slots.Common(p.server(owner).Slots))
			default:
				open = withOpenSlots(open, from, to, move.Slots)
			}
		}
	}
	return plan.Do(independent(open)...)
}

// overtaker returns a third member that has taken some of a move's slots since, as when the source
// was failed over while it slept.
func (t *topology) overtaker(from, to *plan.Member, slots Slots) *plan.Member {
	for _, owner := range t.owners {
		if s := t.server(owner); owner != from && owner != to && s.Epoch > t.server(from).Epoch && len(s.Slots.Common(slots)) > 0 {
			return owner
		}
	}
	return nil
}

func (p *planner) awaitJob(from, to *plan.Member, job Move) plan.Decision {
	message := fmt.Sprintf("moving %s from %s to %s", plan.Count(job.Slots.Count(), "slot"), from.Name, to.Name)
	if job.Problem != "" {
		return plan.WaitFor(plan.Trouble, plan.ReasonMemberDown, message+" fails: "+job.Problem)
	}
	return plan.Await(message)
}

// currentPrimary returns the member with that ID or, if it has been failed over, its successor.
func (t *topology) currentPrimary(id string) *plan.Member {
	m := t.byID[id]
	if m == nil {
		if former := t.members[t.absent[id].Member]; former != nil {
			return t.shardOf[former.Group].head
		}
		return nil
	}
	if t.isPrimary(m) {
		return m
	}
	return t.primaryOf(m)
}

// withOpenSlots merges the marks that the two ends of a move may each have.
func withOpenSlots(open []MoveSlots, from, to *plan.Member, slots Slots) []MoveSlots {
	for i, move := range open {
		if move.From == from && move.To == to {
			open[i].Slots = move.Slots.Plus(slots)
			return open
		}
	}
	return append(open, MoveSlots{From: from, To: to, Slots: slots, Underway: true})
}

// Moving implements plan.Planner.
func (p *planner) Moving() bool { return p.moving }
