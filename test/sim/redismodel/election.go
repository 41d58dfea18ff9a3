package redismodel

import (
	"errors"
	"slices"
	"time"
)

// validity is how long after losing its link a replica may still stand.
const validity = time.Minute

func (s *server) electable() bool { return s.everLinked && s.model.Time < s.lastLinked+validity }

// stand is one tick of an automatic failover.
func (s *server) stand() {
	m, old := s.model, s.entryOf(s.self.follows)
	switch {
	case old == nil || !old.suspected || len(old.slots) == 0 || !s.electable():
		s.electAt = never
	case s.electAt == never:
		s.electAt = m.Within(time.Second) + time.Duration(s.rank())*time.Second
	case m.Time >= s.electAt && s.wins(false):
		m.Logf("%s is elected in place of %s", s.id, old.node.id)
		s.excuseFault(old.node)
		s.promote()
	}
}

// rank counts the fellow replicas that have more of the data.
func (s *server) rank() int {
	rank := 0
	for _, other := range s.model.servers {
		if other.self.follows == s.self.follows && other.keys.count() > s.keys.count() {
			rank++
		}
	}
	return rank
}

// excuseFault takes back the writes that had not reached the winner when a fault struck its
// primary. Redis does not promise them. After a planned stop, Theseus does.
func (s *server) excuseFault(old *node) {
	if old.struck {
		s.model.acked = s.model.acked.minus(old.keys.minus(s.keys))
	}
}

// wins tells that a majority of the primaries with slots would vote for the server.
func (s *server) wins(manual bool) bool {
	size, votes := 0, 0
	for e := range s.entries() {
		if len(e.slots) == 0 {
			continue
		}
		if size++; e.reachable() && e.node.votesFor(s, manual) {
			votes++
		}
	}
	return votes > size/2
}

func (n *node) votesFor(candidate *server, manual bool) bool {
	asked, old := candidate.entryOf(candidate.self.follows), n.entryOf(candidate.self.follows)
	known := n.entryOf(candidate.node)
	if len(n.self.slots) == 0 || old == nil || known == nil || known.follows != old.node || (!manual && !old.suspected) {
		return false
	}
	return !slices.ContainsFunc(n.table, func(e *entry) bool {
		return e != nil && e.epoch > asked.epoch && len(e.slots.Minus(e.disclaimed).Common(asked.slots)) > 0
	})
}

func (s *server) promote() {
	old := s.entryOf(s.self.follows)
	for e := range s.entries() {
		if e.reachable() {
			s.currentEpoch = max(s.currentEpoch, e.node.currentEpoch)
		}
	}
	s.currentEpoch++
	s.self.follows, s.self.epoch, s.source, s.electAt, s.syncAt = nil, s.currentEpoch, nil, never, never
	s.assign(old.slots, s.self)
	// The voters know the epoch, so no two elections share one.
	for e := range s.entries() {
		if e.reachable() {
			e.node.currentEpoch = s.currentEpoch
		}
	}
	if old.reachable() {
		old.node.process.hear(s)
	}
	s.broadcast()
}

// takeOver is CLUSTER FAILOVER FORCE or, unelected, TAKEOVER. Neither looks at the data.
func (s *server) takeOver(unelected bool) error {
	if s.isPrimary() {
		return errors.New("it is no replica")
	}
	if unelected || s.wins(true) {
		s.excuseFault(s.self.follows)
		s.promote()
	}
	return nil
}

// failOver is CLUSTER FAILOVER. The replica waits until it has its primary's offset, which
// it has from the start if that is still zero: then it wins with no data.
func (s *server) failOver() error {
	old := s.entryOf(s.self.follows)
	if old == nil || !old.reachable() {
		return errors.New("it is no replica, or its primary is down")
	}
	primary := old.node.process
	s.hear(primary)
	primary.hear(s)
	if s.self.follows != primary.node || len(old.slots) == 0 || (!s.copies(primary) && primary.hadReplica) || !s.wins(true) {
		return errors.New("it was not elected in time")
	}
	if s.copies(primary) {
		s.copy(primary)
	}
	s.promote()
	return nil
}
