package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/internal/plan"
)

func tokensIn(settings plan.Settings) int {
	tokens, _ := strconv.Atoi(cmp.Or(settings["num_tokens"], strconv.Itoa(wire.DefaultTokens))) // Validate has checked it
	return tokens
}

func (p *planner) checkTokens() plan.Decision {
	for _, m := range plan.Filter(p.insiders(), func(m *plan.Member) bool { return p.whyGoing(m) == "" }) {
		if d := refuseOtherTokens(m.Name, p.byMember[m.Name].Tokens, tokensIn(p.targets[m.Group].Settings)); !d.Idle() {
			return d
		}
	}
	return plan.Decision{}
}

// checkTokensOf is for a member that is about to join. It may have got its settings while no ring could be seen.
func (p *planner) checkTokensOf(m *plan.Member, replaces wire.Node) plan.Decision {
	has, wanted := tokensIn(m.Pod.Settings), tokensIn(p.targets[m.Group].Settings)
	likePeers := slices.ContainsFunc(p.nodes, func(n *node) bool { return n.group() == m.Group && n.Tokens == has })
	if replaces.Tokens == has || (replaces.Tokens == 0 && likePeers) || p.byMember[m.Name] != nil {
		return plan.Decision{}
	}
	return plan.First(
		p.checkTokens,
		func() plan.Decision { return refuseOtherTokens("node "+replaces.HostID, replaces.Tokens, wanted) },
		func() plan.Decision {
			if has == wanted {
				return plan.Decision{}
			}
			return plan.Do(plan.Restart{Member: m, Reason: "config num_tokens"})
		},
	)
}

func refuseOtherTokens(who string, has, wanted int) plan.Decision {
	if has == 0 || has == wanted {
		return plan.Decision{}
	}
	return plan.Block(plan.ReasonInvalidSpec, fmt.Sprintf(
		"config.num_tokens: %s has %d, and cannot change to %d: set it back, or add a datacenter with the new number", who, has, wanted))
}
