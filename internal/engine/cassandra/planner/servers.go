package planner

import (
	"cmp"
	"maps"
	"slices"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

// Servers is the engine's half of a snapshot.
type Servers struct {
	// Answered and Silent are keyed by member. Silent holds the errors.
	Answered map[string]*Server `json:"answered,omitempty"`
	Silent   map[string]string  `json:"silent,omitempty"`
	// Ring holds every node that some witness shows, by host ID. It is empty if there is no witness.
	Ring []wire.Node `json:"ring,omitempty"`
	// Disputed lists those of the Ring that some witness does not show.
	Disputed []string `json:"disputed,omitempty"`
	// Layout is nil if it could not be read, and LayoutProblem says why.
	Layout        *wire.Layout `json:"layout,omitempty"`
	LayoutProblem string       `json:"layoutProblem,omitempty"`
	// Survey is taken of a cluster that is to be adopted, while there is no witness. SurveyProblem says why there is none.
	Survey        *wire.Survey `json:"survey,omitempty"`
	SurveyProblem string       `json:"surveyProblem,omitempty"`
	// Assumed is true once a forecast has changed the ring, so that the Layout's replicas no longer hold.
	Assumed bool `json:"assumed,omitempty"`
}

// Server is a member's State without its view of the ring, and with members' names for its seeds.
type Server struct {
	wire.State
	// Misses lists the nodes of the Ring that a witness does not see alive.
	Misses []string `json:"misses,omitempty"`
}

// IsWitness tells a server whose view of the ring counts.
func IsWitness(s wire.State) bool {
	return s.Mode == wire.Normal && shows(s.Ring, s.HostID)
}

// Gather merges the members' views. A node is in the ring while any witness shows it, alive while
// any sees it so, and on the move while any says so.
func Gather(states map[string]wire.State, silent map[string]string) *Servers {
	s := &Servers{Answered: map[string]*Server{}, Silent: silent}
	nodes := map[string]wire.Node{}
	for _, name := range slices.Sorted(maps.Keys(states)) {
		if state := states[name]; IsWitness(state) {
			for _, n := range state.Ring {
				nodes[n.HostID] = merge(nodes[n.HostID], n)
			}
		}
	}
	s.Ring = slices.SortedFunc(maps.Values(nodes), func(a, b wire.Node) int { return cmp.Compare(a.HostID, b.HostID) })
	for name, state := range states {
		server := &Server{State: state}
		if IsWitness(state) {
			server.Misses = misses(state.Ring, s.Ring)
			s.Disputed = append(s.Disputed, slices.DeleteFunc(slices.Clone(server.Misses), func(id string) bool { return shows(state.Ring, id) })...)
		}
		server.Ring, s.Answered[name] = nil, server
	}
	s.Disputed = slices.Compact(slices.Sorted(slices.Values(s.Disputed)))
	return s
}

func shows(view []wire.Node, id string) bool {
	return slices.ContainsFunc(view, func(n wire.Node) bool { return n.HostID == id })
}

func merge(known, shown wire.Node) wire.Node {
	merged := known
	if known.HostID == "" || (shown.Live && !known.Live) {
		merged = shown
	}
	for _, mode := range []wire.Mode{known.Mode, shown.Mode} {
		if mode != "" && mode != wire.Normal {
			merged.Mode = mode
		}
	}
	merged.Tokens = max(known.Tokens, shown.Tokens)
	return merged
}

func misses(view, ring []wire.Node) (missed []string) {
	live := map[string]bool{}
	for _, n := range view {
		live[n.HostID] = n.Live
	}
	for _, n := range ring {
		if !live[n.HostID] {
			missed = append(missed, n.HostID)
		}
	}
	return missed
}

// running returns the task that the server is at, if any.
func (s *Server) running() *wire.Result {
	return s.result(func(r wire.Result) bool { return r.Ended == 0 })
}

// resultOf returns how the task with that ID last stood, if it ever began.
func (s *Server) resultOf(id string) *wire.Result {
	return s.result(func(r wire.Result) bool { return r.ID == id })
}

func (s *Server) result(matches func(wire.Result) bool) *wire.Result {
	if s == nil {
		return nil
	}
	if i := slices.IndexFunc(s.Results, matches); i >= 0 {
		return &s.Results[i]
	}
	return nil
}

func (s *Server) in(modes ...wire.Mode) bool { return s != nil && slices.Contains(modes, s.Mode) }

// empty tells that no server has ever run on the member's volume.
func (s *Server) empty() bool { return s.in(wire.Waiting) && !s.Begun }
