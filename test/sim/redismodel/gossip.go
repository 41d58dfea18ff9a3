package redismodel

import (
	"slices"
	"time"

	"theseus.dev/theseus/internal/engine/redis/planner"
)

// banTime is how long a forgotten node cannot be learned of again.
const banTime = time.Minute

type ban struct {
	node  *node
	until time.Duration
}

func (s *server) bans(n *node) bool {
	return slices.ContainsFunc(s.banned, func(b ban) bool { return b.node == n && s.model.Time < b.until })
}

// exchange is one tick of the bus, as this server sees it.
func (s *server) exchange() {
	m := s.model
	for e := range s.entries() {
		switch {
		case e == s.self:
		case !e.reachable():
			s.miss(e)
		case s.hasNews(e) && m.Chance(m.gossip):
			s.hear(e.node.process)
			e.node.process.hear(s)
		}
	}
	if e := s.table[m.IntN(len(s.table))]; e != nil && e != s.self && e.reachable() {
		s.hearRumours(e.node.process)
	}
}

func (s *server) miss(e *entry) {
	if e.silentSince == 0 {
		e.silentSince = s.model.Time
	}
	e.displaced = e.displaced || slices.ContainsFunc(s.model.servers, func(other *server) bool { return other.ip == e.ip && other.node != e.node })
	if !e.suspected && !e.displaced && s.model.Time >= e.silentSince+nodeTimeout {
		e.suspected = true
		s.model.Changed()
	}
}

// hasNews tells that a ping would teach one side something. Leaving out the others saves time.
func (s *server) hasNews(e *entry) bool {
	peer, mirror := e.node, e.node.entryOf(s.node)
	return !e.named || e.silentSince != 0 || e.follows != peer.self.follows || peer.currentEpoch > s.currentEpoch ||
		!slices.Equal(e.slots, peer.self.slots) || (peer.isPrimary() && e.epoch < peer.self.epoch) ||
		(mirror != nil && mirror.ip != s.ip) || s.collides(peer) || (s.self.follows == peer && !peer.isPrimary())
}

func (n *node) collides(peer *node) bool {
	return n.isPrimary() && peer.isPrimary() && n.self.epoch == peer.self.epoch && n.index < peer.index
}

// broadcast tells every peer at once, though some may get it only from later pings.
func (s *server) broadcast() {
	for e := range s.entries() {
		if e != s.self && e.reachable() && s.model.Chance(0.9) {
			e.node.process.hear(s)
		}
	}
	s.model.Changed()
}

// hear takes in the header of a peer's message. A stranger's is ignored.
func (s *server) hear(peer *server) {
	e := s.entryOf(peer.node)
	if e == nil {
		return
	}
	before := *e
	e.ip, e.named, e.silentSince, e.suspected, e.displaced = peer.ip, true, 0, false, false
	s.currentEpoch = max(s.currentEpoch, peer.currentEpoch)
	if peer.isPrimary() {
		s.hearPrimary(e, peer)
	} else {
		s.hearReplica(e, peer)
	}
	if before.ip != e.ip || before.suspected || before.follows != e.follows || before.epoch != e.epoch || !slices.Equal(before.slots, e.slots) {
		s.model.Changed()
	}
}

func (s *server) hearReplica(e *entry, peer *server) {
	e.follows, e.slots, e.disclaimed = peer.self.follows, nil, nil
	if s.self.follows == peer.node && e.follows != s.node && s.entryOf(e.follows) != nil {
		s.follow(e.follows)
	}
}

func (s *server) hearPrimary(e *entry, peer *server) {
	claim := peer.self.slots
	e.follows, e.epoch, e.disclaimed = nil, max(e.epoch, peer.self.epoch), e.slots.Minus(claim)
	s.weighClaim(e, claim)
	// The sender is told of an owner that outranks it.
	for owner := range s.entries() {
		if known := peer.entryOf(owner.node); known != nil && known != peer.self &&
			owner.epoch > e.epoch && known.epoch < owner.epoch && len(owner.slots.Common(claim)) > 0 {
			known.follows, known.epoch = nil, owner.epoch
			peer.weighClaim(known, owner.slots)
		}
	}
	if s.collides(peer.node) {
		s.currentEpoch++
		s.self.epoch = s.currentEpoch
		s.model.Changed()
	}
}

// weighClaim gives the claimant the slots whose owner has a lower epoch. A primary deletes the
// keys of slots that it loses so, and follows a node of its own shard that took the last.
func (s *server) weighClaim(claimant *entry, claim planner.Slots) {
	won := claim.Minus(claimant.slots)
	if s.software.Product == planner.Redis {
		won = won.Minus(s.importing.slots())
	}
	for e := range s.entries() {
		if len(won) > 0 && e.epoch >= claimant.epoch {
			won = won.Minus(e.slots.Minus(e.disclaimed))
		}
	}
	if len(won) == 0 {
		return
	}
	head := s.self
	if !s.isPrimary() {
		head = s.entryOf(s.self.follows)
	}
	lost := head.slots.Common(won)
	s.assign(won, claimant)
	s.model.Changed()
	// Redis takes a node whose only slots are all that it had for the winner of a failover.
	succeeds := claimant.node.shard == s.shard || (s.software.Product == planner.Redis && slices.Equal(lost, claim))
	switch {
	case len(lost) > 0 && len(head.slots) == 0 && succeeds:
		s.follow(claimant.node)
	case len(lost) > 0 && s.isPrimary():
		s.store(s.keys.minus(s.keys.in(lost)))
	}
}

// hearRumours learns of third nodes, of their new addresses, and of those that are forgotten.
func (s *server) hearRumours(peer *server) {
	for _, b := range peer.banned {
		if s.model.Time < b.until && s.entryOf(b.node) != nil && b.node != s.node && b.node != s.self.follows {
			s.forget(b.node, b.until)
		}
	}
	for rumour := range peer.entries() {
		known := s.entryOf(rumour.node)
		learned := known == nil && !s.bans(rumour.node) && (rumour.reachable() || len(rumour.slots) > 0)
		if learned || (known != nil && known.suspected && rumour.reachable() && known.ip != rumour.ip) {
			s.enter(rumour.node, rumour.ip)
			s.model.Changed()
		}
	}
}

func (s *server) forget(n *node, until time.Duration) {
	s.drop(n)
	s.banned = append(s.banned, ban{n, until})
	s.model.Changed()
}
