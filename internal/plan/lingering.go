package plan

// Lingers tells that the member's pod is stuck terminating. It keeps its name, so no other can be made.
func (m *Member) Lingers() bool { return m.In(Terminating) && m.Pod.Problem != "" }
