package cassandramodel

import (
	"slices"
	"time"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/test/sim"
)

const (
	// convictAfter is the silence after which a server takes another for dead.
	convictAfter = 4 * time.Second
	// forgetAfter is how long the others show a node whose bootstrap has failed.
	forgetAfter = 8 * time.Second
)

func (s *server) gossips() bool {
	return s.Exit == nil && !s.Frozen && (s.mode == wire.Normal || s.mode == wire.Leaving || s.mode == wire.Joining)
}

// answering returns the server that speaks for a node, if one does. One that replaces a node under
// that node's own host ID does not until it has finished.
func (m *Model) answering(n *node) *server {
	if s := n.disk.server; s != nil && s.disk.node == n && s.gossips() && m.truth.of(n).mode != "" {
		return s
	}
	return nil
}

func (s *server) sees(n *node) bool {
	_, alive := s.heard[n]
	return alive || (n == s.disk.node && n.disk == s.disk)
}

// reaches tells that the server can stream from a node or to it.
func (s *server) reaches(n *node) bool { return s.sees(n) && s.answering(n) != nil }

// knows tells that the server has another's address, as a peer's or a seed's.
func (s *server) knows(other *server) bool {
	return slices.Contains(s.disk.seeds, other.Hostname) ||
		slices.ContainsFunc(s.disk.view, func(f fact) bool { return f.mode != "" && f.address == other.Site.IP })
}

func (s *server) exchange() {
	for _, peer := range s.servers {
		n := peer.disk.node
		if peer == s || !peer.gossips() {
			continue
		}
		_, alive := s.heard[n]
		if alive && s.answering(n) == peer {
			s.heard[n] = s.Time
		}
		if s.Chance(s.gossip) && (alive || s.knows(peer) || peer.knows(s)) {
			s.learn(peer)
			if !alive && s.answering(n) == peer {
				s.heard[n] = s.Time
				s.Changed()
			}
		}
	}
	for n, at := range s.heard {
		if s.Time-at > convictAfter {
			delete(s.heard, n)
			s.Changed()
		}
	}
}

func (s *server) learn(from *server) {
	for i, f := range from.disk.view {
		if n := s.nodes[i]; f.version > s.disk.view.of(n).version {
			s.disk.view.set(n, f)
			s.Changed()
		}
	}
	if from.disk.schema > s.disk.schema {
		s.disk.schema = from.disk.schema
		s.Changed()
	}
}

// announce makes a fact true. One peer hears of it at once, so that it outlives the server.
func (s *server) announce(n *node, f fact) {
	s.news++
	f.version = s.news
	s.truth.set(n, f)
	s.disk.view.set(n, f)
	if peers := sim.Filter(s.servers, func(peer *server) bool { return peer != s && peer.gossips() && s.knows(peer) }); len(peers) > 0 {
		sim.Pick(s.Env, peers...).learn(s)
	}
	s.Changed()
}

func (s *server) announceMode(n *node, mode wire.Mode) {
	f := s.disk.view.of(n)
	if !f.owns() {
		s.Failf("%s announces %s of %s, which owns nothing", s.Site.Member, mode, n.id)
		return
	}
	f.mode = mode
	s.announce(n, f)
}

// afterRingDelay goes on once all who are in touch have the server's news of a node.
func (s *server) afterRingDelay(n *node, next func()) {
	s.then(func() {
		if slices.ContainsFunc(s.servers, func(peer *server) bool {
			return peer.gossips() && s.knows(peer) && (peer.disk.view.of(n).version < s.disk.view.of(n).version ||
				(s.answering(peer.disk.node) == peer && !s.sees(peer.disk.node)))
		}) {
			s.afterRingDelay(n, next)
		} else {
			next()
		}
	})
}

func (m *Model) forgetFailedJoins() {
	for i, f := range m.truth {
		switch n := m.nodes[i]; {
		case f.mode != wire.Joining:
		case n.disk.server != nil && n.disk.server.moving:
			n.stirredAt = m.Time
		case m.Time-n.stirredAt > forgetAfter:
			m.news++
			m.truth[i] = fact{version: m.news}
			for _, d := range m.disks {
				d.view.set(n, m.truth[i])
			}
			m.Changed()
		}
	}
}
