package cassandraagent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"theseus.dev/theseus/internal/agent"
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

func (m *member) serveSurvey(w http.ResponseWriter, r *http.Request) {
	agent.JSON(func(ctx context.Context) (survey wire.Survey, err error) {
		if err = m.visit(ctx, r.URL.Query()["seed"], func(s session) error { return s.survey(ctx, &survey) }); err != nil {
			err = errors.New(m.describe(err))
		}
		return survey, err
	}).ServeHTTP(w, r)
}

func (s session) survey(ctx context.Context, into *wire.Survey) error {
	if err := s.Query("SELECT cluster_name, partitioner FROM system.local").ScanContext(ctx, &into.ClusterName, &into.Partitioner); err != nil {
		return err
	}
	for _, table := range []string{"local", "peers"} {
		rows := s.Query("SELECT release_version, data_center FROM system." + table).IterContext(ctx)
		for release, datacenter := "", ""; rows.Scan(&release, &datacenter); {
			if release != "" && datacenter != "" { // A node that has left may leave an empty row.
				into.Releases, into.Datacenters = append(into.Releases, release), append(into.Datacenters, datacenter)
			}
		}
		if err := rows.Close(); err != nil {
			return err
		}
	}
	into.Releases, into.Datacenters = slices.Compact(slices.Sorted(slices.Values(into.Releases))), slices.Compact(slices.Sorted(slices.Values(into.Datacenters)))
	if slices.ContainsFunc(into.Releases, hasCompatibility) {
		err := s.Query("SELECT value FROM system_views.settings WHERE name = 'storage_compatibility_mode'").ScanContext(ctx, (*string)(&into.Compatibility))
		if err != nil && !errors.Is(err, gocql.ErrNotFound) {
			return err
		}
	}
	return s.surveyKeyspaces(ctx, into)
}

func (s session) surveyKeyspaces(ctx context.Context, into *wire.Survey) error {
	rows := s.Query("SELECT keyspace_name, replication FROM system_schema.keyspaces").IterContext(ctx)
	for name, options := "", map[string]string{}; rows.Scan(&name, &options); {
		if strings.HasSuffix(options["class"], "LocalStrategy") {
			continue
		}
		if into.Keyspaces = append(into.Keyspaces, name); !strings.HasSuffix(options["class"], byDatacenter) {
			into.Unplaced = append(into.Unplaced, name)
		}
	}
	slices.Sort(into.Keyspaces)
	slices.Sort(into.Unplaced)
	return rows.Close()
}

// secureAsGuest makes a superuser of its own, and touches no other role.
func (m *member) secureAsGuest(ctx context.Context) error {
	enter := func() error { return m.withSession(m.control(), func(session) error { return nil }) }
	err := enter()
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
	return enter()
}

func (j *job) oweRebuild(context.Context) error {
	return j.volume.mark(func(k *marks) {
		k.Unfilled = slices.Compact(slices.Sorted(slices.Values(slices.Concat(k.Unfilled, j.Keyspaces))))
	})
}
