package cassandraworker

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"theseus.dev/theseus/internal/backup"
	cassandraagent "theseus.dev/theseus/internal/engine/cassandra/agent"
)

// loaderMemory is that of its JVM.
const loaderMemory = 640 << 20

// loadAtOnce bounds the scratch disk that a load needs, but for a single SSTable that is larger.
const loadAtOnce = 4 << 30

func load(ctx context.Context, job *backup.Job, m backup.Manifest) error {
	keyspaces, err := chosen(job, m)
	if err != nil {
		return err
	}
	tables, host, err := baseTables(ctx, job)
	if err != nil {
		return err
	}
	image, err := cassandraagent.FindImage(os.Getenv)
	if err != nil {
		return err
	}
	loader := &cassandraagent.Agent{Pod: job.Pod, Image: image, TempDir: job.TempDir, Log: job.Log}
	files := slices.DeleteFunc(slices.Clone(m.Parts[job.Part].Files), func(f backup.File) bool {
		table := path.Dir(f.Name)
		return keyspaces[path.Dir(table)] == nil || !tables[table]
	})
	for _, batch := range batches(files, loadAtOnce) {
		table, scratch := path.Dir(batch[0].Name), filepath.Join(job.TempDir, "sstables")
		for _, f := range batch {
			if err := job.Store.Save(ctx, f, scratch); err != nil {
				return err
			}
		}
		if err := cmp.Or(loader.Load(ctx, host, filepath.Join(scratch, table)), os.RemoveAll(scratch)); err != nil {
			return fmt.Errorf("loading %s: %w", table, err)
		}
	}
	return nil
}

// baseTables leaves out the views, which fill as their tables do. It also returns a node's address.
func baseTables(ctx context.Context, job *backup.Job) (tables map[string]bool, host string, err error) {
	session, err := connect(job, false)
	if err != nil {
		return nil, "", err
	}
	defer session.Close()
	var address net.IP
	rows := session.Query("SELECT keyspace_name, table_name FROM system_schema.tables").IterContext(ctx)
	tables = map[string]bool{}
	for keyspace, table := "", ""; rows.Scan(&keyspace, &table); {
		tables[keyspace+"/"+table] = true
	}
	err = cmp.Or(rows.Close(), session.Query("SELECT broadcast_address FROM system.local").ScanContext(ctx, &address))
	return tables, address.String(), err
}

// batches groups whole SSTables of one table. The files of one differ only after the last dash of "nb-1-big-".
func batches(files []backup.File, limit int64) (all [][]backup.File) {
	sstable := func(f backup.File) string {
		words := strings.SplitN(path.Base(f.Name), "-", 3)
		return path.Dir(f.Name) + "/" + strings.Join(words[:min(2, len(words))], "-")
	}
	slices.SortFunc(files, func(a, b backup.File) int {
		return cmp.Or(cmp.Compare(sstable(a), sstable(b)), cmp.Compare(a.Name, b.Name))
	})
	var size int64
	for i, f := range files {
		if i == 0 || path.Dir(f.Name) != path.Dir(files[i-1].Name) || (size >= limit && sstable(f) != sstable(files[i-1])) {
			all, size = append(all, nil), 0
		}
		all[len(all)-1], size = append(all[len(all)-1], f), size+f.Bytes
	}
	return all
}
