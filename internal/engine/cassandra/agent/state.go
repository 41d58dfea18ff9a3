package cassandraagent

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine/cassandra/agent/jolokia"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

func (m *member) state(ctx context.Context) (wire.State, error) {
	// A task that shows as ended has had its effect on all that is read after it.
	results := m.results()
	s, err := m.look(ctx)
	if err != nil {
		return wire.State{}, err
	}
	k := m.volume.read()
	state := wire.State{
		Hostname: m.Hostname, Release: m.Image.Release, Mode: s.mode, Begun: k.Begun, HostID: k.HostID,
		Serving: s.serving, Secured: m.logins.secured.Load(),
		Ring: s.ring, Schema: s.schema, LayoutTag: s.tag, Seeds: k.Seeds,
		NextCompatibility: k.nextCompatibility(m.Image.Release),
		Results:           results, Load: s.load, Unfilled: k.Unfilled,
	}
	if len(s.ring) > 0 {
		state.Owes, state.Streamed = k.owes(s.tokens, s.authFactor), m.streamed(ctx)
	}
	if server := m.server.Load(); server != nil {
		state.Started, state.Compatibility = server.started.UnixMilli(), server.compatibility
	}
	if problem := m.problem.Load(); problem != nil && !state.Secured {
		state.Problem = *problem
	}
	state.Free, _, err = m.volume.space()
	return state, err
}

// streamed may fail unnoticed: the answer lists every file so far, and a slow one must not make the member look silent.
func (m *member) streamed(ctx context.Context) (bytes int64) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	var streams []struct{ CurrentRxBytes, CurrentTxBytes int64 }
	_ = m.ask(ctx, jolokia.Read(&streams, streamManager, "CurrentStreams"))
	for _, stream := range streams {
		bytes += stream.CurrentRxBytes + stream.CurrentTxBytes
	}
	return bytes
}

func (m *member) ready(ctx context.Context) error {
	p, err := m.pulse(ctx)
	switch {
	case err != nil:
		return err
	case p.mode != wire.Normal && p.mode != wire.Leaving && p.mode != decommissionFailed:
		return fmt.Errorf("the member is %s", strings.ToLower(string(p.mode)))
	case !p.serving:
		return errors.New("the server takes no clients")
	case !m.logins.secured.Load():
		return errors.New("the superusers have yet to be checked")
	}
	_, err = m.keeper.Receipt(ctx)
	return err
}

// report shows a problem in State, and logs it unless it is the last one again.
func (m *member) report(err error) {
	problem := m.describe(err)
	if last := m.problem.Swap(&problem); last == nil || *last != problem {
		m.say("%s", problem)
	}
}

// describe hides secrets, since a server may quote a statement that it rejects.
func (m *member) describe(err error) string {
	message := err.Error()
	for _, secret := range m.secrets() {
		message = strings.ReplaceAll(message, secret, "***")
	}
	return oneLine(message)
}

func (m *member) secrets() []string {
	secrets := []string{m.jmx.Password, escape(m.ControlPassword), m.ControlPassword, agent.ClosedPassword(m.ControlPassword)}
	if client, err := m.ClientPassword(); err == nil {
		secrets = append(secrets, escape(client), client)
	}
	if set, _ := m.Credentials(); set.Guest.Password != "" {
		secrets = append(secrets, set.Guest.Password)
	}
	return secrets
}
