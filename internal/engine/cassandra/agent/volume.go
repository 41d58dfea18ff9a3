package cassandraagent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

// What the volume holds.
const (
	marksFile    = "theseus.json"
	commitLogDir = "commitlog"
)

// volume keeps the marks beside the data that they describe.
type volume struct {
	dir   string
	mu    sync.Mutex
	marks marks
}

// openVolume refuses data without marks and marks without data. Either way the server would take
// a place in the ring that its data does not fit.
func openVolume(dir string) (*volume, error) {
	v := &volume{dir: dir, marks: marks{Version: marksVersion}}
	path := filepath.Join(dir, marksFile)
	stored, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if v.has(wire.TablesDir) || v.has(commitLogDir) {
			return nil, fmt.Errorf("the volume holds Cassandra data but no %s, so whose data it is cannot be told: restore the file, or replace the member", marksFile)
		}
		return v, nil
	case err != nil:
		return nil, err
	}
	if v.marks, err = parseMarks(stored); err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	if v.marks.HostID != "" && !v.has(filepath.Join(wire.TablesDir, "system")) {
		return nil, fmt.Errorf("the volume has its %s but has lost its data: replace the member", marksFile)
	}
	return v, nil
}

func parseMarks(stored []byte) (marks, error) {
	var k marks
	if err := json.Unmarshal(stored, &k); err != nil {
		return k, fmt.Errorf("it is damaged: %w", err)
	}
	if k.Version != marksVersion {
		return k, fmt.Errorf("it has version %d, and this agent knows only %d", k.Version, marksVersion)
	}
	return k, nil
}

// has takes a folder that cannot be read for one with data.
func (v *volume) has(folder string) bool {
	entries, err := os.ReadDir(filepath.Join(v.dir, folder))
	return len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist)
}

func (v *volume) read() marks {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.marks
}

// mark has stored the change when it returns. The change may replace a list, but not write into it.
func (v *volume) mark(change func(*marks)) error {
	return v.try(func(k *marks) error { change(k); return nil })
}

// try is mark for a change that may be refused.
func (v *volume) try(change func(*marks) error) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	next := v.marks
	next.Results = slices.Clone(next.Results)
	if err := change(&next); err != nil {
		return err
	}
	before, _ := json.Marshal(v.marks) // plain data always encodes
	after, _ := json.Marshal(next)
	if bytes.Equal(before, after) {
		return nil
	}
	if err := agent.WriteFile(filepath.Join(v.dir, marksFile), after); err != nil {
		return err
	}
	v.marks = next
	return nil
}

// markStart records that a release is about to write. Once the server has ended, retract takes that
// back if it never began a commit log, which it does before it writes to any table.
func (v *volume) markStart(release string) (retract func() error, err error) {
	segments := func() string {
		entries, _ := os.ReadDir(filepath.Join(v.dir, commitLogDir))
		return fmt.Sprint(entries)
	}
	old, oldSegments := v.read(), segments()
	return func() error {
		if segments() != oldSegments {
			return nil
		}
		return v.mark(func(k *marks) { k.Release, k.Ran, k.OldFormats = old.Release, old.Ran, old.OldFormats })
	}, v.mark(func(k *marks) { k.start(release) })
}
