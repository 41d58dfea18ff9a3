package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// SlotCount is the number of hash slots in a cluster.
const SlotCount = 16384

// Range is the slots from First to Last, both included.
type Range struct {
	First int `json:"first"`
	Last  int `json:"last"`
}

// Slots is a set of slots, as ranges that are in order and do not touch.
// Its methods return new sets.
type Slots []Range

// AllSlots is every slot.
func AllSlots() Slots { return Slots{{0, SlotCount - 1}} }

// NewSlots returns the set that the ranges cover, in whatever order they come.
func NewSlots(ranges ...Range) Slots {
	sorted := slices.SortedFunc(slices.Values(ranges), func(a, b Range) int { return cmp.Compare(a.First, b.First) })
	var set Slots
	for _, r := range sorted {
		if last := len(set) - 1; last >= 0 && r.First <= set[last].Last+1 {
			set[last].Last = max(set[last].Last, r.Last)
		} else {
			set = append(set, r)
		}
	}
	return set
}

// Count is the number of slots.
func (s Slots) Count() int {
	count := 0
	for _, r := range s {
		count += r.Last - r.First + 1
	}
	return count
}

// Plus returns the slots that are in either set.
func (s Slots) Plus(other Slots) Slots { return NewSlots(slices.Concat(s, other)...) }

// Minus returns the slots that other lacks.
func (s Slots) Minus(other Slots) Slots {
	var rest Slots
	for _, r := range s {
		for _, cut := range other {
			if cut.Last < r.First || cut.First > r.Last {
				continue
			}
			if cut.First > r.First {
				rest = append(rest, Range{r.First, cut.First - 1})
			}
			r.First = cut.Last + 1
		}
		if r.First <= r.Last {
			rest = append(rest, r)
		}
	}
	return rest
}

// Common returns the slots that are in both sets.
func (s Slots) Common(other Slots) Slots { return s.Minus(s.Minus(other)) }

// Lowest returns the n lowest slots, or all if there are fewer.
func (s Slots) Lowest(n int) Slots {
	var taken Slots
	for _, r := range s {
		if n <= 0 {
			break
		}
		r.Last = min(r.Last, r.First+n-1)
		taken = append(taken, r)
		n -= r.Last - r.First + 1
	}
	return taken
}

func (s Slots) String() string {
	parts := make([]string, len(s))
	for i, r := range s {
		parts[i] = fmt.Sprintf("%d-%d", r.First, r.Last)
		if r.First == r.Last {
			parts[i] = fmt.Sprint(r.First)
		}
	}
	return strings.Join(parts, ",")
}
