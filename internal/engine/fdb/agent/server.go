package fdbagent

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"maps"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine/fdb/wire"
)

const (
	// shortestLife tells a server that cannot start, which is for the kubelet to show, from one
	// that was told to exit or failed later. That one starts again at once.
	shortestLife = time.Minute
	// restartPause only keeps a loop of clean exits from spinning.
	restartPause = 200 * time.Millisecond
	killAfter    = 10 * time.Second
)

// server is one process.
type server struct {
	run     string
	started time.Time
	log     io.Writer

	mu      sync.Mutex
	refused []string
}

func (m *member) supervise(ctx context.Context) error {
	for ctx.Err() == nil {
		connection, err := m.volume.connection()
		if err != nil {
			return err
		}
		if connection.IsZero() {
			m.say("waiting for the cluster file")
			select {
			case <-ctx.Done():
			case <-m.joined:
			}
			continue
		}
		if err := m.runOnce(ctx); err != nil {
			return err
		}
		agent.Pause(ctx, restartPause)
	}
	return nil
}

// runOnce returns nil if the server should start again. A new cluster file ends it.
func (m *member) runOnce(ctx context.Context) error {
	if err := cmp.Or(os.MkdirAll(m.traceDir(), 0o700), m.volume.markRelease(m.Image.Release)); err != nil {
		return err
	}
	life, end := context.WithCancel(ctx)
	defer end()
	go func() {
		select {
		case <-life.Done():
		case <-m.joined:
			end()
		}
	}()
	s := &server{run: rand.Text()[:10], started: time.Now(), log: m.Log}
	m.server.Store(s)
	defer m.server.Store(nil)
	err := agent.Server{Command: m.command(s.run), Dir: m.TempDir, Env: m.cli.env, Log: s, KillAfter: killAfter}.Run(life)
	if life.Err() != nil {
		return nil // it was told to stop
	}
	if err != nil && time.Since(s.started) < shortestLife {
		return err
	}
	m.say("starting the server again, after %v", cmp.Or(err, errors.New("a clean exit")))
	return nil
}

func (m *member) traceDir() string { return filepath.Join(m.TempDir, "trace") }

// address is where others reach the server.
func (m *member) address() string { return net.JoinHostPort(m.IP, strconv.Itoa(wire.Port)) }

// command gives each of the user's values an argument of its own.
func (m *member) command(run string) []string {
	address, domain := m.address(), cmp.Or(m.Zone, wire.NoZone)
	if m.cli.tls {
		address += ":tls"
	}
	if m.Settings[wire.SettingByNode] != "" {
		domain = m.Node
	}
	command := []string{
		m.Image.Server, "--cluster-file", m.volume.clusterFile(), "--datadir", m.volume.dataDir(), "--logdir", m.traceDir(),
		"--public-address", address, "--class", m.Class, "--unbufferedout",
		"--locality-zoneid", domain, "--locality-machineid", cmp.Or(m.Node, m.Member),
		"--locality-instance_id", m.Member, "--locality-dns_name", m.Hostname, "--locality-run_id", run,
		"--knob-tls_cert_refresh_delay_seconds", strconv.Itoa(int(certificatePoll.Seconds())),
	}
	command = append(command, memoryFlags(m.Settings[wire.SettingMemory])...)
	for _, key := range slices.Sorted(maps.Keys(m.Settings)) {
		if key == strings.ToLower(key) {
			command = append(command, "--knob-"+key+"="+m.Settings[key])
		}
	}
	return command
}

// memoryFlags keep the shares that the defaults have of 8 GiB. The server ends itself at --memory,
// with a reason, so that is below the container's limit by what the agent and fdbcli need.
func memoryFlags(limitMiB string) []string {
	limit, err := strconv.Atoi(limitMiB)
	if err != nil {
		return nil
	}
	const spareMiB = 256
	size := func(mebibytes int) string { return strconv.Itoa(mebibytes) + "MiB" }
	memory := limit - min(limit/4, spareMiB)
	return []string{
		"--memory", size(memory), "--cache-memory", size(memory / 4), "--storage-memory", size(memory / 8),
		// RocksDB does not go by --cache-memory.
		"--knob-rocksdb_block_cache_size", strconv.Itoa(memory / 4 << 20), "--knob-rocksdb_memtable_bytes", strconv.Itoa(memory / 16 << 20),
	}
}

// knobWarning is all that the server does about a knob that it does not know, or a value that it cannot read.
var knobWarning = regexp.MustCompile(`^WARNING: (?:Invalid|Unrecognized) (?:value '.*' for )?knob option '(\w+)'`)

// Write takes a line of the server's output.
func (s *server) Write(line []byte) (int, error) {
	if found := knobWarning.FindSubmatch(line); found != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.refused = append(s.refused, string(found[1]))
	}
	return s.log.Write(line)
}

func (s *server) refusedKnobs() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.refused)
}
