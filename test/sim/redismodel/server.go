package redismodel

import (
	"math"
	"slices"
	"time"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/test/sim"
)

const (
	never       = time.Duration(math.MaxInt64)
	nodeTimeout = 5 * time.Second
	// rejoinDelay is how long a primary that has started or thawed refuses clients.
	rejoinDelay = 2 * time.Second
)

// server is one process. It implements sim.Server.
type server struct {
	*node
	model    *Model
	ip       string
	software planner.Software
	settings plan.Settings
	banned   []ban

	frozen, hidden, doomed, loading, serving bool
	startedAt, loadedAt, writableAt          time.Duration

	// refusesReplicas is true for a new server, until it is told to follow or to be followed.
	refusesReplicas bool
	// source is the process at the other end of a link that is up.
	source *server
	// history is the process that began the stream of writes that this one holds.
	history *server
	offset  int64
	// everLinked is true once it has had its shard's data, which an automatic election requires.
	everLinked bool
	// hadReplica is false while its replication offset is still zero.
	hadReplica      bool
	lastLinked      time.Duration
	syncAt, electAt time.Duration
}

func (s *server) start() {
	m := s.model
	s.process, s.writer, s.self.ip = s, s.software, s.ip
	s.startedAt, s.writableAt = m.Time, m.Time+rejoinDelay
	if !s.keys.empty() {
		s.loading, s.loadedAt = true, m.Within(time.Second)
	}
	for e := range s.entries() {
		e.silentSince, e.suspected = 0, false
	}
	m.servers = append(m.servers, s)
	m.Changed()
}

// finishLoading has a primary reopen the slots of keys that it does not own.
func (s *server) finishLoading() {
	if !s.loading || s.model.Time < s.loadedAt {
		return
	}
	s.loading = false
	s.model.Changed()
	stray := s.keys.slots().Minus(s.self.slots).Minus(s.importing.slots())
	for e := range s.entries() {
		if open := stray.Common(e.slots); len(open) > 0 && s.isPrimary() {
			s.importing = s.importing.with(e.node, open)
		}
	}
}

// updateState works out cluster_state. A suspected owner fails it, either by the majority's
// verdict or because there is no majority.
func (s *server) updateState() {
	served := 0
	for e := range s.entries() {
		if !e.suspected {
			served += e.slots.Count()
		}
	}
	if serving := served == planner.SlotCount && (!s.isPrimary() || s.model.Time >= s.writableAt); serving != s.serving {
		s.serving = serving
		s.model.Changed()
	}
}

// Ready is the agent's probe.
func (s *server) Ready() bool {
	if s.frozen || s.loading || (!s.isPrimary() && !s.everLinked) {
		return false
	}
	return slices.ContainsFunc(s.table, func(e *entry) bool { return e != nil && len(e.slots) > 0 })
}

func (s *server) Busy() bool {
	return len(s.importing)+len(s.migrating) > 0 || slices.ContainsFunc(s.model.jobs, func(j *job) bool { return j.from == s || j.to == s })
}

func (s *server) receives() bool {
	return (s.isPrimary() && len(s.importing) > 0) || slices.ContainsFunc(s.model.jobs, func(j *job) bool { return j.to == s })
}

func (s *server) Doom() { s.doomed = true }

func (s *server) Strike() { s.struck = true }

func (s *server) Freeze(frozen bool) {
	if s.frozen && !frozen {
		s.writableAt = s.model.Time + rejoinDelay
	}
	s.frozen, s.serving = frozen, false
	s.model.Changed()
}

func (s *server) Hide(hidden bool) {
	s.hidden = hidden
	s.model.Changed()
}

func (s *server) Stop() {
	m := s.model
	if s.process = nil; !s.persistent {
		s.keys = keys{}
	}
	m.servers = slices.DeleteFunc(m.servers, func(other *server) bool { return other == s })
	m.Changed()
}

// alive tells that this very process still runs and is not frozen.
func (s *server) alive() bool { return s.process == s && !s.frozen }

// Ended implements sim.Server. A server that has started runs until it is stopped.
func (*server) Ended() *sim.Exit { return nil }
