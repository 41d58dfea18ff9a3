package safety_test

import (
	"testing"

	"theseus.dev/theseus/internal/safety"
)

func TestSpare(t *testing.T) {
	keep := func(members ...string) safety.Rule {
		return safety.Rule{Units: safety.Each(members...), Tolerance: safety.AllButOne}
	}
	shard := []safety.Rule{keep("a", "b", "c"), keep("a")}
	zones := []safety.Rule{{Units: []safety.Unit{{"a", "b"}, {"c"}, {"d"}}, Tolerance: safety.Minority}}
	for _, c := range []struct {
		name          string
		rules         []safety.Rule
		down, granted []string
		want          int
	}{
		{name: "a hand-over is no weakness", rules: shard, want: 2},
		{name: "a member is down", rules: shard, down: []string{"b"}, want: 1},
		{name: "a grant counts before it is used", rules: shard, down: []string{"b"}, granted: []string{"c"}, want: 0},
		{name: "a used grant counts once", rules: shard, down: []string{"b"}, granted: []string{"b"}, want: 1},
		{name: "a leader is down", rules: shard, down: []string{"a"}, want: -1},
		{name: "an only copy decides", rules: append([]safety.Rule{keep("d")}, shard...), want: 0},
		{name: "a unit goes down once", rules: zones, down: []string{"a", "b"}, want: 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			health := map[string]safety.Health{"a": safety.Up, "b": safety.Up, "c": safety.Up, "d": safety.Up}
			for _, member := range c.down {
				delete(health, member)
			}
			var ledger safety.Ledger
			for _, member := range c.granted {
				ledger = ledger.With(safety.Grant{Member: member})
			}
			if got, known := (safety.Rules{List: c.rules}).Spare(health, ledger); got != c.want || !known {
				t.Errorf("got %d (known: %t), want %d", got, known, c.want)
			}
		})
	}
	for _, rules := range []safety.Rules{{}, {List: shard, Unreadable: "no answer"}} {
		if got, known := rules.Spare(nil, nil); known {
			t.Errorf("%+v: got %d, want no figure", rules, got)
		}
	}
}
