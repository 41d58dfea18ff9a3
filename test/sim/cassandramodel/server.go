package cassandramodel

import (
	"fmt"
	"slices"
	"time"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/test/sim"
)

// server is one run of an agent, in which the server process is started at most once.
type server struct {
	*Model
	sim.Agent
	disk                      *disk
	datacenter, rack, release string

	mode             wire.Mode
	started          int64
	serving, secured bool
	askedToLeave     bool
	// heard is, by node, when it was last heard from, for those that the server takes to be alive.
	heard map[*node]time.Duration
	// takes is the node whose tokens it is taking over or giving to others.
	takes *node
	// moving is true while it carries out a range movement.
	moving bool

	// next is what the process does at nextAt, and task what the agent is at.
	next   func()
	nextAt time.Duration
	task   *task
}

func (s *server) step() {
	if s.gossips() {
		s.exchange()
	}
	if next := s.next; next != nil && s.Time >= s.nextAt {
		s.next = nil
		next()
	}
	if s.serving && !s.secured {
		s.secure()
	}
}

// then has the process go on after some work.
func (s *server) then(next func()) { s.next, s.nextAt = next, s.Within(s.workTime) }

func (s *server) enter(mode wire.Mode) {
	s.Logf("%s is %s", s.Site.Member, mode)
	s.mode = mode
	s.Changed()
}

func (s *server) quit(format string, args ...any) {
	s.Exit, s.moving = &sim.Exit{Code: 1, Message: fmt.Sprintf(format, args...)}, false
	s.Changed()
}

func (s *server) in(modes ...wire.Mode) bool { return slices.Contains(modes, s.mode) }

func (s *server) ring() ring { return s.ringOf(s.disk.view) }

func (s *server) authFactor() int { return s.schemas[s.disk.schema].factor(auth, s.datacenter) }

// see is the agent's look at its server, by which its marks follow.
func (s *server) see() {
	if s.mode != wire.Normal {
		return
	}
	k, tokens := &s.disk.marks, s.ring().tokens()
	if !k.wasNormal {
		k.wasNormal, k.tokens, k.authFactor = true, tokens, s.authFactor()
		k.unbuilt = !k.founder && k.authFactor == 0
	}
	k.tokens = sim.Filter(k.tokens, func(token int) bool { return slices.Contains(tokens, token) })
	k.leaving = k.leaving && s.askedToLeave
}

// secure logs in, which reads a role at LOCAL_QUORUM.
func (s *server) secure() {
	role, r := partition{auth, 0}, s.ring()
	for _, p := range s.schemas[s.disk.schema][auth] {
		replicas := sim.Filter(r.replicas(p, role.token()), s.reaches)
		if (p.datacenter == "" || p.datacenter == s.datacenter) && len(replicas) >= p.quorum() && held(replicas, role) != 0 {
			s.secured = true
			s.Changed()
		}
	}
}

// Ready implements sim.Server.
func (s *server) Ready() bool { return s.serving && s.secured && !s.Frozen }

// Busy implements sim.Server.
func (s *server) Busy() bool { return s.mode == wire.Joining || s.task != nil }

// Strike implements sim.Server.
func (s *server) Strike() { s.disk.struckAt = s.Time }

// Stop implements sim.Server. A server that is drained says goodbye.
func (s *server) Stop() {
	s.servers, s.disk.server = sim.Filter(s.servers, func(other *server) bool { return other != s }), nil
	if s.Doomed && !s.Frozen {
		for _, peer := range s.servers {
			delete(peer.heard, s.disk.node)
		}
	}
	s.Changed()
}
