package cassandramodel

import (
	"fmt"
	"slices"

	"theseus.dev/theseus/test/sim"
)

// stream copies a partition from one of the sources, whichever rows that one happens to have.
func (s *server) stream(p partition, sources []*node, to *disk) (problem string) {
	sources = sim.Filter(sources, s.reaches)
	if len(sources) == 0 {
		return fmt.Sprintf("no live source for %s", keyspaceNames[p.keyspace])
	}
	source := sim.Pick(s.Env, sources...)
	if major(source.disk.release) != major(to.release) {
		return "no streaming between major versions"
	}
	*to.rows.at(p) |= *source.disk.rows.at(p)
	return ""
}

// fetch streams each range from the replica that gives it up. A replacement takes any of its datacenter.
func (s *server) fetch(tokens []int) (problem string) {
	n, sc, before := s.disk.node, s.schemas[s.disk.schema], s.ring()
	after := before.with(n, tokens)
	for _, p := range partitions {
		old, next := before.holders(sc, p), after.holders(sc, p)
		sources := minus(old, next)
		if s.takes != nil || len(sources) == 0 {
			sources = s.nearest(minus(old, []*node{s.takes}), s.datacenter)
		}
		if slices.Contains(next, n) && len(old) > 0 {
			if problem := s.stream(p, sources, s.disk); problem != "" {
				return problem
			}
		}
	}
	return ""
}

func (s *server) nearest(nodes []*node, datacenter string) []*node {
	if local := sim.Filter(nodes, func(n *node) bool { return n.datacenter == datacenter && s.reaches(n) }); len(local) > 0 {
		return local
	}
	return nodes
}

// spread gives a node's ranges to those that gain them: from the node itself or, if it is dead, from another replica.
func (s *server) spread(leaver *node) (problem string) {
	sc, before := s.schemas[s.disk.schema], s.ring()
	after := before.without(leaver)
	for _, p := range partitions {
		old := before.holders(sc, p)
		for _, heir := range minus(after.holders(sc, p), old) {
			sources := []*node{leaver}
			if leaver != s.disk.node {
				sources = s.nearest(minus(old, sources), heir.datacenter)
			}
			if !s.reaches(heir) {
				return "a stream to " + heir.id + " failed"
			}
			// A range that had no other replica is skipped.
			if problem := s.stream(p, sources, heir.disk); problem != "" && len(sources) > 0 {
				return problem
			}
		}
	}
	return ""
}

// repair needs every replica of the member's ranges, in every datacenter.
func (s *server) repair(keyspaces ...keyspace) (problem string) {
	sc, r := s.schemas[s.disk.schema], s.ring()
	for _, p := range partitions {
		holders := r.holders(sc, p)
		if !slices.Contains(keyspaces, p.keyspace) || !slices.Contains(holders, s.disk.node) {
			continue
		}
		for _, n := range holders {
			if !s.reaches(n) || major(n.disk.release) != major(s.release) {
				return "Endpoint not alive, or of another major version: " + n.id
			}
		}
		all := held(holders, p)
		for _, n := range holders {
			*n.disk.rows.at(p) |= all
		}
	}
	return ""
}

func (s *server) rebuild(source string) (problem string) {
	sc, r := s.schemas[s.disk.schema], s.ring()
	if source == s.datacenter || len(r.owners(source)) == 0 || source == "" {
		return fmt.Sprintf("the ring has no other datacenter named %q", source)
	}
	for _, p := range partitions {
		holders := r.holders(sc, p)
		sources := sim.Filter(holders, func(n *node) bool { return n.datacenter == source })
		if slices.Contains(holders, s.disk.node) && len(sources) > 0 && sc[p.keyspace][0].datacenter != "" {
			if problem := s.stream(p, sources, s.disk); problem != "" {
				return problem
			}
		}
	}
	return ""
}

// cleanUp goes by the server's own view. Like 4.1.0, it does not spare ranges that are on their way to it.
func (s *server) cleanUp() {
	sc, r := s.schemas[s.disk.schema], s.ring()
	for _, p := range partitions {
		if !slices.Contains(r.holders(sc, p), s.disk.node) {
			*s.disk.rows.at(p) = 0
		}
	}
	s.judgeData()
}
