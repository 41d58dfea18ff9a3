package cassandraagent

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

const (
	loginPoll     = time.Second
	slowLoginPoll = 5 * time.Second
)

// logins is what is known of the superusers.
type logins struct {
	secured atomic.Bool

	mu sync.Mutex
	// client is the last password that ClientUser was found with or given.
	client string
}

// keepLogins secures the member, and from then on keeps its credentials like the pod's.
func (m *member) keepLogins(ctx context.Context) {
	for wait := startPoll; !m.logins.secured.Load(); {
		if !agent.Pause(ctx, wait) {
			return
		}
		if p, err := m.pulse(ctx); err != nil || !p.serving {
			continue
		}
		if err := m.secure(ctx); err != nil {
			m.report(err)
			wait = min(wait+wait/4, slowLoginPoll)
		} else {
			m.logins.secured.Store(true)
		}
	}
	defer background(ctx, m.keeper.Run, m.clearOldSnapshot)()
	for wait := loginPoll; agent.Pause(ctx, wait); {
		wait = loginPoll
		if err := m.followClientPassword(ctx); err != nil && ctx.Err() == nil {
			m.report(err)
			wait = slowLoginPoll
		}
	}
}

// secure may be cut short anywhere: the default superuser is disabled last, and by its successor.
func (m *member) secure(ctx context.Context) error {
	if m.roleSuffix != "" {
		return m.secureAsGuest(ctx)
	}
	finish := func(s session) error { return m.disableDefault(ctx, s) }
	err := m.withSession(m.control(), finish)
	if rejected(err) && m.volume.read().Founder {
		founding := m.withSession(defaultLogin, func(s session) error { return s.setSuperuser(ctx, m.control()) })
		if founding == nil {
			err = m.withSession(m.control(), finish)
		} else if !rejected(founding) {
			err = founding
		}
	}
	if err != nil {
		return fmt.Errorf("logging in as %s: %w", wire.ControlUser, err)
	}
	// The founder's caches let the default superuser in for some seconds more.
	for m.volume.read().Founder && m.tryLogin(defaultLogin) == nil {
		if !agent.Pause(ctx, startPoll) {
			return ctx.Err()
		}
	}
	return nil
}

func (m *member) disableDefault(ctx context.Context, s session) error {
	r, err := s.role(ctx, wire.DefaultUser)
	if err != nil || !r.canLogin && !r.superuser {
		return err
	}
	password, err := m.admitted()
	if err == nil {
		err = s.setSuperuser(ctx, m.client(password))
	}
	if err != nil {
		return err
	}
	// The role is kept, since a server that finds none may make it again.
	return s.run(ctx, "ALTER ROLE "+literal(wire.DefaultUser)+" WITH LOGIN = false AND SUPERUSER = false AND PASSWORD = "+literal(rand.Text()))
}

func (s session) setSuperuser(ctx context.Context, l login) error {
	r, err := s.role(ctx, l.user)
	if err != nil {
		return err
	}
	verb := "CREATE"
	if r.exists {
		verb = "ALTER"
	}
	return s.run(ctx, verb+" ROLE "+literal(l.user)+" WITH LOGIN = true AND SUPERUSER = true AND PASSWORD = "+literal(l.password))
}

// admitted is the password of ClientUser. While the cluster is closed, that is one which no client has.
func (m *member) admitted() (string, error) {
	set, err := m.Credentials()
	if err != nil || set.Closed {
		return agent.ClosedPassword(m.ControlPassword), err
	}
	return m.ClientPassword()
}

// followClientPassword is done by every member. One whose file is late may put an old password
// back, so each writes the new one when its own file changes, whatever the others have done.
func (m *member) followClientPassword(ctx context.Context) error {
	m.logins.mu.Lock()
	defer m.logins.mu.Unlock()
	password, err := m.admitted()
	if err != nil || password == m.logins.client {
		return err
	}
	client, stale := m.client(password), true
	if m.logins.client == "" {
		err = m.tryLogin(client)
		stale = rejected(err)
	}
	if stale {
		err = m.withSession(m.control(), func(s session) error { return s.setSuperuser(ctx, client) })
	}
	if err != nil {
		return fmt.Errorf("the password of %s: %w", wire.ClientUser, err)
	}
	m.logins.client = password
	return nil
}

func (m *member) applyCredentials(ctx context.Context, set credentials.Set) (refused string, err error) {
	if err := errors.Join(m.reloadCertificate(ctx, set.TLS), m.followClientPassword(ctx)); err != nil {
		return "", errors.New(m.describe(err))
	}
	return "", nil
}
