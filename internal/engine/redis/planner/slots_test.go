package planner_test

import (
	"flag"
	"math/bits"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"theseus.dev/theseus/internal/engine/redis/planner"
)

// TestMain fixes the seed. -rapid.seed and -rapid.checks explore further.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "2000")
	os.Exit(m.Run())
}

func slotsOf(mask uint16) planner.Slots {
	var ranges []planner.Range
	for slot := 15; slot >= 0; slot-- {
		if mask&(1<<slot) != 0 {
			ranges = append(ranges, planner.Range{First: slot, Last: slot})
		}
	}
	return planner.NewSlots(ranges...)
}

func TestSlotsBehaveAsSets(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b, n := rapid.Uint16().Draw(t, "a"), rapid.Uint16().Draw(t, "b"), rapid.IntRange(0, 17).Draw(t, "n")
		lowest := a
		for bits.OnesCount16(lowest) > n {
			lowest &^= 1 << (bits.Len16(lowest) - 1)
		}
		for name, c := range map[string]struct {
			got  planner.Slots
			want uint16
		}{
			"plus":   {slotsOf(a).Plus(slotsOf(b)), a | b},
			"minus":  {slotsOf(a).Minus(slotsOf(b)), a &^ b},
			"common": {slotsOf(a).Common(slotsOf(b)), a & b},
			"lowest": {slotsOf(a).Lowest(n), lowest},
		} {
			if !slices.Equal(c.got, slotsOf(c.want)) || c.got.Count() != bits.OnesCount16(c.want) {
				t.Fatalf("%s: got %v, want %v", name, c.got, slotsOf(c.want))
			}
		}
	})
}
