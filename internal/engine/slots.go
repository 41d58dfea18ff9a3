package engine

import "theseus.dev/theseus/internal/plan"

// SlotCounter is a Model whose data is cut into a fixed number of slots, which groups own.
type SlotCounter interface {
	// SlotsByGroup returns nil unless every slot is seen to have exactly one owner.
	SlotsByGroup(cluster *plan.Cluster) map[string]int
}
