package safety

import "slices"

// Grant is leave for one pod of a member to be down.
type Grant struct {
	Member string `json:"member"`
	PodUID string `json:"podUID,omitempty"`
	// Eviction is true if the pod is to be deleted by a drainer, and not by Theseus.
	Eviction bool `json:"eviction,omitempty"`
}

// Ledger is the list of current grants, at most one for each member.
type Ledger []Grant

// Sighting is what was last observed of a granted member.
type Sighting struct {
	Gone   bool
	PodUID string
	Health Health
}

// Find returns the member's grant.
func (l Ledger) Find(member string) (Grant, bool) {
	i := slices.IndexFunc(l, func(g Grant) bool { return g.Member == member })
	if i < 0 {
		return Grant{}, false
	}
	return l[i], true
}

func (l Ledger) members() map[string]bool {
	members := make(map[string]bool, len(l))
	for _, grant := range l {
		members[grant.Member] = true
	}
	return members
}

// With returns the ledger with the grants in place of any that their members had.
func (l Ledger) With(grants ...Grant) Ledger {
	renewed := Ledger(grants).members()
	return append(slices.DeleteFunc(slices.Clone(l), func(g Grant) bool { return renewed[g.Member] }), grants...)
}

// Outstanding returns the grants that have not ended. A grant ends when its member is gone for
// good, or when a later pod is healthy: the granted pod may look healthy until its last moment.
func (l Ledger) Outstanding(sight func(member string) Sighting) Ledger {
	return slices.DeleteFunc(slices.Clone(l), func(g Grant) bool {
		seen := sight(g.Member)
		return seen.Gone || (seen.PodUID != g.PodUID && seen.Health == Up)
	})
}
