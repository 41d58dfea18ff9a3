package cassandraagent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine/cassandra/agent/jolokia"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

const (
	drainTimeout = 2 * time.Minute
	// stopTimeout is for a server that is joining, whose shutdown hook waits for the end of its bootstrap.
	stopTimeout = 20 * time.Second
	startPoll   = 200 * time.Millisecond
	watchPoll   = time.Second
)

// run starts the server and returns when it has ended.
func (m *member) run(ctx context.Context) error {
	seeds := m.awaitSeeds(ctx)
	if seeds == nil {
		return nil
	}
	k := m.volume.read()
	c := config{Agent: m.Agent, seeds: seeds, allocateFor: k.AllocateFor, ownTokens: k.OwnTokens, compatibility: k.nextCompatibility(m.Image.Release)}
	if !k.wasNormal() {
		c.replace, c.founding = k.Replace, k.Founder
	}
	s := &server{started: time.Now(), compatibility: c.compatibility}
	set, err := m.Credentials()
	m.roleSuffix = set.RoleSuffix
	if c.tls = set.TLS != nil; c.tls && err == nil {
		s.tls, s.certificate = true, set.TLS.Certificate
		err = m.writeCertificate(s.certificate)
	}
	if err != nil {
		return err
	}
	process, err := c.prepare(m.jmx)
	if err != nil {
		return err
	}
	retract, err := m.volume.markStart(m.Image.Release)
	if err != nil {
		return err
	}
	m.server.Store(s)
	err = m.supervise(ctx, process, func(ctx context.Context) error {
		defer background(ctx, func(ctx context.Context) { m.followSeeds(ctx, c) }, m.keepLogins)()
		return m.watch(ctx)
	})
	if !s.up.Load() {
		err = cmp.Or(err, retract())
	}
	return err
}

// supervise runs a server for as long as attend does, whose context ends with the server or with ctx.
func (m *member) supervise(ctx context.Context, process agent.Server, attend func(context.Context) error) error {
	process.Log, process.Secrets, process.KillAfter = io.MultiWriter(&m.errors, m.Log), m.secrets(), stopTimeout

	// The process outlives ctx, to be drained.
	alive, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	attending, leave := context.WithCancel(ctx)
	defer leave()
	exited := make(chan error, 1)
	go func() {
		exited <- process.Run(alive)
		leave()
	}()
	err := attend(attending)
	select {
	case exit := <-exited:
		return m.errors.explain(exit)
	default:
	}
	if m.server.Load().up.Load() {
		m.drain(alive)
	}
	stop()
	<-exited
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// drain is also done by the server's shutdown hook, but that flushes less and leaves a commit log to replay.
func (m *member) drain(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, drainTimeout)
	defer cancel()
	m.tasks.stop()
	// One that is joining holds the lock that a drain needs, and one that has left has nothing to keep.
	if p, err := m.pulse(ctx); err == nil && (p.joining() || p.mode == wire.Decommissioned) {
		return
	}
	if err := m.jmx.Do(ctx, jolokia.Run(storageService, "drain")); err != nil {
		m.say("draining: %v", err)
	}
}

// watch sees the member become Normal even if no operator asks, and returns if the server is of no more use.
func (m *member) watch(ctx context.Context) error {
	for wait := startPoll; agent.Pause(ctx, wait); {
		p, err := m.pulse(ctx)
		switch {
		case err != nil:
		case p.bootstrapFailed():
			return fmt.Errorf("the bootstrap failed: %s", m.errors.reason())
		case p.mode != wire.Starting:
			wait = watchPoll
			if _, err := m.look(ctx); errors.Is(err, errOtherHost) {
				return err
			} else if err == nil && p.serving {
				m.errors.forget()
				<-ctx.Done()
			}
		}
	}
	return nil
}
