package plan

import (
	"fmt"
	"slices"
)

// MemberName names the member of a cluster with that number.
func MemberName(cluster string, number int) string { return fmt.Sprintf("%s-%d", cluster, number) }

// In tells whether the member has a pod in one of the phases.
func (m *Member) In(phases ...PodPhase) bool {
	return m.Pod != nil && slices.Contains(phases, m.Pod.Phase)
}

// Askable tells that the member's pod has an address, and may have a server behind it.
func (m *Member) Askable() bool { return m.In(Starting, Running, Stuck) && m.Pod.IP != "" }

// Silence is what a table shows for a member whose server did not answer.
func (m *Member) Silence() string {
	switch {
	case m.Pod == nil:
		return "(no pod)"
	case m.In(Running):
		return "(silent)"
	default:
		return "(" + string(m.Pod.Phase) + ")"
	}
}

// NodeOfPod is empty for a member that has no pod, or one that is not scheduled.
func (m *Member) NodeOfPod() string {
	if m.Pod == nil {
		return ""
	}
	return m.Pod.Node
}

// Blank tells that the member cannot hold data: it has neither a volume nor a process.
func (m *Member) Blank() bool {
	return (m.Claim == nil || !m.Claim.Bound) && !m.In(Running, Terminating)
}

// Lingers tells that the member's pod is stuck terminating. It keeps its name, so no other can be made.
func (m *Member) Lingers() bool { return m.In(Terminating) && m.Pod.Problem != "" }

// Marooned tells that a member will not run again unless somebody mends its node or its pod.
func (m *Member) Marooned() bool { return m.Node.Lost || m.In(Stuck) }

// vanishing tells that whatever objects the member has left are about to go. No kubelet will
// finish off a pod on a lost node.
func (m *Member) vanishing() bool {
	return (m.Pod == nil || (m.In(Terminating) && !m.Node.Lost && !m.Lingers())) && (m.Claim == nil || m.Claim.Terminating)
}

func (m *Member) evicting() bool { return m.Pod != nil && m.Pod.Evicting && !m.In(Terminating) }

// grounded tells that a new pod of the member could not be scheduled: its disk's node is cordoned.
func (m *Member) grounded() bool { return m.Claim != nil && m.Claim.Local && m.Node.Cordoned }

func (m *Member) podUID() string {
	if m.Pod == nil {
		return ""
	}
	return m.Pod.UID
}

// Names lists the members' names.
func Names(members []*Member) []string {
	names := make([]string, len(members))
	for i, m := range members {
		names[i] = m.Name
	}
	return names
}

// Filter returns the members for which keep is true, in their order.
func Filter(members []*Member, keep func(*Member) bool) []*Member {
	var kept []*Member
	for _, m := range members {
		if keep(m) {
			kept = append(kept, m)
		}
	}
	return kept
}

// FirstOfEach returns the first member with each key, in their order.
func FirstOfEach(members []*Member, key func(*Member) string) []*Member {
	seen := map[string]bool{}
	return Filter(members, func(m *Member) bool {
		first := !seen[key(m)]
		seen[key(m)] = true
		return first
	})
}
