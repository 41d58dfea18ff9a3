// Package fdbagent runs a FoundationDB server inside its pod, and fdbcli beside it.
package fdbagent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine/fdb/wire"
)

// Identity is a member's place in its cluster.
type Identity struct {
	// Hostname is the pod's DNS name.
	Hostname      string
	Member, Class string
	// Zone is empty if the nodes have none.
	Zone, Node string
}

// Agent looks after one server.
type Agent struct {
	agent.Pod
	Identity
	Image Image
	// TempDir gets the server's trace files.
	TempDir string
	// Bind is the one address that the agent listens on. Empty means all.
	Bind string
	Log  io.Writer
}

// New returns the agent of a pod.
func New(pod agent.Pod, id Identity, image Image) *Agent {
	return &Agent{Pod: pod, Identity: id, Image: image, TempDir: os.TempDir(), Log: os.Stdout}
}

// member is one run of an agent.
type member struct {
	*Agent
	volume   volume
	cli      cli
	keeper   *agent.Keeper
	readings readings
	orders   orders
	// life ends when the agent does, and with it whatever runs in the background.
	life context.Context
	// joined says that the cluster file is new. It is sent under joining.
	joined  chan struct{}
	joining sync.Mutex
	// server is nil while no process runs.
	server atomic.Pointer[server]
}

// Serve runs the server, once it has a cluster file, until ctx is done or the server fails.
func (a *Agent) Serve(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m := &member{Agent: a, volume: volume{a.DataDir}, life: ctx, joined: make(chan struct{}, 1)}
	if err := m.volume.checkReadableBy(a.Image.Release); err != nil {
		return err
	}
	set, err := a.Credentials()
	if err != nil {
		return err
	}
	if _, err := writeCertificate(a.Pod, set.TLS); err != nil {
		return err
	}
	m.cli = newCLI(a.Pod, a.Image, set.TLS != nil)
	m.keeper = &agent.Keeper{Pod: a.Pod, Apply: m.applyCredentials, Log: a.Log}
	stop, err := m.api().Listen(net.JoinHostPort(a.Bind, strconv.Itoa(agent.Port)))
	if err != nil {
		return err
	}
	defer stop()
	go m.keeper.Run(ctx)
	return m.supervise(ctx)
}

func (m *member) api() agent.API {
	return agent.API{
		ControlPassword: m.ControlPassword,
		Ready:           m.ready,
		Reads: map[string]http.Handler{
			wire.StatePath:    agent.JSON(m.state),
			wire.DatabasePath: agent.JSON(m.database),
			wire.ProofPath:    agent.JSON(m.cli.proof),
			agent.ReceiptPath: agent.JSON(m.keeper.Receipt),
		},
		Orders: map[string]http.Handler{
			wire.JoinPath:  agent.Order(m.join),
			wire.OrderPath: agent.Order(m.take),
		},
	}
}

// ready asks nothing of the database: clients find their own way, and a recovery must not make every pod unready.
func (m *member) ready(context.Context) error {
	if m.server.Load() == nil {
		return errors.New("the server is not running")
	}
	return nil
}

func (m *member) state(context.Context) (wire.State, error) {
	connection, err := m.volume.connection()
	if err != nil {
		return wire.State{}, err
	}
	state := wire.State{Hostname: m.Hostname, Release: m.Image.Release, Connection: connection}
	if s := m.server.Load(); s != nil {
		state.Run, state.UptimeSeconds, state.RefusedKnobs = s.run, int64(time.Since(s.started).Seconds()), s.refusedKnobs()
	}
	state.Busy, state.Failure = m.orders.progress()
	state.Used, err = m.volume.isUsed()
	return state, err
}

func (m *member) join(_ context.Context, join wire.Join) error {
	m.joining.Lock()
	defer m.joining.Unlock()
	have, err := m.volume.connection()
	switch {
	case err != nil:
		return err
	case join.For != m.Hostname:
		return m.notForMe(join.For)
	case have.Equal(join.Connection):
		return nil
	case !have.IsZero() && have.Description != join.Connection.Description:
		return fmt.Errorf("this member belongs to database %s", have.Description)
	}
	if err := m.volume.setConnection(join.Connection); err != nil {
		return err
	}
	select {
	case m.joined <- struct{}{}:
	default:
	}
	return nil
}

func (m *member) notForMe(meant string) error {
	return fmt.Errorf("this is %s, not %s", m.Hostname, meant)
}

func (a *Agent) say(format string, args ...any) {
	fmt.Fprintf(a.Log, "theseus-agent: "+format+"\n", args...)
}
