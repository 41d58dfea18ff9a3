package plan_test

import (
	"flag"
	"maps"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"theseus.dev/theseus/internal/plan"
)

// TestMain fixes the seed. -rapid.seed and -rapid.checks explore further.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "2000")
	os.Exit(m.Run())
}

var places = []string{"a", "b", "c", "d"}

// unevenness is lowest where the loads are closest to each other.
func unevenness(load map[string]int) (sum int) {
	for _, n := range load {
		sum += n * n
	}
	return sum
}

func bestByTrial(load map[string]int, seats []plan.Seat) int {
	if len(seats) == 0 {
		return unevenness(load)
	}
	var results []int
	for _, place := range seats[0].Options {
		load[place]++
		results = append(results, bestByTrial(load, seats[1:]))
		load[place]--
	}
	return slices.Min(results)
}

func TestEvenFindsTheBestSeatingAndThenLeavesItAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base := rapid.MapOf(rapid.SampledFrom(places), rapid.IntRange(-3, 3)).Draw(t, "load")
		seats := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) plan.Seat {
			return plan.Seat{Options: rapid.SliceOfN(rapid.SampledFrom(places), 1, 3).Draw(t, "options"), Held: rapid.Bool().Draw(t, "held")}
		}), 0, 7).Draw(t, "seats")

		load, recount := maps.Clone(base), maps.Clone(base)
		var seated []plan.Seat
		for i, pick := range plan.Even(load, seats) {
			recount[seats[i].Options[pick]]++
			seated = append(seated, plan.Seat{Options: append([]string{seats[i].Options[pick]}, seats[i].Options...), Held: true})
		}
		if best := bestByTrial(maps.Clone(base), seats); unevenness(recount) != best || unevenness(load) != best {
			t.Fatalf("loads %v (reported as %v) are less even than they could be", recount, load)
		}
		if again := plan.Even(base, seated); slices.ContainsFunc(again, func(pick int) bool { return pick != 0 }) {
			t.Fatalf("an even seating was changed: %v", again)
		}
	})
}
