package cassandraagent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"time"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine/cassandra/agent/jolokia"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

// lendSnapshot keeps one for as long as the request stays open, so a reader that dies pins no disk.
func (m *member) lendSnapshot(w http.ResponseWriter, r *http.Request) {
	m.lending.Lock() // the last one may still be being cleared
	defer m.lending.Unlock()
	defer m.clearSnapshot(context.WithoutCancel(r.Context()))
	snapshot, err := m.takeSnapshot(r.Context(), r.URL.Query().Get("for"))
	if err != nil {
		http.Error(w, m.describe(err), http.StatusConflict)
		return
	}
	if cmp.Or(json.NewEncoder(w).Encode(snapshot), http.NewResponseController(w).Flush()) == nil {
		<-r.Context().Done()
	}
}

func (m *member) takeSnapshot(ctx context.Context, meant string) (wire.Snapshot, error) {
	snapshot := wire.Snapshot{Release: m.Image.Release, Datacenter: m.Datacenter, Rack: m.Rack}
	if err := cmp.Or(m.checkFor(meant), m.awaitReady(ctx)); err != nil {
		return snapshot, err
	}
	var userKeyspaces []string
	if err := m.ask(ctx,
		jolokia.Read(&snapshot.HostID, storageService, "LocalHostId"), jolokia.Read(&snapshot.Tokens, storageService, "Tokens"),
		jolokia.Read(&snapshot.Schema, storageService, "SchemaVersion"), jolokia.Read(&userKeyspaces, storageService, "NonLocalStrategyKeyspaces"),
	); err != nil {
		return snapshot, err
	}
	snapshot.Keyspaces = slices.DeleteFunc(userKeyspaces, wire.IsSystemKeyspace)
	if slices.Sort(snapshot.Keyspaces); len(snapshot.Keyspaces) == 0 {
		return snapshot, nil
	}
	var after string
	err := m.jmx.Do(ctx, clearSnapshot(),
		jolokia.Run(storageService, "takeSnapshot(java.lang.String,java.util.Map,[Ljava.lang.String;)", wire.SnapshotTag, map[string]string{}, snapshot.Keyspaces),
		jolokia.Read(&after, storageService, "SchemaVersion"))
	if err == nil && after != snapshot.Schema {
		err = errors.New("the schema changed during the snapshot")
	}
	return snapshot, err
}

// awaitReady is for a member that has just started: the ring shows it up some seconds before it is ready.
func (m *member) awaitReady(ctx context.Context) error {
	err := m.ready(ctx)
	for deadline := time.Now().Add(time.Minute); err != nil && time.Now().Before(deadline) && agent.Pause(ctx, loginPoll); {
		err = m.ready(ctx)
	}
	return err
}

func clearSnapshot() jolokia.Request {
	return jolokia.Run(storageService, "clearSnapshot(java.lang.String,[Ljava.lang.String;)", wire.SnapshotTag, []string{})
}

func (m *member) clearSnapshot(ctx context.Context) {
	if err := m.ask(ctx, clearSnapshot()); err != nil {
		m.say("clearing the backup's snapshot: %v", err)
	}
}

// clearOldSnapshot is for one that was lent when the member last stopped.
func (m *member) clearOldSnapshot(ctx context.Context) {
	if m.lending.TryLock() {
		defer m.lending.Unlock()
		m.clearSnapshot(ctx)
	}
}
