package writes_test

import (
	"context"
	"net"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"theseus.dev/theseus/test/tools"
	"theseus.dev/theseus/test/writes"
)

const password = "open-sesame"

func TestVerifyCatchesTampering(t *testing.T) {
	t.Parallel()
	s := startServer(t, t.TempDir())
	checker := newChecker(t, writes.At(s.address()))
	if err := checker.Fill(t.Context(), 2500, 100); err != nil {
		t.Fatal(err)
	}
	checker.Start(t.Context(), writes.Load{})
	await(t, "writes", func() bool { return checker.Progress().Acknowledged > 2550 })
	checker.Stop()
	if report := verify(t, checker); report.Missing != 0 || report.Exhausted {
		t.Fatalf("before tampering: %s", report)
	}

	removed := s.cli("randomkey")
	s.cli("del", removed)
	changed := s.cli("randomkey")
	s.cli("set", changed, "something else")
	report := verify(t, checker)
	if report.Missing != 2 || !slices.Contains(report.MissingKeys, removed) || !slices.Contains(report.MissingKeys, changed) {
		t.Fatalf("after removing %s and changing %s: %s", removed, changed, report)
	}
}

func TestLoadOutlivesEveryAddress(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var current atomic.Pointer[server]
	current.Store(startServer(t, dir))
	checker := newChecker(t, func(context.Context) ([]string, error) { return []string{current.Load().address()}, nil })
	checker.Start(t.Context(), writes.Load{})
	await(t, "writes", func() bool { return checker.Progress().Acknowledged > 20 })

	current.Load().stop()
	await(t, "the outage to show", func() bool { return checker.Progress().LongestStall > 1500*time.Millisecond })
	before := checker.Progress().Acknowledged
	current.Store(startServer(t, dir))
	await(t, "writes to the new address", func() bool { return checker.Progress().Acknowledged > before+20 })
	checker.Stop()

	if report := verify(t, checker); report.Missing != 0 || report.Failed == 0 {
		t.Fatalf("want failed requests and nothing missing, got: %s", report)
	}
}

func TestUnreadableIsNeitherMissingNorFine(t *testing.T) {
	t.Parallel()
	s := startServer(t, t.TempDir())
	checker := newChecker(t, writes.At(s.address()))
	if err := checker.Fill(t.Context(), 10, 10); err != nil {
		t.Fatal(err)
	}
	s.cli("acl", "setuser", "default", "-get")
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	if report, err := checker.Verify(ctx); err == nil {
		t.Fatalf("got a verdict without reading: %s", report)
	}
}

func TestLoadEndsAtItsBounds(t *testing.T) {
	t.Parallel()
	s := startServer(t, t.TempDir())
	for _, load := range []writes.Load{{MaxWrites: 30}, {MaxDuration: 100 * time.Millisecond}} {
		checker := newChecker(t, writes.At(s.address()))
		checker.Start(t.Context(), load)
		await(t, "the load to end", func() bool { return checker.Progress().Exhausted })
		checker.Stop()
		if report := verify(t, checker); report.Acknowledged > 30 {
			t.Errorf("%+v: %s", load, report)
		}
	}
}

func newChecker(t *testing.T, seeds writes.Seeds) *writes.Checker {
	store := writes.NewRedis(seeds, password)
	t.Cleanup(store.Close)
	checker := writes.New(store)
	t.Cleanup(checker.Stop)
	return checker
}

func verify(t *testing.T, checker *writes.Checker) writes.Report {
	t.Helper()
	report, err := checker.Verify(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// A server is a whole cluster: one primary with every slot.
type server struct {
	t       *testing.T
	release tools.RedisServer
	port    string
	process *exec.Cmd
}

// startServer starts a server on a new port, with whatever data dir holds.
func startServer(t *testing.T, dir string) *server {
	t.Helper()
	s := startEmptyServer(t, dir)
	s.cli("cluster", "addslotsrange", "0", "16383") // refused if it has them already
	await(t, "the cluster", func() bool { return strings.Contains(s.cli("cluster", "info"), "cluster_state:ok") })
	return s
}

func startEmptyServer(t *testing.T, dir string) *server {
	t.Helper()
	ports := freePorts(t, 2)
	s := &server{t: t, release: tools.RedisServers(t)[0], port: ports[0]}
	s.process = exec.CommandContext(t.Context(), s.release.Server, "--bind", "127.0.0.1", "--port", s.port, "--dir", dir,
		"--cluster-enabled", "yes", "--cluster-port", ports[1], "--cluster-announce-ip", "127.0.0.1",
		"--requirepass", password, "--appendonly", "yes", "--save", "")
	if err := s.process.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.stop)
	await(t, "the server", func() bool { return s.cli("ping") == "PONG" })
	return s
}

func (s *server) address() string { return "127.0.0.1:" + s.port }

func (s *server) stop() {
	_ = s.process.Process.Kill()
	_ = s.process.Wait()
}

// cli returns the reply, or the error as text.
func (s *server) cli(args ...string) string {
	args = append([]string{"-h", "127.0.0.1", "-p", s.port, "-a", password, "--no-auth-warning"}, args...)
	out, _ := exec.CommandContext(s.t.Context(), s.release.CLI, args...).CombinedOutput()
	return strings.TrimSpace(string(out))
}

func freePorts(t *testing.T, n int) []string {
	t.Helper()
	ports := make([]string, n)
	for i := range ports {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = listener.Close() }() // only at the end, so that the ports differ
		_, ports[i], _ = net.SplitHostPort(listener.Addr().String())
	}
	return ports
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting for %s", what)
		}
	}
}
