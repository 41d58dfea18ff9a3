package cassandraagent

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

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
