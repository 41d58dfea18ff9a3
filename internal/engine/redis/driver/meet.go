package driver

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/engine/redis/wire"
)

const (
	// newsTime is how long news that is already on the bus is given to arrive.
	newsTime = 15 * time.Millisecond
	// A server acts on a MEET at its next tick, and mends the link that this breaks at the one after.
	firstMeetInterval   = 200 * time.Millisecond
	longestMeetInterval = 2 * time.Second
)

// need is a gap in what one member knows of a peer.
type need struct {
	member, peer string
	gap          gap
}

// meetings spaces out the MEETs for each need.
type meetings map[need]schedule

type schedule struct {
	next     time.Time
	interval time.Duration
}

// due tells whether to send a MEET now, and if so counts it as sent.
func (m meetings) due(n need, now time.Time) bool {
	s, known := m[n]
	if !known {
		s = schedule{now, firstMeetInterval}
		if n.gap == outdated {
			s.next = now.Add(newsTime)
		}
	}
	due := !now.Before(s.next)
	if due {
		s = schedule{now.Add(s.interval), min(2*s.interval, longestMeetInterval)}
	}
	m[n] = s
	return due
}

// keep forgets the needs that have been met.
func (m meetings) keep(v *view) {
	maps.DeleteFunc(m, func(n need, _ schedule) bool {
		s, peer := v.byMember[n.member], v.byMember[n.peer]
		return s == nil || peer == nil || v.gap(s, peer) == noGap
	})
}

func (d *Driver) meet(ctx context.Context, steps []planner.Meet) error {
	calls := d.dueCalls(steps, time.Now())
	parties := map[*server]bool{}
	for caller, called := range calls {
		parties[caller] = true
		for _, s := range called {
			parties[s] = true
		}
	}
	if err := inParallel(slices.Collect(maps.Keys(parties)), func(s *server) error { return d.giveEpoch(ctx, s) }); err != nil {
		return err
	}
	return inParallel(slices.Collect(maps.Keys(calls)), func(s *server) error { return s.call(ctx, calls[s]) })
}

// dueCalls says who sends a MEET to whom. A node learns another's address from a MEET that it
// sends, and its role and slots from one that it receives.
func (d *Driver) dueCalls(steps []planner.Meet, now time.Time) map[*server][]*server {
	calls := map[*server][]*server{}
	for _, step := range steps {
		for _, name := range step.Peers {
			caller, called := d.seen.byMember[step.Member.Name], d.seen.byMember[name]
			if caller == nil || called == nil {
				continue
			}
			gap := d.seen.gap(caller, called)
			if gap == noGap || gap == settling || !d.meetings.due(need{step.Member.Name, name, gap}, now) {
				continue
			}
			if gap == outdated {
				caller, called = called, caller
			}
			calls[caller] = append(calls[caller], called)
		}
	}
	return calls
}

func (s *server) call(ctx context.Context, peers []*server) error {
	commands := make([]wire.Command, len(peers))
	for i, peer := range peers {
		commands[i] = wire.Command{"CLUSTER", "MEET", peer.IP, strconv.Itoa(peer.at().port), strconv.Itoa(peer.self.busPort)}
	}
	if err := wire.FirstError(s.Pipeline(ctx, wire.Patience, commands...)); err != nil {
		return fmt.Errorf("meet %s: %w", s.Member, err)
	}
	return nil
}

// giveEpoch gives a fresh node an epoch that no other has, which spares the cluster the collisions.
// A node with slots gets none: it would outbid their true owner.
func (d *Driver) giveEpoch(ctx context.Context, s *server) error {
	if len(s.nodes) > 1 || s.self.epoch != 0 || len(s.self.slots) > 0 {
		return nil
	}
	err := s.Do(ctx, "CLUSTER", "SET-CONFIG-EPOCH", strconv.FormatInt(d.seen.epoch.Add(1), 10)).Err()
	if err != nil && !wire.IsReply(err) { // It refuses if it is no longer fresh, which is as good.
		return fmt.Errorf("giving %s an epoch: %w", s.Member, err)
	}
	return nil
}
