package safety

import "slices"

// Spare is how many more units may go down before some rule is broken. It is negative if one is
// broken already, and not known if the rules are unreadable or there are none.
//
// A rule that tolerates nothing over members that a wider rule lets go only demands a hand-over
// first. It counts once it is broken, or every cluster would always have nothing to spare.
func (r Rules) Spare(health map[string]Health, ledger Ledger) (spare int, known bool) {
	if r.Unreadable != "" {
		return 0, false
	}
	granted, dispensable := ledger.members(), r.dispensable()
	isDown := func(member string) bool { return granted[member] || !r.isUp(member, health) }
	isNeeded := func(member string) bool { return !dispensable[member] }
	for _, rule := range r.List {
		tolerance := rule.Tolerance(len(rule.Units))
		left := tolerance - rule.unitsWith(isDown)
		if tolerance == 0 && left == 0 && rule.unitsWith(isNeeded) == 0 {
			continue
		}
		if !known || left < spare {
			spare, known = left, true
		}
	}
	return spare, known
}

// dispensable holds the members of the rules that tolerate some loss.
func (r Rules) dispensable() map[string]bool {
	members := map[string]bool{}
	for _, rule := range r.List {
		if rule.Tolerance(len(rule.Units)) > 0 {
			for _, member := range slices.Concat(rule.Units...) {
				members[member] = true
			}
		}
	}
	return members
}

func (r Rule) unitsWith(is func(member string) bool) (count int) {
	for _, unit := range r.Units {
		if slices.ContainsFunc(unit, is) {
			count++
		}
	}
	return count
}
