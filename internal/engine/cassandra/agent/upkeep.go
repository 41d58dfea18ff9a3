package cassandraagent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine/cassandra/agent/jolokia"
)

const (
	// compactors is how many sstables are rewritten at once, as by nodetool.
	compactors        = 2
	compactionPoll    = 2 * time.Second
	compactionManager = "org.apache.cassandra.db:type=CompactionManager"
)

func always(keyspace) bool { return true }

// each does the work on those of the named keyspaces, or of all, that need it.
func (j *job) each(ctx context.Context, names []string, needs func(keyspace) bool, work func(name string) error) error {
	all, err := j.keyspaces(ctx)
	if err != nil {
		return err
	}
	for _, name := range names {
		if !contains(all, name) {
			return fmt.Errorf("there is no keyspace %q", name)
		}
	}
	all = slices.DeleteFunc(all, func(k keyspace) bool { return len(names) > 0 && !slices.Contains(names, k.name) || !needs(k) })
	for i, k := range all {
		j.step = fmt.Sprintf("keyspace %s, %d of %d", k.name, i+1, len(all))
		j.progress("%s", j.step)
		if err := work(k.name); err != nil && !j.dropped(ctx, k.name) {
			return fmt.Errorf("keyspace %s: %w", k.name, err)
		}
	}
	return nil
}

func (j *job) dropped(ctx context.Context, name string) bool {
	all, err := j.keyspaces(ctx)
	return err == nil && !contains(all, name)
}

func contains(keyspaces []keyspace, name string) bool {
	return slices.ContainsFunc(keyspaces, func(k keyspace) bool { return k.name == name })
}

func (j *job) flush(ctx context.Context) error {
	return j.each(ctx, j.Keyspaces, always, func(name string) error {
		return j.jmx.Do(ctx, jolokia.Run(storageService, "forceKeyspaceFlush(java.lang.String,[Ljava.lang.String;)", name, []string{}))
	})
}

func (j *job) compact(ctx context.Context) error {
	return j.each(ctx, j.Keyspaces, always, func(name string) error {
		defer background(ctx, j.followCompactions)()
		return j.jmx.Do(ctx, jolokia.Run(storageService, "forceKeyspaceCompaction(boolean,java.lang.String,[Ljava.lang.String;)", false, name, []string{}))
	})
}

func (j *job) cleanup(ctx context.Context) error {
	return j.each(ctx, j.Keyspaces, func(k keyspace) bool { return !k.local() }, func(name string) error {
		return j.rewrite(ctx, "forceKeyspaceCleanup(int,java.lang.String,[Ljava.lang.String;)", compactors, name, []string{})
	})
}

func (j *job) upgradeSSTables(ctx context.Context) error {
	return j.each(ctx, j.Keyspaces, always, func(name string) error {
		const onlyOld = true
		return j.rewrite(ctx, "upgradeSSTables(java.lang.String,boolean,int,[Ljava.lang.String;)", name, onlyOld, compactors, []string{})
	})
}

// rewrite calls an operation that tells by its value whether it got to every sstable.
func (j *job) rewrite(ctx context.Context, operation string, arguments ...any) error {
	defer background(ctx, j.followCompactions)()
	status := -1
	if err := j.jmx.Do(ctx, jolokia.Call(&status, storageService, operation, arguments...)); err != nil || status == 0 {
		return err
	}
	return errors.New("the server gave up on some sstables: see its log")
}

// followCompactions shows progress within a keyspace, which can take hours.
func (j *job) followCompactions(ctx context.Context) {
	for agent.Pause(ctx, compactionPoll) {
		var running []struct {
			Completed int64 `json:",string"`
		}
		if j.ask(ctx, jolokia.Read(&running, compactionManager, "Compactions")) == nil && len(running) > 0 {
			var read int64
			for _, compaction := range running {
				read += compaction.Completed
			}
			j.progress("%s, %d KiB into the current files", j.step, read>>10)
		}
	}
}
