package cassandratest

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/credentials"
	cassandraagent "theseus.dev/theseus/internal/engine/cassandra/agent"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/test/agenttest"
	"theseus.dev/theseus/test/tools"
)

// Node stands in for a member's pod: an agent with its server, folders and address.
type Node struct {
	*cassandraagent.Agent
	*agenttest.Container
	// JVMOptions are those of the next start.
	JVMOptions []string

	tb      testing.TB
	cluster *Cluster
	started time.Time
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
	n := &Node{tb: tb, cluster: c, JVMOptions: FastJVMOptions()}
	n.Agent = cassandraagent.New(
		agent.Pod{Settings: FastSettings(), ControlPassword: ControlPassword, RunDir: agenttest.TempDir(tb), DataDir: agenttest.TempDir(tb), SecretDir: agenttest.TempDir(tb)},
		cassandraagent.Identity{Hostname: fmt.Sprint("node-", len(c.Nodes), domain), Cluster: ClusterName, Datacenter: datacenter, Rack: rack},
		cassandraagent.Image{})
	n.Jolokia, n.TempDir, n.Resolve = tools.Jolokia(tb), agenttest.TempDir(tb), c.resolve
	n.Container = agenttest.NewContainer(tb, n.Hostname, n.RunDir, "\tat ", "Flush", "flush")
	n.Log = n.LogFile
	c.Nodes = append(c.Nodes, n)
	return n.MoveTo(c.NextIP()).Use(c.Release).SetClientPassword(ClientPassword).Give(c.Credentials)
}

// Use gives a stopped node another image.
func (n *Node) Use(release tools.CassandraServer) *Node {
	n.tb.Helper()
	env, err := release.Env(agenttest.TempDir(n.tb))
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
	agenttest.Mount(n.tb, n.Pod, file, content)
	return n
}

// Start starts the agent, and returns once it answers or has ended. Its name resolves until it ends.
func (n *Node) Start() *Node {
	n.tb.Helper()
	// JMX ignores the node's address, so each needs a port of its own.
	options, err := json.Marshal(append([]string{"-Dcassandra.jmx.local.port=" + freePort(n.tb)}, n.JVMOptions...))
	must(n.tb, err)
	n.Settings[wire.SettingJVMOptions] = string(options)
	n.started = time.Now()
	n.cluster.names.Store(n.Hostname, n.IP)
	agenttest.AwaitFree(n.tb, n.IP, agent.Port)
	n.Launch(func(ctx context.Context) error {
		defer n.cluster.names.Delete(n.Hostname)
		return n.Serve(ctx)
	}, func() error {
		_, err := n.State()
		return err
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
