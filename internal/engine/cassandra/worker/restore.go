package cassandraworker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"theseus.dev/theseus/internal/backup"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/internal/plan"
)

// chosen returns the keyspaces to restore, with the replication that each had.
func chosen(job *backup.Job, m backup.Manifest) (map[string]replication, error) {
	n, err := backup.DetailsOf[node](m.Parts[0])
	for _, name := range job.Keyspaces {
		if err == nil && n.Replication[name] == nil {
			err = fmt.Errorf("spec.restore.keyspaces: the backup has no keyspace %s: it has %s", name, cmp.Or(strings.Join(n.Keyspaces, ", "), "none"))
		}
	}
	maps.DeleteFunc(n.Replication, func(name string, _ replication) bool {
		return len(job.Keyspaces) > 0 && !slices.Contains(job.Keyspaces, name)
	})
	return n.Replication, err
}

// destination is the new cluster, with the keyspaces that it is to get.
type destination struct {
	session   *gocql.Session
	keyspaces map[string]replication
	// nodes counts by datacenter, and release is that of the node which answered.
	nodes   map[string]int
	release string
}

// reach leaves it to the caller to close the session, unless it fails.
func reach(ctx context.Context, job *backup.Job, m backup.Manifest) (*destination, error) {
	keyspaces, err := chosen(job, m)
	if err != nil {
		return nil, err
	}
	session, err := connect(job, false)
	if err != nil {
		return nil, err
	}
	d := &destination{session: session, keyspaces: keyspaces, nodes: map[string]int{}}
	for _, host := range session.GetHosts() {
		d.nodes[host.DataCenter()]++
	}
	if err := session.Query("SELECT release_version FROM system.local").ScanContext(ctx, &d.release); err != nil {
		session.Close()
		return nil, err
	}
	return d, nil
}

func check(ctx context.Context, job *backup.Job, m backup.Manifest, result *backup.Result) error {
	d, err := reach(ctx, job, m)
	if err != nil {
		return err
	}
	defer d.session.Close()
	if err := checkEmpty(ctx, d.session); err != nil {
		return err
	}
	for _, part := range m.Parts {
		if plan.CompareReleases(d.release, strings.TrimPrefix(part.Server, server)) < 0 {
			return fmt.Errorf("the backup is from %s, whose data Cassandra %s cannot read: set spec.image to that release or a later one", part.Server, d.release)
		}
	}
	var changes []string
	for _, name := range slices.Sorted(maps.Keys(d.keyspaces)) {
		fitted, err := d.keyspaces[name].fit(d.nodes)
		if err != nil {
			return fmt.Errorf("the keyspace %s %w", name, err)
		}
		if !maps.Equal(fitted, d.keyspaces[name]) {
			changes = append(changes, fmt.Sprintf("%s gets the replication %s, to fit this cluster", name, fitted))
		}
	}
	result.Memory, result.Note = loaderMemory, fmt.Sprintf("%.800s", strings.Join(changes, "; "))
	return nil
}

func checkEmpty(ctx context.Context, session *gocql.Session) error {
	rows := session.Query("SELECT keyspace_name FROM system_schema.keyspaces").IterContext(ctx)
	for name := ""; rows.Scan(&name); {
		if !slices.Contains(append(wire.SystemKeyspaces(), "system", "system_schema"), name) {
			return fmt.Errorf("the cluster has the keyspace %s, and a restore never overwrites data", name)
		}
	}
	return rows.Close()
}

func readText(ctx context.Context, job *backup.Job, part backup.Part, name string) (string, error) {
	f, err := part.File(name)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = job.Store.Download(ctx, f, &text)
	return text.String(), err
}

func createSchema(ctx context.Context, job *backup.Job, m backup.Manifest) error {
	d, err := reach(ctx, job, m)
	if err != nil {
		return err
	}
	defer d.session.Close()
	for _, name := range slices.Sorted(maps.Keys(d.keyspaces)) {
		cql, readErr := readText(ctx, job, m.Parts[0], name+schemaSuffix)
		fitted, fitErr := d.keyspaces[name].fit(d.nodes)
		all := statements(cql)
		if err := cmp.Or(readErr, fitErr); err != nil || len(all) == 0 {
			return cmp.Or(err, errors.New("the schema of "+name+" is empty"))
		}
		for _, statement := range append([]string{fitted.into(all[0])}, all[1:]...) {
			if err := cmp.Or(d.session.Query(repeatable(statement)).ExecContext(ctx), d.session.AwaitSchemaAgreement(ctx)); err != nil {
				return fmt.Errorf("%.100s: %w", statement, err)
			}
		}
	}
	return nil
}
