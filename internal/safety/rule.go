// Package safety decides how much of a cluster may be down at once. It knows nothing of any engine.
package safety

// Health is what is known of a member. The zero value is Unknown.
type Health uint8

const (
	// Unknown is a member that could not be read. It is neither healthy nor absent.
	Unknown Health = iota
	// Up is a member that does its job.
	Up
	// Unready is a member that may be running but cannot be counted on.
	Unready
	// Stopped is a member whose server is seen not to be running.
	Stopped
)

// Stake is what a rule protects.
type Stake uint8

const (
	// Durability rules can never be waived.
	Durability Stake = iota
	// Availability rules are waived for restarts when the user allows downtime.
	Availability
)

// Unit is a set of members that fail together. It is down when any of them is.
type Unit []string

// Tolerance gives how many of so many units may be down.
type Tolerance func(units int) int

// AllButOne keeps one unit up.
func AllButOne(units int) int { return units - 1 }

// Minority keeps more than half of the units up.
func Minority(units int) int { return units - (units/2 + 1) }

// Rule says: of these units, at most so many may be down.
type Rule struct {
	// Name completes "too few of ... would be left", as in "the copies of shard 2".
	Name      string
	Guards    Stake
	Units     []Unit
	Tolerance Tolerance
}

// Rules is all that an engine can afford to lose.
type Rules struct {
	List []Rule
	// Foreign is the health of those in the rules that are no members. They count, and are never stopped.
	Foreign map[string]Health
	// Unreadable says why the list could not be drawn up. It closes the gate.
	Unreadable string
}

// Each makes a unit of each member.
func Each(members ...string) []Unit {
	units := make([]Unit, len(members))
	for i, member := range members {
		units[i] = Unit{member}
	}
	return units
}

func (r Rules) isUp(name string, members map[string]Health) bool {
	return members[name] == Up || r.Foreign[name] == Up
}
