package planner

import (
	"fmt"
	"slices"

	"theseus.dev/theseus/internal/plan"
)

// reshard evens out the slots over the wanted shards.
func (p *planner) reshard() plan.Decision {
	if p.headless() != nil || !p.covered {
		return p.awaitHeads()
	}
	moves := p.fewestMoves()
	var involved []*plan.Member
	for _, move := range moves {
		receivers := plan.Filter(p.shardOf[move.To.Group].members, p.l.Stays)
		if d, ok := p.checkFormats(move.From, receivers); !ok {
			return d
		}
		involved = append(append(involved, move.From), receivers...)
	}
	involved = plan.FirstOfEach(involved, func(m *plan.Member) string { return m.Name })
	return plan.First(
		func() plan.Decision { return p.l.AwaitMembers(involved) },
		func() plan.Decision { return p.onceAgreed(independent(moves)) },
	)
}

// emptyLeavers is for the last member of an unwanted shard, if it is leaving. Shrink would wait for a replica to take over.
func (p *planner) emptyLeavers() plan.Decision {
	if slices.ContainsFunc(p.owners, func(m *plan.Member) bool { return m.Leaving && !p.shardOf[m.Group].wanted && len(p.siblings(m)) == 0 }) {
		return p.reshard()
	}
	return plan.Decision{}
}

// awaitHeads holds updates too, since the slots may have to move first. An update may be the
// cure for a shard that is down, so allowDowntime lets it by.
func (p *planner) awaitHeads() plan.Decision {
	if p.spec.Updates.AllowDowntime && !p.accounted() && !p.moving && p.behind == nil {
		return plan.Decision{}
	}
	return plan.First(p.l.AwaitHealth, p.awaitAgreement)
}

// headless returns a wanted shard whose primary is not known, or nil.
func (t *topology) headless() *shard {
	if i := slices.IndexFunc(t.shards, func(s *shard) bool { return s.wanted && s.head == nil }); i >= 0 {
		return t.shards[i]
	}
	return nil
}

// checkFormats finds a receiver that could not read the source's keys. If an update will cure
// that, the decision is idle and the update goes first.
func (p *planner) checkFormats(source *plan.Member, receivers []*plan.Member) (plan.Decision, bool) {
	for _, m := range plan.Filter(receivers, p.answers) {
		switch reader, writer := p.server(m).Software, p.server(source).Software; {
		case reader.Reads(writer):
		case p.l.Outdated(m):
			return plan.Decision{}, false
		default:
			return plan.Block(plan.ReasonIncompatible, fmt.Sprintf(
				"slots cannot move from %s to %s: %s cannot read the data of %s", source.Name, m.Name, reader, writer)), false
		}
	}
	return plan.Decision{}, true
}

// share is a number of slots that a primary has too many or too few.
type share struct {
	member *plan.Member
	slots  int
}

// imbalance compares each primary with its quota. Where the slots do not divide evenly, the odd
// ones stay with shards that already have them. No progress on the moves changes that choice.
func (p *planner) imbalance() (over, short []share) {
	base, odd := SlotCount/p.spec.Shards, SlotCount%p.spec.Shards
	wanted := slices.Clone(p.shards[:p.spec.Shards])
	count := func(m *plan.Member) int { return p.server(m).Slots.Count() }
	slices.SortStableFunc(wanted, func(a, b *shard) int { return plan.TrueFirst(count(a.head) > base, count(b.head) > base) })
	quota := map[*plan.Member]int{}
	for i, s := range wanted {
		if quota[s.head] = base; i < odd {
			quota[s.head]++
		}
	}
	for _, s := range p.shards {
		for _, m := range plan.Filter(s.members, p.isPrimary) {
			if excess := count(m) - quota[m]; excess > 0 {
				over = append(over, share{m, excess})
			} else if excess < 0 {
				short = append(short, share{m, -excess})
			}
		}
	}
	return over, short
}

// fewestMoves pairs givers with takers in order. Each slot moves once, and only if it must.
func (p *planner) fewestMoves() []MoveSlots {
	var moves []MoveSlots
	over, short := p.imbalance()
	for _, giver := range over {
		spare := p.server(giver.member).Slots.Lowest(giver.slots)
		for len(spare) > 0 {
			taker := &short[0]
			slots := spare.Lowest(taker.slots)
			moves = append(moves, MoveSlots{
				From: giver.member, To: taker.member, Slots: slots, Protocol: p.protocol(giver.member, taker.member),
			})
			spare = spare.Minus(slots)
			if taker.slots -= slots.Count(); taker.slots == 0 {
				short = short[1:]
			}
		}
	}
	return moves
}

func (p *planner) protocol(from, to *plan.Member) Migration {
	if protocol := p.server(from).Software.Migration; protocol == p.server(to).Software.Migration {
		return protocol
	}
	return Classic
}

// independent keeps the moves that can run together. No node both gives and takes: taking raises
// its epoch, with which it could win back a slot just given and have the receiver delete the keys.
func independent(moves []MoveSlots) []plan.Step {
	var steps []plan.Step
	giving, taking := map[*plan.Member]bool{}, map[*plan.Member]Migration{}
	for _, move := range moves {
		_, sourceTakes := taking[move.From]
		protocol, targetTakes := taking[move.To]
		targetBusy := targetTakes && (protocol != move.Protocol || protocol == AtomicImport)
		if giving[move.From] || giving[move.To] || sourceTakes || targetBusy {
			continue
		}
		giving[move.From], taking[move.To] = true, move.Protocol
		steps = append(steps, move)
	}
	return steps
}

// dismissEmptied removes the unwanted shards that have no slots and no keys, once all agree.
func (p *planner) dismissEmptied() plan.Decision {
	var emptied []*plan.Member
	for _, s := range p.shards[p.spec.Shards:] {
		if slices.ContainsFunc(s.members, p.ownsSlots) {
			continue // an update has to go first, and that may wait for a member of an empty shard
		}
		if !p.isEmpty(s) {
			return plan.WaitFor(plan.Trouble, plan.ReasonUnsafe,
				shardTitle(s.name)+" has no slots, but one of its members is silent or still has keys")
		}
		emptied = append(emptied, s.members...)
	}
	if len(emptied) == 0 {
		return plan.Decision{}
	}
	return plan.First(p.awaitAgreement, func() plan.Decision { return p.l.Dismiss(emptied, "its shard is empty") })
}
