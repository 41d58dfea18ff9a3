package redismodel

import (
	"slices"
	"time"

	"theseus.dev/theseus/internal/engine/redis/planner"
)

// linkTimeout is how long a link looks alive after its other end has fallen silent.
const linkTimeout = time.Minute

// follow makes the server a replica. It keeps its keys until the first sync replaces them.
func (s *server) follow(primary *node) {
	s.model.Logf("%s follows %s", s.id, primary.id)
	s.everLinked = s.everLinked && !s.isPrimary() && s.shard == primary.shard
	s.self.follows, s.self.slots, s.shard = primary, nil, primary.shard
	s.importing, s.migrating = nil, nil
	s.source, s.syncAt, s.electAt = nil, never, never
	s.model.Changed()
}

// replicate is one tick of a replica's link.
func (s *server) replicate() {
	m := s.model
	switch source := s.source; {
	case s.isPrimary() || s.loading:
	case source == nil:
		s.connect()
	case source.alive() && source.history == s.history && source.ip == s.entryOf(s.self.follows).ip:
		s.lastLinked, s.struck = m.Time, false
		s.copy(source)
	case !source.frozen || m.Time > s.lastLinked+linkTimeout || source.ip != s.entryOf(s.self.follows).ip:
		s.source = nil
		m.Changed()
	}
}

func (s *server) connect() {
	m, source := s.model, s.dial()
	switch {
	case source == nil:
		s.syncAt = never
	case source.history == s.history && s.keys.minus(source.keys).empty():
		s.link(source)
	case s.syncAt == never:
		s.syncAt = m.Within(m.syncTime) + 1
	case m.Time < s.syncAt:
	case reads(s.software, source.software):
		m.Logf("%s has synced from %s", s.id, source.id)
		s.link(source)
	default:
		// It has thrown its own data away by the time it finds that it cannot read the new.
		s.keys, s.offset, s.history, s.syncAt = keys{}, 0, s, never
	}
}

// dial goes by address: a replica copies whichever server it finds there.
// Each shard has a replication user of its own, so another shard's server refuses, as does a new one.
func (s *server) dial() *server {
	primary := s.entryOf(s.self.follows)
	i := slices.IndexFunc(s.model.servers, func(other *server) bool { return other.ip == primary.ip })
	if i < 0 {
		return nil
	}
	found := s.model.servers[i]
	stranger := found.group != s.group || found.refusesReplicas
	if stranger || found == s || found.frozen || found.loading || (!found.isPrimary() && found.source == nil) {
		return nil
	}
	return found
}

func (s *server) link(source *server) {
	s.source, s.history, s.everLinked, s.lastLinked, s.syncAt = source, source.history, true, s.model.Time, never
	s.hadReplica, source.hadReplica, source.offset = true, true, source.offset+1
	s.copy(source)
	s.model.Changed()
}

// copy takes the open slots too on Valkey, which replicates them.
func (s *server) copy(source *server) {
	s.keys, s.offset = source.keys, source.offset
	if s.software.Product == planner.Valkey {
		s.importing, s.migrating = source.importing, source.migrating
	}
}

// store changes a primary's keys. Its replicas have them at once, as after WAIT.
func (s *server) store(k keys) {
	s.keys = k
	s.offset++
	s.publish()
}

func (s *server) publish() {
	for _, replica := range s.model.servers {
		if replica.source == s && !replica.frozen {
			replica.copy(s)
		}
	}
}

// copies tells that the server is receiving the writes of that one.
func (s *server) copies(primary *server) bool {
	return s.source != nil && s.self.follows == primary.node && primary.isPrimary() && s.history == primary.history
}
