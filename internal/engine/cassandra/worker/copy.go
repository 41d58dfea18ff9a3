package cassandraworker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/backup"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

// copyNode reads the snapshot from the member's volume, which its pod has mounted too.
func copyNode(ctx context.Context, job *backup.Job, part *backup.PartWriter) error {
	ctx, release := context.WithCancel(ctx)
	defer release()
	address, query := net.JoinHostPort(job.Host, strconv.Itoa(agent.Port)), url.Values{"for": {job.Host}}
	snapshot, lent, err := agent.Borrow[wire.Snapshot](ctx, address, wire.SnapshotPath+"?"+query.Encode(), agent.Token(job.Pod.ControlPassword))
	if err != nil {
		return fmt.Errorf("taking a snapshot of %s: %w", job.Member, err)
	}
	if err := copySchema(lent, job, part, snapshot); err != nil {
		return cmp.Or(context.Cause(lent), err)
	}
	for _, keyspace := range snapshot.Keyspaces {
		if err := copyKeyspace(lent, part, filepath.Join(job.Pod.DataDir, wire.TablesDir), keyspace); err != nil {
			return cmp.Or(context.Cause(lent), err)
		}
	}
	return nil
}

func copyKeyspace(ctx context.Context, part *backup.PartWriter, tables, keyspace string) error {
	folders, err := os.ReadDir(filepath.Join(tables, keyspace))
	if errors.Is(err, fs.ErrNotExist) {
		return nil // it has no table, which copySchema has made sure of
	}
	for _, folder := range folders {
		// A dropped table keeps its folder, and has no part in the snapshot.
		snapshot := filepath.Join(tables, keyspace, folder.Name(), "snapshots", wire.SnapshotTag)
		files, err := os.ReadDir(snapshot)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		table, _, _ := strings.Cut(folder.Name(), "-")
		// The folders are those of indexes, which a restore builds again.
		for _, file := range slices.DeleteFunc(files, func(f fs.DirEntry) bool { return f.IsDir() || !strings.Contains(f.Name(), "-") }) {
			if err := part.AddFile(ctx, path.Join(keyspace, table, file.Name()), filepath.Join(snapshot, file.Name())); err != nil {
				return err
			}
		}
	}
	return err
}

func copySchema(ctx context.Context, job *backup.Job, part *backup.PartWriter, snapshot wire.Snapshot) error {
	session, err := connect(job, true)
	if err != nil {
		return err
	}
	defer session.Close()
	n, texts := node{Snapshot: snapshot, Replication: map[string]replication{}}, map[string]string{}
	set, err := job.Pod.Credentials()
	if err != nil {
		return err
	}
	if texts[rolesFile], err = dumpRoles(ctx, session, set.RoleSuffix); err != nil {
		return fmt.Errorf("reading the roles: %w", err)
	}
	for _, keyspace := range snapshot.Keyspaces {
		if texts[keyspace+schemaSuffix], n.Replication[keyspace], err = describe(ctx, session, keyspace); err != nil {
			return fmt.Errorf("reading the schema of %s: %w", keyspace, err)
		}
		if err := checkSnapshotted(ctx, session, filepath.Join(job.Pod.DataDir, wire.TablesDir), keyspace); err != nil {
			return err
		}
	}
	var version string
	if err := session.Query("SELECT schema_version FROM system.local").ScanContext(ctx, &version); err != nil || version != snapshot.Schema {
		return cmp.Or(err, errors.New("the schema changed just after the snapshot"))
	}
	for name, text := range texts {
		if err := part.Add(ctx, name, strings.NewReader(text), 0); err != nil {
			return err
		}
	}
	return backup.Describe(part, server+snapshot.Release, n)
}

// checkSnapshotted keeps a table whose files cannot be seen from passing for an empty one.
func checkSnapshotted(ctx context.Context, session *gocql.Session, tables, keyspace string) error {
	rows := session.Query("SELECT table_name, id FROM system_schema.tables WHERE keyspace_name = ?", keyspace).IterContext(ctx)
	for table, id := "", ""; rows.Scan(&table, &id); {
		folder := table + "-" + strings.ReplaceAll(id, "-", "")
		if _, err := os.Stat(filepath.Join(tables, keyspace, folder, "snapshots", wire.SnapshotTag, "manifest.json")); err != nil {
			return fmt.Errorf("the snapshot lacks the table %s.%s: %w", keyspace, table, err)
		}
	}
	return rows.Close()
}
