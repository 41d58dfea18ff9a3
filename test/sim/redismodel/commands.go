package redismodel

import (
	"errors"
	"fmt"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/plan"
)

var (
	errUnknownNode = errors.New("unknown node")
	errOnlyPrimary = errors.New("please use SETSLOT only with masters")
)

// meet is CLUSTER MEET.
func (s *server) meet(peer *server) {
	if !peer.alive() || s.bans(peer.node) {
		return
	}
	s.enter(peer.node, peer.ip)
	if !peer.bans(s.node) {
		peer.enter(s.node, s.ip)
	}
	s.hear(peer)
	peer.hear(s)
	s.model.Changed()
}

// isFresh tells that the server would accept CLUSTER SET-CONFIG-EPOCH.
func (s *server) isFresh() bool {
	for e := range s.entries() {
		if e != s.self {
			return false
		}
	}
	return s.self.epoch == 0 && len(s.self.slots) == 0
}

// addSlots is CLUSTER ADDSLOTSRANGE.
func (s *server) addSlots(slots planner.Slots) error {
	for e := range s.entries() {
		if busy := e.slots.Common(slots); len(busy) > 0 {
			return fmt.Errorf("slots %s are already busy", busy)
		}
	}
	if !s.isPrimary() {
		return errOnlyPrimary
	}
	s.assign(slots, s.self)
	return nil
}

// replicateOf is CLUSTER REPLICATE.
func (s *server) replicateOf(primary *node) error {
	switch e := s.entryOf(primary); {
	case e == nil || e == s.self:
		return errUnknownNode
	case e.follows != nil:
		return errors.New("only a primary can be replicated")
	case s.isPrimary() && (len(s.self.slots) > 0 || !s.keys.empty()):
		return errors.New("the node must be empty and without assigned slots")
	}
	s.follow(primary)
	s.broadcast()
	return nil
}

// forgetNode is CLUSTER FORGET.
func (s *server) forgetNode(n *node) error {
	if n == s.node || n == s.self.follows {
		return errors.New("it cannot forget itself or its primary")
	}
	if s.entryOf(n) != nil {
		s.forget(n, s.model.Time+banTime)
	}
	return nil
}

// configure is CONFIG SET, which changes all the keys or none.
func (s *server) configure(keys []string, wanted plan.Settings) error {
	for _, key := range keys {
		if key == fixedSetting || wanted[key] == refusedValue {
			return &plan.RefusedError{Reason: plan.ReasonBadConfig, Message: s.member + " refused " + key}
		}
	}
	for _, key := range keys {
		if s.settings[key] = wanted[key]; wanted[key] == "" {
			delete(s.settings, key)
		}
	}
	return nil
}

// setSlots is CLUSTER SETSLOT.
func (s *server) setSlots(peer *node, change func() error) error {
	switch {
	case !s.isPrimary():
		return errOnlyPrimary
	case s.entryOf(peer) == nil:
		return errUnknownNode
	case s.entryOf(peer).follows != nil:
		return errors.New("the other node is not a primary")
	}
	defer s.publish()
	return change()
}

func (s *server) setImporting(slots planner.Slots, from *node) error {
	return s.setSlots(from, func() error {
		if len(s.self.slots.Common(slots)) > 0 {
			return errors.New("it already owns the slot")
		}
		s.importing = s.importing.with(from, slots)
		return nil
	})
}

func (s *server) setMigrating(slots planner.Slots, to *node) error {
	return s.setSlots(to, func() error {
		if len(slots.Minus(s.self.slots)) > 0 {
			return errors.New("it does not own the slot")
		}
		s.migrating = s.migrating.with(to, slots)
		return nil
	})
}

func (s *server) setStable(slots planner.Slots) error {
	return s.setSlots(s.node, func() error {
		s.importing, s.migrating = s.importing.closed(slots), s.migrating.closed(slots)
		return nil
	})
}

func (s *server) setOwner(slots planner.Slots, owner *node) error {
	return s.setSlots(owner, func() error {
		if owner != s.node && !s.keys.in(slots.Common(s.self.slots)).empty() {
			return errors.New("it still holds keys of the slot")
		}
		s.migrating = s.migrating.closed(slots.Minus(s.keys.slots()))
		s.assign(slots, s.entryOf(owner))
		if owner == s.node && len(s.importing.slots().Common(slots)) > 0 {
			s.importing = s.importing.closed(slots)
			s.bumpEpoch()
			s.broadcast()
		}
		return nil
	})
}

// migrate is MIGRATE. The target takes keys of slots that it owns or imports.
func (s *server) migrate(moved keys, to *server) error {
	switch {
	case !to.alive() || to.loading:
		return errors.New("the target does not answer")
	case !s.isPrimary() || !to.isPrimary() || moved.in(to.self.slots.Plus(to.importing.slots())) != moved:
		return errors.New("MOVED")
	case !s.serving || !to.serving:
		return errors.New("CLUSTERDOWN")
	case !reads(to.software, s.software):
		return errors.New("the payload's version is wrong")
	}
	to.store(to.keys.plus(moved))
	s.store(s.keys.minus(moved))
	return nil
}
