package cassandraagent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"

	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

// visit uses the first seed of an adopted cluster that lets the guest in.
func (m *member) visit(ctx context.Context, seeds []string, use func(session) error) error {
	set, err := m.Credentials()
	if err != nil {
		return err
	}
	var failure error
	for _, seed := range reachable(ctx, seeds) {
		entered := false
		err := withSessionAt(hostPort(seed, wire.Port), credentials.PeerConfig(set.TLS), login{set.Guest.User, set.Guest.Password}, func(s session) error {
			entered = true
			return use(s)
		})
		if entered || ctx.Err() != nil {
			return err
		}
		failure = cmp.Or(failure, fmt.Errorf("%s: %w", seed, err))
	}
	return cmp.Or(failure, errors.New("no seed is named"))
}

// reachable knocks at all at once, since each seed that is gone would cost a whole time-out.
func reachable(ctx context.Context, seeds []string) []string {
	open := make([]string, len(seeds))
	var knocking sync.WaitGroup
	for i, seed := range seeds {
		knocking.Go(func() {
			if conn, err := (&net.Dialer{Timeout: resolveTimeout}).DialContext(ctx, "tcp", hostPort(seed, wire.Port)); err == nil {
				open[i], _ = seed, conn.Close()
			}
		})
	}
	knocking.Wait()
	if open = slices.DeleteFunc(open, func(seed string) bool { return seed == "" }); len(open) > 0 {
		return open
	}
	return seeds[:min(len(seeds), 1)] // for its error
}

// secureAsGuest makes a superuser of its own, and touches no other role.
func (m *member) secureAsGuest(ctx context.Context) error {
	err := m.tryLogin(m.control())
	if !rejected(err) {
		return err
	}
	set, err := m.Credentials()
	if err != nil {
		return err
	}
	// A cluster that asks for no password still has the default superuser, and members do ask.
	guest := login{set.Guest.User, cmp.Or(set.Guest.Password, wire.DefaultUser)}
	if err := m.withSession(guest, func(s session) error { return s.setSuperuser(ctx, m.control()) }); err != nil {
		return fmt.Errorf("making the role %s as %s: %w", m.control().user, guest.user, err)
	}
	return m.tryLogin(m.control())
}
