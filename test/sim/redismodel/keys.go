package redismodel

import (
	"fmt"
	"math/bits"
	"slices"

	"theseus.dev/theseus/internal/engine/redis/planner"
)

// Buckets is the number of slots that clients write to. They lie evenly among all slots.
const Buckets = 32

// keys is one copy of data: for each bucket, a bit for each key.
type keys [Buckets]uint64

// SlotOf returns the slot of a bucket.
func SlotOf(bucket int) int { return bucket * (planner.SlotCount / Buckets) }

func contains(slots planner.Slots, slot int) bool {
	return slices.ContainsFunc(slots, func(r planner.Range) bool { return r.First <= slot && slot <= r.Last })
}

func (k keys) plus(other keys) keys {
	for i := range k {
		k[i] |= other[i]
	}
	return k
}

func (k keys) minus(other keys) keys {
	for i := range k {
		k[i] &^= other[i]
	}
	return k
}

func (k keys) in(slots planner.Slots) keys {
	for i := range k {
		if !contains(slots, SlotOf(i)) {
			k[i] = 0
		}
	}
	return k
}

// half returns every other key.
func (k keys) half() keys {
	for i := range k {
		k[i] &= 0x5555555555555555
	}
	return k
}

func (k keys) empty() bool { return k == keys{} }

func (k keys) count() int {
	count := 0
	for _, bucket := range k {
		count += bits.OnesCount64(bucket)
	}
	return count
}

func (k keys) slots() planner.Slots {
	var slots planner.Slots
	for i, bucket := range k {
		if bucket != 0 {
			slots = append(slots, planner.Range{First: SlotOf(i), Last: SlotOf(i)})
		}
	}
	return slots
}

func (k keys) String() string { return fmt.Sprintf("%d keys in slots %s", k.count(), k.slots()) }
