package planner

import (
	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/internal/plan"
)

// Join has a waiting member start its server.
type Join struct {
	Member *plan.Member
	// Seeds is empty for the founder.
	Seeds []*plan.Member
	// ForeignSeeds are those of spec.adopt, for the first member to join.
	ForeignSeeds []string
	// Replaces is the dead node whose tokens it takes, if any, and Peer its name.
	Replaces      wire.Node
	Peer          string
	AllocateFor   int
	Compatibility wire.Compatibility
	Reason        string
}

// Run gives a member's agent a task.
type Run struct {
	Member       *plan.Member
	Task         wire.Task
	Peer, Reason string
}

// SetSeeds tells a member whom to turn to first.
type SetSeeds struct {
	Member       *plan.Member
	Seeds        []*plan.Member
	ForeignSeeds []string
}

// Summary implements plan.Step.
func (s Join) Summary() plan.Summary {
	summary := plan.Summarize("join", s.Member, s.Reason)
	summary.Peer = s.Peer
	return summary
}

// Summary implements plan.Step.
func (s Run) Summary() plan.Summary {
	summary := plan.Summarize(string(s.Task.Kind), s.Member, s.Reason)
	summary.Peer = s.Peer
	return summary
}

// Summary implements plan.Step.
func (s SetSeeds) Summary() plan.Summary { return plan.Summarize("set-seeds", s.Member, "") }

// MovesData implements plan.Mover.
func (s Join) MovesData() bool { return len(s.Seeds) > 0 }

// MovesData implements plan.Mover.
func (s Run) MovesData() bool {
	return s.Task.Kind == wire.Decommission || s.Task.Kind == wire.RemoveNode
}
