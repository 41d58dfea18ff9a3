package sim_test

import (
	"testing"

	"theseus.dev/theseus/test/sim"
	"theseus.dev/theseus/test/sim/redismodel"
)

// regressions are seeds that once found a bug. A change to the product or to the simulation can
// send a seed another way, so each is a reminder as much as a guard.
var regressions = map[string]uint64{
	"a stand-in waits for an original that cannot start": 44,
	"a refusal hides the member that cannot start":       2119,
	"both ends of a classic move lose their marks":       395,
	"a stand-in is placed by a sibling's cover":          661,
	"a wait hides the member that cannot start":          1085,
	"a target dies with keys but no slot":                143,
	"newcomers wait for a stuck member that is to go":    163,
	"a target keeps a dead source as the owner":          199,
	"forgetting a dead target drops the source's mark":   258,
}

func TestRegressions(t *testing.T) {
	for name, seed := range regressions {
		if result := sim.Run(seed, redismodel.Subject, sim.Options{}); result.Failure != "" {
			t.Errorf("%s (seed %d): %s\n%s", name, seed, result.Failure, ending(result))
		}
	}
}
