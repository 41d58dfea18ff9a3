package engine

import "theseus.dev/theseus/internal/plan"

// Measurer is a Model whose observation has the database's own metrics.
type Measurer interface {
	// Figures leaves out what is not known, and has no two of the same name and labels.
	Figures(cluster *plan.Cluster) []Figure
}

// Figure is the present value of a gauge. Those of one name have the same help and the same keys.
type Figure struct {
	Name, Help string
	Labels     map[string]string
	Value      float64
}

// SlotCounter is a Model whose data is cut into a fixed number of slots, which groups own.
type SlotCounter interface {
	// SlotsByGroup returns nil unless every slot is seen to have exactly one owner.
	SlotsByGroup(cluster *plan.Cluster) map[string]int
}
