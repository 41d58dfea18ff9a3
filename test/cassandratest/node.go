package cassandratest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/credentials"
	cassandraagent "theseus.dev/theseus/internal/engine/cassandra/agent"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/test/tools"
)

// Node stands in for a member's pod: an agent with its server, folders and address.
type Node struct {
	*cassandraagent.Agent
	// JVMOptions are those of the next start.
	JVMOptions []string

	tb      testing.TB
	cluster *Cluster
	logPath string
	started time.Time
	stop    context.CancelFunc
	ended   chan struct{}
	err     error
}

// FastSettings make a server small.
func FastSettings() map[string]string {
	return map[string]string{
		wire.SettingHeap: "320", "num_tokens": "4",
		"commitlog_segment_size": `"4MiB"`, "key_cache_size": `"0MiB"`, "counter_cache_size": `"0MiB"`,
		"concurrent_reads": "4", "concurrent_writes": "4", "concurrent_counter_writes": "4",
	}
}

// FastJVMOptions shorten the waits that are meant for large rings on real networks.
func FastJVMOptions() []string {
	return []string{
		"-Dcassandra.ring_delay_ms=3000", "-Dcassandra.broadcast_interval_ms=2000", "-Dcassandra.skip_wait_for_gossip_to_settle=0",
		"-Dcassandra.batchlog.replay_timeout_in_ms=1000", "-Dcassandra.shutdown_announce_in_ms=200",
	}
}

// NewNode returns a node that has not been started, and that is killed when the test ends.
func (c *Cluster) NewNode(datacenter, rack string) *Node {
	c.tb.Helper()
	tb := c.tb
	n := &Node{tb: tb, cluster: c, logPath: filepath.Join(tempDir(tb), "log"), JVMOptions: FastJVMOptions()}
	log, err := os.Create(n.logPath)
	must(tb, err)
	n.Agent = cassandraagent.New(
		agent.Pod{Settings: FastSettings(), ControlPassword: ControlPassword, RunDir: tempDir(tb), DataDir: tempDir(tb), SecretDir: tempDir(tb)},
		cassandraagent.Identity{Hostname: fmt.Sprint("node-", len(c.Nodes), domain), Cluster: ClusterName, Datacenter: datacenter, Rack: rack},
		cassandraagent.Image{})
	n.Jolokia, n.TempDir, n.Resolve, n.Log = tools.Jolokia(tb), tempDir(tb), c.resolve, log
	tb.Cleanup(func() {
		n.logIfFailed()
		n.Kill()
		_ = log.Close()
	})
	c.Nodes = append(c.Nodes, n)
	return n.MoveTo(c.NextIP()).Use(c.Release).SetClientPassword(ClientPassword).Give(c.Credentials)
}

// tempDir has a name that a start script can take, which a test's own folder may not.
func tempDir(tb testing.TB) string {
	tb.Helper()
	dir, err := os.MkdirTemp("", "cassandratest")
	must(tb, err)
	tb.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// Use gives a stopped node another image.
func (n *Node) Use(release tools.CassandraServer) *Node {
	n.tb.Helper()
	env, err := release.Env(tempDir(n.tb))
	must(n.tb, err)
	n.Env = append(env, "JVM_OPTS=-Djava.io.tmpdir="+n.TempDir)
	n.Image, err = cassandraagent.FindImage(func(name string) string {
		i := slices.IndexFunc(env, func(v string) bool { return strings.HasPrefix(v, name+"=") })
		return env[i][len(name)+1:]
	})
	must(n.tb, err)
	return n
}

// MoveTo gives a stopped node another address.
func (n *Node) MoveTo(ip string) *Node {
	n.IP, n.Bind = ip, ip
	return n
}

// Give does what a kubelet does when the Secret has changed.
func (n *Node) Give(set credentials.Set) *Node { return n.mount(agent.CredentialsFile, set.JSON()) }

// SetClientPassword is like Give.
func (n *Node) SetClientPassword(password string) *Node {
	return n.mount(agent.ClientPasswordFile, []byte(password))
}

func (n *Node) mount(file string, content []byte) *Node {
	n.tb.Helper()
	path := filepath.Join(n.SecretDir, file)
	must(n.tb, os.WriteFile(path+".new", content, 0o600))
	must(n.tb, os.Rename(path+".new", path))
	return n
}

// Start starts the agent, and returns once it answers or has ended. Its name resolves until it ends.
func (n *Node) Start() *Node {
	n.tb.Helper()
	// JMX ignores the node's address, so each needs a port of its own.
	options, err := json.Marshal(append([]string{"-Dcassandra.jmx.local.port=" + freePort(n.tb)}, n.JVMOptions...))
	must(n.tb, err)
	n.Settings[wire.SettingJVMOptions] = string(options)
	ctx, stop := context.WithCancel(context.Background())
	n.started, n.stop, n.ended = time.Now(), stop, make(chan struct{})
	n.cluster.names.Store(n.Hostname, n.IP)
	go func() {
		n.err = n.Serve(ctx)
		n.cluster.names.Delete(n.Hostname)
		close(n.ended)
	}()
	Eventually(n.tb, func() error {
		if _, err := n.State(); n.Running() {
			return err
		}
		return nil
	})
	return n
}

func freePort(tb testing.TB) string {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(tb, err)
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

// Running tells whether the agent has been started and has not ended.
func (n *Node) Running() bool {
	select {
	case <-n.ended:
		return false
	default:
		return n.ended != nil
	}
}

// AwaitExit returns how the agent ended by itself.
func (n *Node) AwaitExit() error {
	n.tb.Helper()
	Eventually(n.tb, func() error {
		if n.Running() {
			return fmt.Errorf("%s is still running", n.Hostname)
		}
		return nil
	})
	return n.err
}

// Stop does what SIGTERM does to the agent, and returns how it ended.
func (n *Node) Stop() error {
	if n.ended != nil {
		n.stop()
		<-n.ended
	}
	return n.err
}

// Kill ends the server as a crash would, and the agent with it.
func (n *Node) Kill() {
	n.Signal(syscall.SIGKILL)
	_ = n.Stop()
}

// Signal signals the server, which is the child of this process that has the node's RunDir in its arguments.
func (n *Node) Signal(signal syscall.Signal) {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		arguments, _ := os.ReadFile(process + "/cmdline")
		status, _ := os.ReadFile(process + "/status")
		if bytes.Contains(arguments, []byte(n.RunDir+"/")) && bytes.Contains(status, fmt.Appendf(nil, "PPid:\t%d\n", os.Getpid())) {
			pid, _ := strconv.Atoi(filepath.Base(process))
			_ = syscall.Kill(pid, signal)
		}
	}
}

// Output is all that the agent and its servers have printed.
func (n *Node) Output() string {
	output, _ := os.ReadFile(n.logPath)
	return string(output)
}

func (n *Node) logIfFailed() {
	if !n.tb.Failed() {
		return
	}
	lines := slices.DeleteFunc(strings.Split(n.Output(), "\n"), func(line string) bool {
		return strings.HasPrefix(line, "\tat ") || strings.Contains(line, "Flush") || strings.Contains(line, "flush")
	})
	for i, line := range lines {
		lines[i] = line[:min(len(line), 300)]
	}
	n.tb.Logf("the end of the log of %s (%s):\n%s", n.Hostname, n.IP, strings.Join(lines[max(0, len(lines)-30):], "\n"))
}
