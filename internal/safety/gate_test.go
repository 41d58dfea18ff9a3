package safety_test

import (
	"flag"
	"maps"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"theseus.dev/theseus/internal/safety"
)

// TestMain fixes the seed. -rapid.seed and -rapid.checks explore further.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "5000")
	os.Exit(m.Run())
}

var members = []string{"a", "b", "c", "d", "e", "f"}

// world is an observation, with a plain count of what is down to check the gate against.
type world struct {
	rules         []safety.Rule
	health        map[string]safety.Health
	granted       map[string]bool
	removed       map[string]bool
	allowDowntime bool
}

func drawWorld(t *rapid.T) (*world, *safety.Gate) {
	w := &world{health: map[string]safety.Health{}, granted: map[string]bool{}, removed: map[string]bool{}}
	w.allowDowntime = rapid.Bool().Draw(t, "allowDowntime")
	w.rules = rapid.SliceOfN(rapid.Custom(drawRule), 1, 4).Draw(t, "rules")
	var ledger safety.Ledger
	healths := []safety.Health{safety.Up, safety.Up, safety.Up, safety.Up, safety.Unknown, safety.Unready, safety.Stopped}
	for _, m := range members {
		if health := rapid.SampledFrom(healths).Draw(t, "health"); health != safety.Unknown {
			w.health[m] = health
		}
		if rapid.IntRange(0, 7).Draw(t, "grant") == 7 {
			w.granted[m] = true
			ledger = ledger.With(safety.Grant{Member: m})
		}
	}
	return w, safety.NewGate(safety.Rules{List: w.rules}, maps.Clone(w.health), ledger, w.allowDowntime)
}

func drawRule(t *rapid.T) safety.Rule {
	rule := safety.Rule{
		Name:      "some",
		Guards:    rapid.SampledFrom([]safety.Stake{safety.Durability, safety.Availability}).Draw(t, "stake"),
		Tolerance: rapid.SampledFrom([]safety.Tolerance{safety.AllButOne, safety.Minority}).Draw(t, "tolerance"),
	}
	named := rapid.Permutation(members).Draw(t, "order")[:rapid.IntRange(1, len(members)).Draw(t, "named")]
	for unit := range slices.Chunk(named, rapid.IntRange(1, 2).Draw(t, "unit size")) {
		rule.Units = append(rule.Units, unit)
	}
	return rule
}

func (w *world) holds(rule safety.Rule) bool {
	units, up := 0, 0
	for _, unit := range rule.Units {
		left := slices.DeleteFunc(slices.Clone(unit), func(m string) bool { return w.removed[m] })
		if len(left) == 0 {
			continue
		}
		units++
		if !slices.ContainsFunc(left, func(m string) bool { return w.granted[m] || w.health[m] != safety.Up }) {
			up++
		}
	}
	return units-up <= rule.Tolerance(units)
}

// tolerates tells whether the member's rules hold once it is in the set, and leaves it there if so.
func (w *world) tolerates(member string, set map[string]bool, waive bool) bool {
	before := set[member]
	set[member] = true
	for _, rule := range w.rules {
		applies := slices.Contains(slices.Concat(rule.Units...), member) && (!waive || rule.Guards == safety.Durability)
		if applies && !w.holds(rule) {
			set[member] = before
			return false
		}
	}
	return true
}

func TestGateAdmitsExactlyWhatTheRulesTolerate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, gate := drawWorld(t)
		for _, m := range rapid.Permutation(members).Draw(t, "requests") {
			var got, want bool
			switch rapid.SampledFrom([]string{"remove", "evict", "restart"}).Draw(t, "request") {
			case "remove":
				got, want = gate.Remove(m) == nil, w.tolerates(m, w.removed, false)
			case "evict":
				got, want = gate.Evict(m) == nil, w.health[m] == safety.Stopped || w.tolerates(m, w.granted, false)
			default:
				got, want = gate.Restart(m) == nil, w.health[m] == safety.Stopped || w.tolerates(m, w.granted, w.allowDowntime)
			}
			if got != want {
				t.Fatalf("%s: admitted is %v, want %v", m, got, want)
			}
		}
	})
}

func TestABatchBreaksNoRuleAndCannotGrow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, gate := drawWorld(t)
		held := slices.DeleteFunc(slices.Clone(w.rules), func(r safety.Rule) bool {
			return !w.holds(r) || (w.allowDowntime && r.Guards == safety.Availability)
		})
		var refused []string
		for _, m := range members {
			if gate.Restart(m) == nil {
				w.granted[m] = true
			} else {
				refused = append(refused, m)
			}
		}
		if slices.ContainsFunc(held, func(r safety.Rule) bool { return !w.holds(r) }) {
			t.Fatal("the batch broke a rule that held")
		}
		for _, m := range refused {
			if w.tolerates(m, w.granted, w.allowDowntime) {
				t.Fatalf("%s would have fitted in the batch", m)
			}
		}
	})
}

func TestUnreadableRulesAdmitOnlyRestartsOfStoppedMembers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, _ := drawWorld(t)
		gate := safety.NewGate(safety.Rules{List: w.rules, Unreadable: "no answer"}, w.health, nil, w.allowDowntime)
		for _, m := range members {
			if admitted := gate.Restart(m) == nil; admitted != (w.health[m] == safety.Stopped) || gate.Remove(m) == nil {
				t.Fatalf("%s with health %d: restart admitted is %v", m, w.health[m], admitted)
			}
		}
	})
}

func TestRefusalsExplainThemselves(t *testing.T) {
	rule := func(stake safety.Stake, tolerance safety.Tolerance, members ...string) safety.Rules {
		return safety.Rules{List: []safety.Rule{{Name: "the copies", Guards: stake, Units: safety.Each(members...), Tolerance: tolerance}}}
	}
	health := map[string]safety.Health{"a": safety.Up, "b": safety.Up, "c": safety.Stopped}
	gate := func(rules safety.Rules) *safety.Gate { return safety.NewGate(rules, health, nil, false) }
	for want, refusal := range map[string]*safety.Refusal{
		"a must stay up: too few of the copies would be left":        gate(rule(safety.Durability, safety.AllButOne, "a")).Restart("a"),
		"c must stay up: too few of the copies would be left":        gate(rule(safety.Availability, safety.AllButOne, "c")).Remove("c"),
		"a must stay up: of the copies, x cannot be counted on":      gate(rule(safety.Durability, safety.AllButOne, "a", "x")).Restart("a"),
		"b must stay up: of the copies, c cannot be counted on":      gate(rule(safety.Durability, safety.Minority, "a", "b", "c")).Remove("b"),
		"a must stay up while the safety rules are unknown: no ring": gate(safety.Rules{Unreadable: "no ring"}).Restart("a"),
	} {
		if refusal == nil || refusal.String() != want || refusal.Waivable {
			t.Errorf("got %+v, want %q", refusal, want)
		}
	}
	if refusal := gate(rule(safety.Availability, safety.AllButOne, "a")).Restart("a"); refusal == nil || !refusal.Waivable {
		t.Errorf("an outage alone is waivable, but got %+v", refusal)
	}
}

func TestMinorityKeepsMoreThanHalf(t *testing.T) {
	for units, want := range []int{-1, 0, 0, 1, 1, 2, 2, 3} {
		if got := safety.Minority(units); got != want {
			t.Errorf("of %d units, %d may be down, want %d", units, got, want)
		}
	}
}

func TestAGrantEndsOnlyWithALaterHealthyPodOrTheMember(t *testing.T) {
	seen := map[string]safety.Sighting{
		"same pod, healthy": {PodUID: "1", Health: safety.Up},
		"no pod":            {Health: safety.Stopped},
		"later pod, silent": {PodUID: "2"},
		"later pod, up":     {PodUID: "2", Health: safety.Up},
		"gone":              {Gone: true},
	}
	var ledger safety.Ledger
	for _, name := range slices.Sorted(maps.Keys(seen)) {
		ledger = ledger.With(safety.Grant{Member: name, PodUID: "0"}).With(safety.Grant{Member: name, PodUID: "1"})
	}
	got := ledger.Outstanding(func(member string) safety.Sighting { return seen[member] })
	want := safety.Ledger{{Member: "later pod, silent", PodUID: "1"}, {Member: "no pod", PodUID: "1"}, {Member: "same pod, healthy", PodUID: "1"}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
