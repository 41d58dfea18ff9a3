package redisagent

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine/redis/wire"
)

// lazyCatalog reads the catalog when it is first wanted, which in most pods is never.
type lazyCatalog struct {
	agent *Agent
	mu    sync.Mutex
	read  *wire.Catalog
}

// get outlasts a caller that gives up, so that the next one finds the work done.
func (l *lazyCatalog) get(ctx context.Context) (*wire.Catalog, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var err error
	if l.read == nil {
		l.read, err = l.agent.readCatalog(context.WithoutCancel(ctx))
	}
	return l.read, err
}

// readCatalog asks a scratch server, since the real one has forgotten its defaults.
// It has no password, and listens only on a socket in a private folder.
func (a *Agent) readCatalog(ctx context.Context) (*wire.Catalog, error) {
	dir, err := os.MkdirTemp(a.RunDir, "scratch")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path, socket := filepath.Join(dir, "redis.conf"), filepath.Join(dir, "socket")
	config := render(a.baseline()) + render(map[string]string{"port": "0", "unixsocket": socket, "dir": dir})
	if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
		return nil, err
	}
	server := agent.Server{Command: a.commandFor(path), Dir: dir, Log: io.Discard}
	return visit(ctx, server, wire.Login{Network: "unix", Address: socket}, askCatalog)
}

func askCatalog(ctx context.Context, conn *wire.Conn) (*wire.Catalog, error) {
	software, err := wire.ReadSoftware(ctx, conn)
	if err != nil {
		return nil, err
	}
	defaults, err := conn.Do(ctx, "CONFIG", "GET", "*").Fields()
	if err != nil {
		return nil, err
	}
	fixed, err := findFixed(ctx, conn, defaults)
	if err != nil {
		return nil, err
	}
	return &wire.Catalog{Software: software, Defaults: defaults, Fixed: fixed}, nil
}

// findFixed sets each setting to the value that it has, and sees which the server will not touch.
func findFixed(ctx context.Context, conn *wire.Conn, values wire.Fields) ([]string, error) {
	// A directive and not a setting, so the server does not list it.
	fixed := []string{"loadmodule"}
	for key, value := range values {
		err := conn.Do(ctx, "CONFIG", "SET", key, value).Err()
		if wire.Said(err, "immutable config") || wire.Said(err, "protected config") {
			fixed = append(fixed, key)
		} else if err != nil && !wire.IsReply(err) {
			return nil, err
		}
	}
	slices.Sort(fixed)
	return fixed, nil
}
