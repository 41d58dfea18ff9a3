package redismodel

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/test/sim"
)

// held returns the keys that the chosen nodes have between them.
func (m *Model) held(chosen func(*node) bool) keys {
	var held keys
	for _, n := range m.nodes {
		if chosen(n) {
			for i := range held {
				held[i] |= n.keys[i]
			}
		}
	}
	return held
}

// onlyOn returns the acknowledged keys that the node has and none of the others does.
func (m *Model) onlyOn(n *node, others func(*node) bool) keys {
	return n.keys.minus(n.keys.minus(m.acked)).minus(m.held(func(other *node) bool { return other != n && others(other) }))
}

func (n *node) staysUp() bool { return n.responds() && !n.process.doomed }

// Needed implements sim.Server.
func (s *server) Needed(allowDowntime bool, _ time.Duration) string {
	// A server takes no client in its first moments, when its kubelet has yet to tell of it.
	if s.persistent && (allowDowntime || (s.isPrimary() && s.model.Time < s.startedAt+rejoinDelay)) {
		return ""
	}
	if slices.ContainsFunc(s.self.slots, func(r planner.Range) bool { return s.model.owner(r.First) == s.node }) {
		return "is the primary of slots " + s.self.slots.String()
	}
	if last := s.model.onlyOn(s.node, (*node).staysUp); !last.empty() && (s.isPrimary() || s.everLinked) {
		return "is the last running copy of " + last.String()
	}
	return ""
}

// OnlyCopyOn implements sim.Model.
func (m *Model) OnlyCopyOn(disk string) string {
	if n := m.disks[disk]; n != nil {
		if last := m.onlyOn(n, func(other *node) bool { return other.persistent || other.staysUp() }); !last.empty() {
			return last.String()
		}
	}
	return ""
}

// Survives implements sim.Model. A copy counts only if it stays and is, or can become, a primary.
func (m *Model) Survives(victims []sim.Server, linger bool) bool {
	spared := func(n *node) bool { return n.staysUp() && !slices.Contains(victims, sim.Server(n.process)) }
	safe := m.held(func(n *node) bool {
		if n.persistent && n.isPrimary() {
			return true
		}
		return spared(n) && (n.isPrimary() || n.process.everLinked)
	})
	return m.acked.minus(safe).empty() && m.keepsEveryShard(spared, linger)
}

// keepsEveryShard tells that each owner of slots without a volume is spared or has an heir, keys or none.
// The target of a move counts as an owner if it lingers: the servers and clients go on sending it keys.
func (m *Model) keepsEveryShard(spared func(*node) bool, linger bool) bool {
	return !slices.ContainsFunc(m.nodes, func(n *node) bool {
		isHeir := func(s *server) bool { return s.self.follows == n && spared(s.node) && s.everLinked }
		filling := n.process != nil && (linger || n.process.doomed) && n.process.receives()
		return (m.ownsSlots(n) || filling) && !n.persistent && !spared(n) && !slices.ContainsFunc(m.servers, isHeir)
	})
}

func (m *Model) ownsSlots(n *node) bool {
	slots := n.self.slots
	for _, other := range m.nodes {
		if len(slots) > 0 && other.self.epoch > n.self.epoch {
			slots = slots.Minus(other.self.slots)
		}
	}
	return len(slots) > 0
}

// Unmet implements sim.Model.
func (m *Model) Unmet(c v1alpha1.Cluster, members []sim.Member) string {
	spec := specOf(c)
	if spec.Shards == 0 {
		return "the data cannot be checked while it is halted"
	}
	if wanted := int(spec.Shards * (1 + *spec.ReplicasPerShard)); len(members) != wanted {
		return fmt.Sprintf("there are %d members, not %d", len(members), wanted)
	}
	shards := map[*node][]sim.Member{}
	for _, member := range members {
		s, _ := member.Server.(*server)
		if reason := s.unmet(spec); reason != "" {
			return s.id + " " + reason
		}
		shards[s.shardHead()] = append(shards[s.shardHead()], member)
	}
	for _, n := range m.nodes {
		if copies := len(shards[n]); copies != 0 && copies != 1+int(*spec.ReplicasPerShard) {
			return fmt.Sprintf("the shard of %s has %d copies", n.id, copies)
		}
	}
	if missing := m.unreadable(); !missing.empty() {
		return "data dropped: the owners lack " + missing.String()
	}
	return unevenPrimaries(members)
}

func (n *node) shardHead() *node {
	if n.isPrimary() {
		return n
	}
	return n.self.follows
}

func (s *server) unmet(spec *v1alpha1.RedisClusterSpec) string {
	settings, _ := spec.Config.Strings("yes", "no") // the user writes only strings
	share, known := planner.SlotCount/int(spec.Shards), slices.Collect(s.entries())
	switch count := s.self.slots.Count(); {
	case !maps.Equal(s.settings, settings):
		return fmt.Sprint("has settings ", s.settings)
	case !s.serving || len(known) != len(s.model.servers):
		return "does not see exactly the whole cluster"
	case !s.isPrimary():
		if s.source == nil || s.source.node != s.self.follows {
			return "is not synced"
		}
	case count != share && count != share+1:
		return fmt.Sprintf("has %d slots", count)
	case len(s.importing)+len(s.migrating)+len(s.model.jobs) > 0:
		return "has slots on the move"
	}
	return ""
}

// unevenPrimaries finds a failover that would spread the primaries better.
func unevenPrimaries(members []sim.Member) string {
	load, places := map[string]int{}, map[*node]string{}
	for _, member := range members {
		s, _ := member.Server.(*server)
		if places[s.node] = member.Pod.Labels[kube.LabelZone]; places[s.node] == "" {
			places[s.node] = member.Pod.Spec.NodeName
		}
		if s.isPrimary() {
			load[places[s.node]]++
		}
	}
	for _, member := range members {
		if s, _ := member.Server.(*server); load[places[s.shardHead()]] > load[places[s.node]]+1 {
			return fmt.Sprintf("the primaries are spread as %v, and %s could take over", load, s.id)
		}
	}
	return ""
}

// Describe implements sim.Model.
func (m *Model) Describe() []string {
	var lines []string
	for _, n := range m.nodes {
		if n.process == nil && n.keys.empty() {
			continue
		}
		line := fmt.Sprintf("%s: follows %q, epoch %d, slots [%s], importing [%s], migrating [%s], %d keys, %s", n.id,
			idOf(n.self.follows), n.self.epoch, n.self.slots, n.importing.slots(), n.migrating.slots(), n.keys.count(), n.writer)
		if s := n.process; s != nil {
			line += fmt.Sprintf(", linked %t, serving %t", s.source != nil, s.serving)
		}
		lines = append(lines, line)
	}
	return lines
}
