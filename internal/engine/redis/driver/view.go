package driver

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/plan"
)

// view is the servers that answered one observation.
type view struct {
	servers  []*server
	byMember map[string]*server
	byID     map[string]*server
	// moving holds the slots of all unfinished moves.
	moving planner.Slots
	// epoch is the latest that any server knows, or that has been handed out since.
	epoch atomic.Int64
	// wonEpoch is that of the last election won since, if any.
	wonEpoch int64
}

func newView(servers []*server) *view {
	v := &view{servers: servers, byMember: map[string]*server{}, byID: map[string]*server{}}
	var moving []planner.Range
	for _, s := range servers {
		v.byMember[s.Member], v.byID[s.self.id] = s, s
		v.epoch.Store(max(v.epoch.Load(), s.currentEpoch))
		for _, move := range s.unfinished() {
			moving = append(moving, move.Slots...)
		}
	}
	v.moving = planner.NewSlots(moving...)
	return v
}

func (v *view) server(m *plan.Member) (*server, error) {
	if s := v.byMember[m.Name]; s != nil {
		return s, nil
	}
	return nil, fmt.Errorf("%s did not answer", m.Name)
}

func (v *view) pair(a, b *plan.Member) (*server, *server, error) {
	first, firstErr := v.server(a)
	second, secondErr := v.server(b)
	return first, second, cmp.Or(firstErr, secondErr)
}

func (v *view) describe(memberAt func(string) (string, bool)) *planner.Servers {
	servers := &planner.Servers{Answered: map[string]*planner.Server{}, Absent: v.absent(memberAt)}
	for _, s := range v.servers {
		servers.Answered[s.Member] = v.describeServer(s)
	}
	return servers
}

func (v *view) describeServer(s *server) *planner.Server {
	described := &planner.Server{
		ID:        s.self.id,
		Lineage:   s.lineage,
		Software:  s.software,
		Follows:   s.self.follows,
		Serving:   s.serving,
		Epoch:     s.self.epoch,
		Slots:     s.self.slots,
		Moves:     v.moves(s),
		Behind:    v.behind(s),
		Strangers: v.strangers(s),
	}
	v.describeData(s, described)
	return described
}

// describeData fills in what changes in a cluster at rest.
func (v *view) describeData(s *server, described *planner.Server) {
	described.Loading, described.Offset, described.Keys = s.loading, s.offset, s.keys
	described.UsedMemory, described.MaxMemory = s.usedMemory, s.maxMemory
	described.Synced, described.Lag = v.replication(s)
}

// replication takes a replica's own word only when its primary did not answer.
func (v *view) replication(s *server) (synced bool, lag int64) {
	primary := v.byID[s.self.follows]
	switch {
	case primary == nil:
		return s.self.follows != "" && s.linked && !s.loading, 0
	case s.copies(primary.state):
		return true, max(0, primary.offset-s.offset)
	}
	return false, 0
}

// moves gives one move for each peer and protocol.
func (v *view) moves(s *server) []planner.Move {
	var moves []planner.Move
	for _, move := range s.unfinished() {
		move.From, move.To = v.successor(s, move.From), v.successor(s, move.To)
		i := slices.IndexFunc(moves, func(m planner.Move) bool {
			return m.From == move.From && m.To == move.To && m.Atomic == move.Atomic
		})
		if i < 0 {
			moves = append(moves, move)
		} else {
			moves[i].Slots = moves[i].Slots.Plus(move.Slots)
		}
	}
	return moves
}

// successor returns the primary of a node's shard: a mark keeps naming a node that has failed over.
func (v *view) successor(s *server, id string) string {
	if peer := v.byID[id]; peer != nil {
		return cmp.Or(peer.self.follows, id)
	}
	if known := s.nodes[id]; known != nil {
		return cmp.Or(known.follows, id)
	}
	return id
}

func (v *view) absent(memberAt func(string) (string, bool)) []planner.Node {
	accounts := map[string][]*node{}
	for _, s := range v.servers {
		for id, n := range s.nodes {
			if v.byID[id] == nil {
				accounts[id] = append(accounts[id], n)
			}
		}
	}
	var absent []planner.Node
	for _, id := range slices.Sorted(maps.Keys(accounts)) {
		merged := mergeAccounts(accounts[id], memberAt)
		merged.Unaware = v.unaware(accounts[id])
		absent = append(absent, merged)
	}
	return absent
}

// unaware lists the members whose account of a node has an older epoch than the latest.
func (v *view) unaware(accounts []*node) []string {
	latest := slices.MaxFunc(accounts, func(a, b *node) int { return cmp.Compare(a.epoch, b.epoch) })
	var members []string
	for _, s := range v.servers {
		if known := s.nodes[latest.id]; known != nil && known.epoch < latest.epoch {
			members = append(members, s.Member)
		}
	}
	return members
}

// mergeAccounts errs towards a node that matters: a primary, with all the slots anyone gives it.
func mergeAccounts(accounts []*node, memberAt func(string) (string, bool)) planner.Node {
	merged := planner.Node{ID: accounts[0].id}
	hostname := ""
	for _, n := range accounts {
		hostname = cmp.Or(hostname, n.hostname)
		merged.Follows = cmp.Or(merged.Follows, n.follows)
		merged.Slots = merged.Slots.Plus(n.slots)
		merged.Heard = merged.Heard || (n.connected && !n.suspected)
	}
	if slices.ContainsFunc(accounts, func(n *node) bool { return n.primary }) {
		merged.Follows = ""
	}
	if member, ours := memberAt(hostname); ours {
		merged.Member = member
	} else {
		merged.Foreign = hostname != ""
	}
	return merged
}
