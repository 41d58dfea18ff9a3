// Package fdbtest runs real FoundationDB servers on loopback, under the real agent.
package fdbtest

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine/fdb"
	fdbagent "theseus.dev/theseus/internal/engine/fdb/agent"
	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/test/agenttest"
	"theseus.dev/theseus/test/tools"
)

const controlPassword = "control"

// Agents reaches any Member as the operator does.
var Agents = fdb.OverHTTP{Client: agent.NewClient(controlPassword)}

// Cluster is what its members share: a block of addresses, and their image.
type Cluster struct {
	tb        testing.TB
	addresses *agenttest.Addresses
	image     fdbagent.Image
}

// NewCluster has no members yet. It skips the test if no FoundationDB is installed.
func NewCluster(tb testing.TB) *Cluster {
	tb.Helper()
	image, err := fdbagent.FindImage(tb.Context(), tools.FoundationDB(tb).Bin)
	agenttest.Must(tb, err)
	return &Cluster{tb: tb, addresses: agenttest.ClaimAddresses(tb), image: image}
}

// Member stands in for a pod. There is no DNS, so its host name is its address, which it keeps.
type Member struct {
	*fdbagent.Agent
	*agenttest.Container
	tb testing.TB
}

// NewMember returns one without TLS that has not been started. It misses lost storage within seconds.
func (c *Cluster) NewMember(name, class, zone string) *Member {
	c.tb.Helper()
	tb, ip := c.tb, c.addresses.NextIP()
	m := &Member{tb: tb, Agent: fdbagent.New(agent.Pod{
		IP: ip, ControlPassword: controlPassword, RunDir: agenttest.TempDir(tb), DataDir: agenttest.TempDir(tb), SecretDir: agenttest.TempDir(tb),
		Settings: map[string]string{wire.SettingMemory: "2048", "initial_failure_reaction_delay": "1", "data_distribution_failure_reaction_time": "5"},
	}, fdbagent.Identity{Hostname: ip, Member: name, Class: class, Zone: zone}, c.image)}
	m.Bind, m.TempDir = ip, agenttest.TempDir(tb)
	m.Container = agenttest.NewContainer(tb, name, m.DataDir)
	m.Log = m.LogFile
	m.Give("first", nil)
	return m
}

// Give changes the member's Secret.
func (m *Member) Give(edition string, tls *credentials.TLS) {
	m.tb.Helper()
	agenttest.Mount(m.tb, m.Pod, agent.CredentialsFile, credentials.Set{Edition: edition, Passwordless: true, TLS: tls}.JSON())
}

// Start starts the agent, and returns once it answers or has ended.
func (m *Member) Start() {
	m.tb.Helper()
	agenttest.AwaitFree(m.tb, m.IP, agent.Port)
	m.Launch(m.Serve, func() error {
		_, err := Agents.State(m.tb.Context(), m.IP)
		return err
	})
}

// Await returns the first state that is as wanted.
func (m *Member) Await(wanted func(wire.State) bool) (state wire.State) {
	m.tb.Helper()
	m.Eventually(func() (err error) {
		if state, err = Agents.State(m.tb.Context(), m.IP); err == nil && !wanted(state) {
			err = fmt.Errorf("%s has the state %+v", m.Member, state)
		}
		return err
	})
	return state
}

// CLI runs fdbcli on the member's cluster file as somebody else would, with these further arguments.
func (m *Member) CLI(commands string, arguments ...string) (string, error) {
	arguments = append(arguments, "-C", filepath.Join(m.DataDir, "fdb.cluster"), "--timeout", "20", "--exec", commands)
	printed, err := exec.CommandContext(m.tb.Context(), m.Image.CLI, arguments...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("fdbcli %s: %w: %s", commands, err, printed)
	}
	return string(printed), err
}
