package cassandramodel

import (
	"fmt"
	"slices"
	"time"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/test/sim"
)

// counts tells that clients can count on the node: it serves, and those that ran before it know that.
func (m *Model) counts(n *node) bool {
	s := m.answering(n)
	return s != nil && s.serving && !s.Doomed && !slices.ContainsFunc(m.servers, func(peer *server) bool {
		return peer.mode == wire.Normal && peer.gossips() && !peer.Hidden && !peer.Doomed && peer.started <= s.started && !peer.sees(n)
	})
}

// unreported is for how many milliseconds a server may run before its kubelet has said so.
const unreported = 1000

// Needed implements sim.Server. What has happened since the look is not held against Theseus.
func (s *server) Needed(allowDowntime bool, looked time.Duration) string {
	n, r, sc := s.disk.node, s.ringOf(s.truth), s.current()
	if allowDowntime || n == nil || s.answering(n) != s || !s.counts(n) || s.alteredAt >= looked || s.Now().UnixMilli()-s.started < unreported {
		return ""
	}
	remains := func(other *node) bool { return other != n && (s.counts(other) || other.disk.struckAt >= looked) }
	for k := range withRows {
		for _, p := range sc[k] {
			for _, slot := range r {
				if replicas := r.replicas(p, slot.token); slices.Contains(replicas, n) && len(sim.Filter(replicas, remains)) < p.quorum() {
					return fmt.Sprintf("is needed for a quorum of %s %v", keyspaceNames[k], p)
				}
			}
		}
	}
	return ""
}

// Survives implements sim.Model. Every member has a volume.
func (*Model) Survives([]sim.Server, bool) bool { return true }

// OnlyCopyOn implements sim.Model.
func (m *Model) OnlyCopyOn(name string) string {
	if d := m.disks[name]; d != nil && d.bootstrapped && d.node.disk == d && m.truth.of(d.node).owns() {
		return "a node that owns tokens"
	}
	return ""
}

// CanLose implements sim.Fragile. One node may be lost, while the others are well and have it all.
func (m *Model) CanLose(names []string) bool {
	r := m.ringOf(m.truth)
	lost := sim.Filter(r.owners(""), func(n *node) bool {
		return slices.ContainsFunc(names, func(name string) bool { return m.disks[name] == n.disk })
	})
	if len(lost) != 1 {
		return len(lost) == 0
	}
	for k := range withRows {
		for _, p := range m.current()[k] {
			if (p.datacenter == "" || p.datacenter == lost[0].datacenter) && min(p.factor, len(r.owners(p.datacenter))) < 2 {
				return false
			}
		}
	}
	return m.isRepaired() && m.underReplicated() == ""
}

// isRepaired tells that all nodes are up, agree on the schema, and owe nothing that restores copies.
func (m *Model) isRepaired() bool {
	return !slices.ContainsFunc(m.ringOf(m.truth).owners(""), func(n *node) bool {
		d := n.disk
		return !m.counts(n) || d.unrepaired || d.unbuilt || d.schema != len(m.schemas)-1 || d.authFactor != d.server.authFactor() ||
			(d.server.task != nil && d.server.task.Kind == wire.Replicate)
	})
}

// judgeData follows each change to the ring, the schema or a disk.
func (m *Model) judgeData() {
	r, sc := m.ringOf(m.truth), m.current()
	for _, p := range partitions {
		if *m.acked.at(p)&^held(r.owners(""), p) != 0 {
			m.Failf("data dropped: no node has some rows of %s", p)
		}
		if p.keyspace != auth {
			continue
		}
		for _, placement := range sc[auth] {
			lacking := sim.Filter(r.replicas(placement, p.token()), func(n *node) bool { return !n.disk.erased && !n.disk.unrepaired && *n.disk.rows.at(p) == 0 })
			takesLogins := slices.ContainsFunc(r.owners(placement.datacenter), func(n *node) bool { return n.disk.server != nil && n.disk.server.secured })
			if len(lacking) >= placement.quorum() && takesLogins {
				m.Failf("role missed: a quorum of %v lacks %s", placement, p)
			}
		}
	}
}

// underReplicated finds a row that a quorum could miss in every datacenter.
func (m *Model) underReplicated() string {
	r, sc := m.ringOf(m.truth), m.current()
	for _, p := range partitions {
		missed := *m.acked.at(p)
		for _, placement := range sc[p.keyspace] {
			// copies[i] is the rows that at least i replicas have.
			copies := [5]uint64{^uint64(0)}
			for _, n := range r.replicas(placement, p.token()) {
				for i := len(copies) - 1; i > 0; i-- {
					copies[i] |= copies[i-1] & *n.disk.rows.at(p)
				}
			}
			missed &^= copies[placement.quorum()]
		}
		if missed != 0 {
			return "too few replicas have some rows of " + p.String()
		}
	}
	return ""
}

func (s *server) beginMovement() {
	for _, other := range s.servers {
		if other != s && other.moving && !other.Doomed {
			s.Failf("movements overlap: those of %s and %s", other.Site.Member, s.Site.Member)
		}
	}
	s.moving = true
}

// judgeFactors lets system_auth have fewer replicas only where some spec has asked for fewer nodes.
func (m *Model) judgeFactors(placements []placement) {
	for _, p := range placements {
		if before := m.current().factor(auth, p.datacenter); p.factor < before && p.factor < m.fewestWanted[p.datacenter] {
			m.Failf("logins lowered: from %d to %d replicas in %s", before, p.factor, p.datacenter)
		}
	}
}

// judgeFormats is for a server that is about to write.
func (s *server) judgeFormats() {
	for _, n := range s.ringOf(s.truth).owners("") {
		if !isOld(s.disk.ran) && major(n.disk.release) == "4" && !n.disk.erased {
			s.Failf("mode too early: %s runs in mode %s beside Cassandra 4", s.Site.Member, s.disk.ran)
		}
	}
}
