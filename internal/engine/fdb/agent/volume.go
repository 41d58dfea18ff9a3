package fdbagent

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine/fdb/wire"
)

// volume is a stored format: the server's cluster file and data, and the last release that ran on them.
type volume struct{ dir string }

func (v volume) clusterFile() string { return filepath.Join(v.dir, "fdb.cluster") }
func (v volume) dataDir() string     { return filepath.Join(v.dir, "data") }
func (v volume) releaseFile() string { return filepath.Join(v.dir, "theseus-release") }

func (v volume) connection() (wire.Connection, error) {
	file, err := os.ReadFile(v.clusterFile())
	if err != nil {
		return wire.Connection{}, unlessAbsent(err)
	}
	return wire.ParseConnection(string(file))
}

func (v volume) setConnection(connection wire.Connection) error {
	if parsed, err := wire.ParseConnection(connection.String()); err != nil || !parsed.Equal(connection) {
		return fmt.Errorf("%.200q is not a connection string", connection.String())
	}
	return agent.WriteFile(v.clusterFile(), []byte(connection.String()+"\n"))
}

// isUsed passes over a coordinator's files, which it has before there is a database.
func (v volume) isUsed() (bool, error) {
	entries, err := os.ReadDir(v.dataDir())
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return strings.HasPrefix(entry.Name(), "storage-") || strings.HasPrefix(entry.Name(), "log")
	}), unlessAbsent(err)
}

func (v volume) markRelease(release string) error {
	return agent.WriteFile(v.releaseFile(), []byte(release+"\n"))
}

// checkReadableBy keeps an older release off files that a newer one may have changed.
func (v volume) checkReadableBy(release string) error {
	file, err := os.ReadFile(v.releaseFile())
	if err != nil {
		return unlessAbsent(err)
	}
	if last := strings.TrimSpace(string(file)); slices.Compare(protocolOf(last), protocolOf(release)) > 0 {
		return fmt.Errorf("FoundationDB %s has run on this volume, and %s is a downgrade across protocols: use the newer image", last, release)
	}
	return nil
}

func protocolOf(release string) []int {
	var major, minor int
	_, _ = fmt.Sscanf(release, "%d.%d", &major, &minor) // Image has checked the form
	return []int{major, minor}
}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
