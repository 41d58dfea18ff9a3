package planner

import (
	"fmt"

	"theseus.dev/theseus/internal/plan"
)

// ReleaseSlots has a primary give up its claim to slots that a stranger claims too, and in which it has no key.
type ReleaseSlots struct {
	Member, Rival *plan.Member
	Slots         Slots
}

// Summary implements plan.Step.
func (s ReleaseSlots) Summary() plan.Summary {
	summary := plan.Summarize("release-slots", s.Member, s.Rival.Name+" claims them too, and they are empty here")
	summary.Peer, summary.Slots = s.Rival.Name, s.Slots.Count()
	return summary
}

func (s ReleaseSlots) predict(servers *Servers) {
	primary := servers.Answered[s.Member.Name]
	primary.Slots = primary.Slots.Minus(s.Slots)
}

// settleClaims ends a split between two strangers, if one has no key in any slot that both claim.
func (p *planner) settleClaims(a, b *plan.Member, both Slots) plan.Decision {
	for _, step := range []ReleaseSlots{{Member: b, Rival: a, Slots: both}, {Member: a, Rival: b, Slots: both}} {
		if len(both.Minus(p.server(step.Member).Keyless)) == 0 {
			return plan.Do(step)
		}
	}
	return plan.Block(plan.ReasonSplit, fmt.Sprintf(
		"%s and %s do not know each other and both claim %s: joining them would delete the keys of one",
		a.Name, b.Name, plan.Count(both.Count(), "slot")))
}
