package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/engine/redis/wire"
)

// answerTime is how long an observation waits for one server.
const answerTime = time.Second

// server is a member's server as it was observed.
type server struct {
	Target
	*session
	*state
}

// inquiry is the attempt to read one server. After a failure it may still hold a session.
type inquiry struct {
	server
	err error
}

// Observe asks every target's server, and drops the connections to all others.
func (d *Driver) Observe(ctx context.Context, targets []Target) *planner.Servers {
	inquiries := d.askAll(ctx, targets)
	findStrays(ctx, inquiries)
	foreign, problem := d.findForeign(ctx, inquiries)
	inquiries = append(inquiries, foreign...)
	answered, silent := d.sortOut(inquiries)
	d.seen = newView(answered)
	d.meetings.keep(d.seen)

	servers := d.seen.describe(d.options.MemberAt)
	servers.Silent = silent
	d.seen.findKeyless(ctx, servers)
	servers.Unclaimed = d.seen.findUnclaimed(ctx, servers.Absent)
	servers.FixedSettings = d.catalogs.fixedSettings(ctx, slices.DeleteFunc(slices.Clone(answered), func(s *server) bool { return s.foreign }))
	d.describeAdoption(ctx, servers, problem)
	if d.calm = nil; d.seen.isCalm(servers) {
		d.calm = servers
	}
	return servers
}

func (d *Driver) askAll(ctx context.Context, targets []Target) []*inquiry {
	inquiries := make([]*inquiry, len(targets))
	for i, target := range targets {
		inquiries[i] = &inquiry{server: server{Target: target, session: d.sessions[target]}}
		delete(d.sessions, target)
	}
	_ = inParallel(inquiries, func(q *inquiry) error {
		q.err = d.inquire(ctx, &q.server)
		return nil
	})
	return inquiries
}

func (d *Driver) inquire(ctx context.Context, s *server) error {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	if s.session != nil {
		// An old connection may have ended with an earlier process, which says nothing of this one.
		if err := s.read(ctx); s.session != nil || ctx.Err() != nil {
			return err
		}
	}
	var err error
	if s.session, err = d.connect(ctx, s.Target); err != nil {
		return err
	}
	return s.read(ctx)
}

// read drops the session if the way to the server has failed.
func (s *server) read(ctx context.Context) (err error) {
	s.state, err = s.readState(ctx)
	if err != nil && !wire.IsReply(err) {
		s.close()
		s.session = nil
	}
	if err == nil && !s.foreign && s.self.hostname != cmp.Or(s.Announced, s.Hostname) {
		return fmt.Errorf("the server at %s is %q, not this member", s.address(), s.self.hostname)
	}
	return err
}

func (d *Driver) sortOut(inquiries []*inquiry) (answered []*server, silent map[string]string) {
	silent = map[string]string{}
	claims := map[string]int{}
	d.Close() // what is left was not asked
	for _, q := range inquiries {
		if q.session != nil {
			d.sessions[q.Target] = q.session
		}
		if q.err == nil {
			claims[q.self.id]++
		}
	}
	for _, q := range inquiries {
		if q.err == nil && claims[q.self.id] > 1 {
			q.err = errors.New("another member has the same node ID, as from a copy of its volume")
		}
		if q.err != nil {
			silent[q.Member] = q.err.Error()
		} else {
			answered = append(answered, &q.server)
		}
	}
	return answered, silent
}
