package planner

import (
	"fmt"

	"theseus.dev/theseus/internal/plan"
)

// AssignSlots gives a primary slots that have no owner and no data.
type AssignSlots struct {
	Member *plan.Member
	Slots  Slots
}

// Replicate makes a member follow a primary.
type Replicate struct {
	Member, Primary *plan.Member
}

// Failover hands a primary's role to its synced replica, losing no write.
type Failover struct {
	From, To *plan.Member
	Reason   string
}

// Promote makes a replica the primary in place of one that will never return.
type Promote struct {
	Member *plan.Member
	// Unelected is true when too few primaries are left to vote.
	Unelected bool
}

// MoveSlots moves slots with their keys. Starting it may move only some: the next plan has the rest.
type MoveSlots struct {
	From, To *plan.Member
	Slots    Slots
	Protocol Migration
	// Underway is true for a move that the servers already show: a job, or slots left open.
	Underway bool
}

// Release has the members forget a server of the old cluster. It keeps running, with its data.
type Release struct {
	Node *plan.Member
}

// Meet is upkeep: it brings a server's knowledge of its peers up to date, sooner than gossip would.
type Meet struct {
	Member *plan.Member
	Peers  []string
}

// Forget is upkeep: it has every server drop a node that will never return.
type Forget struct {
	ID string
}

// Summary implements plan.Step.
func (s AssignSlots) Summary() plan.Summary {
	summary := plan.Summarize("assign-slots", s.Member, "primary of "+shardTitle(s.Member.Group))
	summary.Slots = s.Slots.Count()
	return summary
}

// Summary implements plan.Step.
func (s Replicate) Summary() plan.Summary {
	summary := plan.Summarize("replicate", s.Member, "follows "+s.Primary.Name)
	summary.Peer = s.Primary.Name
	return summary
}

// Summary implements plan.Step. Its member is the one that becomes the primary.
func (s Failover) Summary() plan.Summary {
	summary := plan.Summarize("failover", s.To, fmt.Sprintf("takes over from %s, %s", s.From.Name, s.Reason))
	summary.Peer = s.From.Name
	return summary
}

// Summary implements plan.Step.
func (s Promote) Summary() plan.Summary {
	return plan.Summarize("promote", s.Member, "the primary of "+shardTitle(s.Member.Group)+" is gone for good")
}

// Summary implements plan.Step. Its member is the one that receives.
func (s MoveSlots) Summary() plan.Summary {
	summary := plan.Summarize("move-slots", s.To, "from "+s.From.Name)
	summary.Peer, summary.Slots = s.From.Name, s.Slots.Count()
	return summary
}

// Summary implements plan.Step.
func (s Meet) Summary() plan.Summary { return plan.Summarize("meet", s.Member, "") }

// Summary implements plan.Step.
func (s Forget) Summary() plan.Summary { return plan.Summary{Action: "forget", Reason: s.ID} }

// Summary implements plan.Step.
func (s Release) Summary() plan.Summary {
	return plan.Summarize("release", s.Node, "it is no longer needed")
}

func shardTitle(group string) string { return "shard " + group }

// MovesData implements plan.Mover.
func (MoveSlots) MovesData() bool { return true }
