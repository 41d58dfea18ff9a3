package redismodel

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"theseus.dev/theseus/internal/engine/redis/planner"
)

// view is the servers that answered one observation, in the order of their members.
type view []*server

// look asks whoever is at each member's address.
func (m *Model) look(addresses map[string]string) (view, *planner.Servers) {
	var v view
	servers := &planner.Servers{Answered: map[string]*planner.Server{}, Silent: map[string]string{}, FixedSettings: []string{fixedSetting}}
	for _, member := range slices.Sorted(maps.Keys(addresses)) {
		i := slices.IndexFunc(m.servers, func(s *server) bool { return s.ip == addresses[member] && s.member == member })
		if i < 0 || m.servers[i].frozen || m.servers[i].hidden {
			servers.Silent[member] = "no answer"
		} else {
			v = append(v, m.servers[i])
		}
	}
	var moving planner.Slots
	for _, s := range v {
		servers.Answered[s.member] = v.describe(s)
		for _, move := range servers.Answered[s.member].Moves {
			moving = moving.Plus(move.Slots)
		}
	}
	for _, s := range v {
		servers.Answered[s.member].Behind, servers.Answered[s.member].Strangers = v.gaps(s, moving)
	}
	servers.Absent = v.absent(m.nodes)
	return v, servers
}

func (v view) has(n *node) bool { return n != nil && slices.Contains(v, n.process) }

func (v view) describe(s *server) *planner.Server {
	described := &planner.Server{
		ID: s.id, Lineage: s.shard.id, Software: s.software, Follows: idOf(s.self.follows), Loading: s.loading, Serving: s.serving,
		Epoch: s.self.epoch, Slots: s.self.slots, Keys: int64(s.keys.count()), Synced: s.source != nil, Offset: s.offset,
	}
	if v.has(s.self.follows) {
		described.Synced = s.copies(s.self.follows.process)
	}
	if s.isPrimary() {
		described.Moves = v.moves(s)
	}
	return described
}

func (v view) moves(s *server) []planner.Move {
	var moves []planner.Move
	add := func(from, to *node, move planner.Move) {
		move.From, move.To = v.successor(s, from), v.successor(s, to)
		i := slices.IndexFunc(moves, func(m planner.Move) bool { return m.From == move.From && m.To == move.To && m.Atomic == move.Atomic })
		if i < 0 {
			moves = append(moves, move)
		} else {
			moves[i].Slots = moves[i].Slots.Plus(move.Slots)
		}
	}
	for _, open := range s.importing {
		add(open.peer, s.node, planner.Move{Slots: open.slots})
	}
	for _, open := range s.migrating {
		add(s.node, open.peer, planner.Move{Slots: open.slots})
	}
	if strays := s.strays(moves); len(strays) > 0 {
		for _, owner := range s.model.nodes {
			if known := s.entryOf(owner); known != nil && len(strays.Common(known.slots)) > 0 {
				add(owner, s.node, planner.Move{Slots: strays.Common(known.slots)})
			}
		}
	}
	for _, j := range s.model.jobs {
		if j.to == s || (j.from == s && j.problem == "") {
			add(j.from.node, j.to.node, planner.Move{Slots: j.slots, Atomic: true, Problem: j.problem})
		}
	}
	return moves
}

// strays are the slots of others in which the driver finds keys, where a move may have lost both of its marks.
func (s *server) strays(open []planner.Move) planner.Slots {
	if s.software.Product != planner.Redis || s.software.Migration != planner.Classic {
		return nil
	}
	strays := s.keys.slots().Minus(s.self.slots)
	for _, move := range open {
		strays = strays.Minus(move.Slots)
	}
	return strays
}

// successor returns the primary of a node's shard: a mark keeps naming a node that has failed over.
func (v view) successor(s *server, n *node) string {
	if v.has(n) {
		return n.shardHead().id
	}
	if known := s.entryOf(n); known != nil {
		return cmp.Or(known.follows, n).id
	}
	return n.id
}

func (v view) gaps(s *server, moving planner.Slots) (behind, strangers []string) {
	for _, peer := range v {
		known := s.entryOf(peer.node)
		if peer != s && (known == nil || known.ip != peer.ip || known.suspected || differs(known, peer.self, moving) || collide(s.self, peer.self)) {
			behind = append(behind, peer.member)
		}
		if known == nil && len(s.self.slots) > 0 && len(peer.self.slots) > 0 {
			strangers = append(strangers, peer.member)
		}
	}
	return behind, strangers
}

func differs(known, actual *entry, moving planner.Slots) bool {
	sameSlots := slices.Equal(known.slots, actual.slots) || slices.Equal(known.slots.Minus(moving), actual.slots.Minus(moving))
	return !sameSlots || known.follows != actual.follows || (len(actual.slots) > 0 && known.epoch < actual.epoch)
}

func collide(a, b *entry) bool {
	return a.follows == nil && b.follows == nil && a.epoch == b.epoch && len(a.slots)+len(b.slots) > 0
}

func (v view) absent(nodes []*node) []planner.Node {
	var absent []planner.Node
	for _, n := range nodes {
		if v.has(n) {
			continue
		}
		if merged, known := v.account(n); known {
			absent = append(absent, merged)
		}
	}
	slices.SortFunc(absent, func(a, b planner.Node) int { return strings.Compare(a.ID, b.ID) })
	return absent
}

func (v view) account(n *node) (merged planner.Node, known bool) {
	primary, epoch := false, int64(0)
	for _, s := range v {
		if e := s.entryOf(n); e != nil {
			epoch = max(epoch, e.epoch)
			known, primary = true, primary || e.follows == nil
			merged.ID, merged.Follows, merged.Slots = n.id, cmp.Or(merged.Follows, idOf(e.follows)), merged.Slots.Plus(e.slots)
			if e.named {
				merged.Member = n.member
			}
		}
	}
	for _, s := range v {
		if e := s.entryOf(n); e != nil && e.epoch < epoch {
			merged.Unaware = append(merged.Unaware, s.member)
		}
	}
	if primary {
		merged.Follows = ""
	}
	return merged, known
}
