package safety

import (
	"fmt"
	"slices"
	"strings"
)

// Gate admits disruptions one by one and counts each against those that follow,
// so asking for every candidate in turn yields a batch to which none can be added.
type Gate struct {
	rules         Rules
	rulesOf       map[string][]*Rule
	health        map[string]Health
	granted       map[string]bool
	removed       map[string]bool
	allowDowntime bool
}

// NewGate opens a gate on one observation. A member missing from health is Unknown.
func NewGate(rules Rules, health map[string]Health, ledger Ledger, allowDowntime bool) *Gate {
	g := &Gate{
		rules:         rules,
		rulesOf:       map[string][]*Rule{},
		health:        health,
		granted:       ledger.members(),
		removed:       map[string]bool{},
		allowDowntime: allowDowntime,
	}
	for i := range rules.List {
		for _, member := range slices.Concat(rules.List[i].Units...) {
			g.rulesOf[member] = append(g.rulesOf[member], &rules.List[i])
		}
	}
	return g
}

// Restart admits taking the member down for a while, or returns why not.
// It costs nothing for a member that is seen to be stopped.
func (g *Gate) Restart(member string) *Refusal {
	if g.health[member] == Stopped {
		return nil
	}
	refusal := g.admit(member, g.granted, g.allowDowntime)
	if refusal != nil && refusal.Unreadable == "" {
		refusal.Waivable = g.wouldAdmitWithDowntime(member)
	}
	return refusal
}

func (g *Gate) wouldAdmitWithDowntime(member string) bool {
	defer func(before bool) { g.granted[member] = before }(g.granted[member])
	return g.admit(member, g.granted, true) == nil
}

// Evict is Restart for a drainer. It is never waived, since a drain can wait.
func (g *Gate) Evict(member string) *Refusal {
	if g.health[member] == Stopped {
		return nil
	}
	return g.admit(member, g.granted, false)
}

// Remove admits taking the member away for good, or returns why not. It is judged against the
// membership that results, and is neither free nor waived: the member may hold the only copy.
func (g *Gate) Remove(member string) *Refusal {
	return g.admit(member, g.removed, false)
}

// admit enters the member in the set, and takes it out again if that breaks one of its rules.
func (g *Gate) admit(member string, set map[string]bool, waive bool) *Refusal {
	if g.rules.Unreadable != "" {
		return &Refusal{Member: member, Unreadable: g.rules.Unreadable}
	}
	before := set[member]
	set[member] = true
	for _, rule := range g.rulesOf[member] {
		if waive && rule.Guards == Availability {
			continue
		}
		if down, holds := g.judge(rule); !holds {
			set[member] = before
			others := slices.DeleteFunc(down, func(m string) bool { return m == member })
			return &Refusal{Member: member, Rule: rule.Name, Down: others}
		}
	}
	return nil
}

// judge returns the members of the rule that are down, and whether it tolerates that.
func (g *Gate) judge(rule *Rule) (down []string, holds bool) {
	units, unitsDown := 0, 0
	for _, unit := range rule.Units {
		remains, downBefore := false, len(down)
		for _, member := range unit {
			if g.removed[member] {
				continue
			}
			remains = true
			if g.granted[member] || !g.rules.isUp(member, g.health) {
				down = append(down, member)
			}
		}
		if remains {
			units++
		}
		if len(down) > downBefore {
			unitsDown++
		}
	}
	return down, unitsDown <= rule.Tolerance(units)
}

// Refusal says why the gate held a member back.
type Refusal struct {
	Member string
	Rule   string
	// Down lists the rule's other members that are down, unknown or granted.
	// When it is empty, waiting will not help.
	Down       []string
	Unreadable string
	// Waivable is true if allowing downtime would admit the member.
	Waivable bool
}

func (r *Refusal) String() string {
	switch {
	case r.Unreadable != "":
		return fmt.Sprintf("%s must stay up while the safety rules are unknown: %s", r.Member, r.Unreadable)
	case len(r.Down) == 0:
		return fmt.Sprintf("%s must stay up: too few of %s would be left", r.Member, r.Rule)
	default:
		return fmt.Sprintf("%s must stay up: of %s, %s cannot be counted on", r.Member, r.Rule, strings.Join(r.Down, ", "))
	}
}
