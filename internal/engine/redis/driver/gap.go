package driver

import (
	"slices"

	"theseus.dev/theseus/internal/engine/redis/planner"
)

// longestBehind bounds both a snapshot's size and the meetings that one pass starts.
const longestBehind = 32

// gap is what is wrong with one server's knowledge of another.
type gap int

const (
	noGap gap = iota
	// settling is a handshake under way, or a link about to be made again. It needs only time,
	// but a vote or an announcement sent now could be lost.
	settling
	// unreached is a peer that is unknown, or known by another address.
	unreached
	// suspected is a peer that is taken to be failing.
	suspected
	// outdated is a peer with another role, slots or epoch. Host names are left to gossip, since a
	// MEET does not always carry them.
	outdated
)

func (v *view) behind(s *server) []string {
	var behind []string
	for _, peer := range v.servers {
		if len(behind) < longestBehind && v.gap(s, peer) != noGap {
			behind = append(behind, peer.Member)
		}
	}
	return behind
}

// at is where its peers should know the server to be. It may listen on another port than the one that it was asked at.
func (s *server) at() address { return address{s.IP, s.self.address.port} }

func (v *view) gap(s, peer *server) gap {
	known, at := s.nodes[peer.self.id], peer.at()
	switch {
	case s == peer:
		return noGap
	case s.greeting[at]:
		return settling
	case known == nil || known.address != at:
		return unreached
	case !known.connected:
		return settling
	case known.suspected:
		return suspected
	case differs(known, peer.self, v.moving) || collide(s.self, peer.self):
		return outdated
	}
	return noGap
}

// differs passes over slots on the move: servers may disagree about them until the move is
// finished, which the planner does only when nobody is behind.
func differs(known, actual *node, moving planner.Slots) bool {
	sameSlots := slices.Equal(known.slots, actual.slots) ||
		slices.Equal(known.slots.Minus(moving), actual.slots.Minus(moving))
	return !sameSlots || known.primary != actual.primary || known.follows != actual.follows ||
		len(actual.slots) > 0 && known.epoch < actual.epoch
}

// collide finds two primaries of which one will raise its epoch when they next speak. Were that
// the source of a move, it could win a slot back, and the target would delete the slot's keys.
func collide(a, b *node) bool {
	return a.primary && b.primary && a.epoch == b.epoch && len(a.slots)+len(b.slots) > 0
}

func (v *view) strangers(s *server) []string {
	if len(s.self.slots) == 0 {
		return nil
	}
	var strangers []string
	for _, peer := range v.servers {
		if len(peer.self.slots) > 0 && s.nodes[peer.self.id] == nil {
			strangers = append(strangers, peer.Member)
		}
	}
	return strangers
}
