package redistest

import (
	"encoding/json"
	"slices"
	"strconv"

	"theseus.dev/theseus/internal/plan"
)

// actOnPods carries out a step that the controller would give to Kubernetes, and tells if it was one.
func (c *Cluster) actOnPods(step plan.Step) bool {
	switch s := step.(type) {
	case plan.Add:
		c.NewPod(s.Member)
	case plan.Restart:
		c.NewPod(s.Member)
	case plan.PutBack:
		c.NewPod(s.Member)
	case plan.Remove:
		c.deletePod(s.Member)
		c.State.Members = slices.DeleteFunc(c.State.Members, func(m *plan.Member) bool { return m == s.Member })
	case plan.Try:
		c.try(s.Group.Target)
	default:
		return false
	}
	return true
}

// NewPod replaces a member's pod with one of the wanted inputs. As on Kubernetes it has a new
// address, and the old data only if there is a volume.
func (c *Cluster) NewPod(m *plan.Member) {
	c.tb.Helper()
	target, old := c.Spec.Target, c.Nodes[m.Name]
	c.deletePod(m)
	n := c.newNode(m.Name, target)
	n.Shard = m.Group
	if m.Claim != nil {
		n.DataDir = old.DataDir
	} else if target.Volume != nil {
		m.Claim = &plan.Claim{Volume: *target.Volume, UID: m.Name, Bound: true}
	}
	if c.Nodes[m.Name] = n.Start(); !n.Running() {
		c.tb.Fatalf("%s did not start: %v", m.Name, n.Stop())
	}
	c.pods++
	m.Pod = &plan.Pod{
		UID: strconv.Itoa(c.pods), Revision: target.Revision, Image: target.Image, Settings: target.Settings,
		Node: m.Name, IP: n.IP, Phase: plan.Running, Ready: true,
	}
}

func (c *Cluster) newNode(member string, target plan.Target) *Node {
	n := NewNode(c.tb, Release(c.tb, target.Image), member, c.Network.NextIP())
	n.Settings, n.Ephemeral = target.Settings, target.Volume == nil
	c.names.Store(n.Hostname, n.IP)
	return n.Give(c.Credentials)
}

func (c *Cluster) deletePod(m *plan.Member) {
	if n := c.Nodes[m.Name]; n != nil {
		_ = n.Stop()
	}
	delete(c.Nodes, m.Name)
	m.Pod = nil
}

func (c *Cluster) try(target plan.Target) {
	c.tb.Helper()
	software, err := c.newNode("trial", target).Try(c.tb.Context())
	must(c.tb, err)
	report, err := json.Marshal(software)
	must(c.tb, err)
	c.State.Trial = &plan.Trial{Template: target.Template, Report: string(report)}
}
