package cassandramodel

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/test/sim"
)

func (s *server) isOwnSeed() bool {
	if s.disk.wasNormal {
		return !s.disk.leaving
	}
	return s.disk.founder
}

// start has the agent wait for a seed to have an address, and then begin the process.
func (s *server) start() {
	s.mode = wire.Starting
	if !s.isOwnSeed() && !slices.ContainsFunc(s.servers, func(seed *server) bool { return seed != s && slices.Contains(s.disk.seeds, seed.Hostname) }) {
		s.then(s.start)
		return
	}
	s.started, s.heard = s.Now().UnixMilli(), map[*node]time.Duration{}
	s.Changed()
	s.then(s.open)
}

// open reads the config and the disk, and asks a peer for the ring.
func (s *server) open() {
	d := s.disk
	count, _ := strconv.Atoi(cmp.Or(s.Site.Settings["num_tokens"], "16"))
	if _, bad := s.Site.Settings[badSetting]; bad {
		s.quit("Invalid yaml. Please remove properties [%s]", badSetting)
		return
	}
	if d.bootstrapped && major(d.release) < major(s.release) && !s.consented && !s.Recreated {
		s.Failf("no way back: %s starts %s without consent", s.Site.Member, s.release)
	}
	d.release, d.ran = s.release, d.nextCompatibility(s.release)
	d.oldFormats = d.oldFormats || isOld(d.ran)
	s.judgeFormats()
	peers := sim.Filter(s.servers, func(peer *server) bool { return peer != s && peer.gossips() && s.knows(peer) })
	if len(peers) > 0 {
		s.learn(sim.Pick(s.Env, peers...))
	}
	s.enterRing(count, len(peers) > 0)
}

func (s *server) enterRing(count int, hasPeers bool) {
	d := s.disk
	switch holder := s.holderOf(s.Site.IP); {
	case d.decommissioned:
		s.quit("This node was decommissioned and will not rejoin the ring")
	case d.bootstrapped && !d.wasNormal && count != d.tokenCount:
		s.quit("Cannot change the number of tokens from %d to %d", d.tokenCount, count)
	case !hasPeers && !s.isOwnSeed():
		s.quit("Unable to gossip with any peers")
	case d.replace != "" && !d.wasNormal && !d.bootstrapped:
		s.beginReplacing(count)
	case hasPeers && holder != nil && holder != d.node:
		s.quit("A node with address %s already exists, cancelling join", s.Site.IP)
		s.Exit.Code = agent.ExitNeedsNewPod
	case d.bootstrapped:
		s.resume()
	default:
		s.beginBootstrap(count)
	}
}

// holderOf returns the owner of tokens that the server knows by an address.
func (s *server) holderOf(address string) (holder *node) {
	for i, f := range s.disk.view {
		if f.owns() && f.address == address && f.version > s.disk.view.of(holder).version {
			holder = s.nodes[i]
		}
	}
	return holder
}

func (s *server) resume() {
	n := s.disk.node
	if n.disk != s.disk || !s.truth.of(n).owns() || slices.ContainsFunc(s.servers, func(other *server) bool { return other.moving && other.takes == n }) {
		s.Failf("tokens taken back: %s starts, though others have taken its place", s.Site.Member)
		return
	}
	s.becomeNormal(s.truth.of(n).tokens)
}

func (s *server) becomeNormal(tokens []int) {
	d := s.disk
	d.bootstrapped, d.node.disk, s.moving = true, d, false
	s.announce(d.node, fact{mode: wire.Normal, address: s.Site.IP, tokens: tokens, tokenCount: d.tokenCount})
	s.enter(wire.Normal)
	s.then(func() {
		s.see()
		s.serving = true
		s.Changed()
	})
}

func (s *server) takeHostID() {
	if s.disk.node == nil {
		s.disk.node = &node{index: len(s.nodes), id: fmt.Sprintf("h%02d", len(s.nodes)), datacenter: s.datacenter, rack: s.rack, disk: s.disk}
		s.nodes = append(s.nodes, s.disk.node)
	}
}

func (s *server) beginBootstrap(count int) {
	s.takeHostID()
	if s.disk.view.of(s.disk.node).owns() {
		s.quit("Host ID collision: the ring has %s", s.disk.node.id)
		return
	}
	s.disk.tokenCount, s.disk.node.disk = count, s.disk
	tokens := make([]int, tokensEach)
	for i := range tokens {
		tokens[i] = s.IntN(ringSize)
	}
	if s.isOwnSeed() {
		s.then(func() { s.found(tokens) })
		return
	}
	s.enter(wire.Joining)
	s.then(func() { s.join(tokens) })
}

// found takes tokens without streaming.
func (s *server) found(tokens []int) {
	if len(s.ringOf(s.truth)) > 0 {
		s.Failf("second ring: %s is its own seed while empty", s.Site.Member)
	}
	for point := range points {
		role := partition{auth, point}
		*s.disk.rows.at(role), *s.acked.at(role) = 1, 1
	}
	s.becomeNormal(tokens)
}

func (s *server) beginReplacing(count int) {
	dead := s.holderOf(s.disk.replace)
	if dead == nil {
		s.quit("Cannot replace_address %s because it doesn't exist in gossip", s.disk.replace)
		return
	}
	if s.disk.replace == s.Site.IP {
		s.disk.node = dead
	}
	s.takeHostID()
	if s.disk.node.datacenter != dead.datacenter || s.rack != dead.rack {
		s.Failf("wrong rack: %s replaces a node of %s.%s", s.Site.Member, dead.datacenter, dead.rack)
	}
	s.disk.tokenCount, s.takes = s.disk.view.of(dead).tokenCount, dead
	if count != s.disk.tokenCount {
		s.Failf("wrong number of tokens: %s has %d, and replaces a node with %d", s.Site.Member, count, s.disk.tokenCount)
	}
	s.enter(wire.Joining)
	s.then(func() {
		if s.answering(dead) != nil || !s.disk.view.of(dead).owns() {
			s.quit("Cannot replace a live node, or one that has gone")
		} else {
			s.join(s.disk.view.of(dead).tokens)
		}
	})
}

// join streams the ranges of the tokens, and then takes them.
func (s *server) join(tokens []int) {
	n := s.disk.node
	for i, f := range s.disk.view {
		if (f.mode == wire.Joining && i != n.index) || f.mode == wire.Leaving {
			s.quit("Other bootstrapping/leaving/moving nodes detected")
			return
		}
	}
	s.beginMovement()
	if n != s.takes {
		n.disk = s.disk
		s.announce(n, fact{mode: wire.Joining, address: s.Site.IP, tokens: tokens})
	}
	s.afterRingDelay(n, func() {
		if problem := s.fetch(tokens); problem != "" {
			s.quit("the bootstrap failed: %s", problem)
			return
		}
		if s.takes != nil && s.takes != n {
			s.announceQuietly(s.takes)
		}
		s.becomeNormal(tokens)
		s.judgeData()
	})
}

// announceQuietly drops a node from the ring, as part of the announcement that follows.
func (s *server) announceQuietly(gone *node) {
	s.news++
	s.truth.set(gone, fact{version: s.news})
	s.disk.view.set(gone, fact{version: s.news})
}
