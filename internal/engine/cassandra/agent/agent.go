// Package cassandraagent runs a Cassandra server inside its pod.
package cassandraagent

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine/cassandra/agent/jolokia"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

const jolokiaPort = 8778

// Identity is a member's place in its cluster.
type Identity struct {
	// Hostname is the pod's DNS name.
	Hostname                  string
	Cluster, Datacenter, Rack string
}

// Agent looks after one server.
type Agent struct {
	agent.Pod
	Identity
	Image Image
	// Jolokia is the path of the jar, and TempDir a folder on disk.
	Jolokia, TempDir string
	// Env is added to the server's environment.
	Env []string
	// Bind is the one address to use, even for what a pod keeps on loopback. Empty means as in a pod.
	Bind string
	// Resolve looks up a seed.
	Resolve func(ctx context.Context, name string) ([]netip.Addr, error)
	Log     io.Writer
}

// New returns the agent of a pod.
func New(pod agent.Pod, id Identity, image Image) *Agent {
	return &Agent{
		Pod: pod, Identity: id, Image: image,
		Jolokia: filepath.Join(agent.BinDir, wire.JolokiaJar), TempDir: os.TempDir(), Log: os.Stdout,
		Resolve: func(ctx context.Context, name string) ([]netip.Addr, error) {
			return net.DefaultResolver.LookupNetIP(ctx, "ip", name)
		},
	}
}

// member is one run of an agent, in which the server is started at most once.
type member struct {
	*Agent
	ip netip.Addr
	// roleSuffix is empty unless the cluster is an adopted one. It is set before the server starts.
	roleSuffix string
	volume     *volume
	jmx        jolokia.Client
	keeper     *agent.Keeper
	errors     errorLog
	places     places
	layouts    layouts
	tasks      tasks
	logins     logins

	// joined is closed, under joining, once the server is to start.
	joined  chan struct{}
	joining sync.Mutex
	// lending is held while a backup reads a snapshot.
	lending sync.Mutex
	// server is nil until its process begins.
	server atomic.Pointer[server]
	// problem is the last reason for which the member is not Secured.
	problem atomic.Pointer[string]
}

// server is what holds for the life of one process.
type server struct {
	started       time.Time
	compatibility wire.Compatibility
	tls           bool
	// certificate is the one that it has loaded. Only the Keeper uses it.
	certificate credentials.Certificate
	// up is true once it has been seen past Starting.
	up atomic.Bool
	// askedToLeave is true once it has been given a Decommission.
	askedToLeave atomic.Bool
}

// Serve runs the server, once it may, until it exits. It drains and stops it when ctx is done.
func (a *Agent) Serve(ctx context.Context) error {
	m, err := a.newMember()
	if err != nil {
		return err
	}
	defer m.tasks.stop()
	stopAPI, err := m.api().Listen(hostPort(a.Bind, agent.Port))
	if err != nil {
		return err
	}
	defer stopAPI()
	stopMetrics, err := agent.Listen(hostPort(a.Bind, wire.MetricsPort), m.metrics())
	if err != nil {
		return err
	}
	defer stopMetrics()
	stopForwarding, err := a.KeepUsualPort(a.Bind, wire.Port)
	if err != nil {
		return err
	}
	defer stopForwarding()
	select {
	case <-ctx.Done():
		return nil
	case <-m.joined:
		return m.run(ctx)
	}
}

func (a *Agent) newMember() (*member, error) {
	ip, err := netip.ParseAddr(a.IP)
	if err != nil {
		return nil, err
	}
	volume, err := openVolume(a.DataDir)
	if err != nil {
		return nil, err
	}
	marks := volume.read()
	if err := marks.checkReadableBy(a.Image.Release); err != nil {
		return nil, err
	}
	m := &member{Agent: a, ip: ip, volume: volume, joined: make(chan struct{})}
	m.jmx = jolokia.Client{Address: hostPort(a.loopback(), jolokiaPort), User: wire.ControlUser, Password: rand.Text()}
	m.keeper = &agent.Keeper{Pod: a.Pod, Apply: m.applyCredentials, Log: a.Log}
	if marks.wasNormal() && !marks.Leaving {
		close(m.joined)
	}
	return m, nil
}

func (m *member) api() agent.API {
	return agent.API{
		ControlPassword: m.ControlPassword,
		Ready:           m.ready,
		Reads: map[string]http.Handler{
			wire.StatePath:    agent.JSON(m.state),
			wire.LayoutPath:   agent.JSON(m.layout),
			wire.SurveyPath:   http.HandlerFunc(m.serveSurvey),
			agent.ReceiptPath: agent.JSON(m.keeper.Receipt),
		},
		Orders: map[string]http.Handler{
			wire.JoinPath:     agent.Order(m.join),
			wire.SeedsPath:    agent.Order(m.setSeeds),
			wire.TaskPath:     agent.Order(m.take),
			wire.SnapshotPath: http.HandlerFunc(m.lendSnapshot),
		},
	}
}

func (a *Agent) serverPort() int { return cmp.Or(a.AnnouncedPort, wire.Port) }

func (a *Agent) loopback() string { return cmp.Or(a.Bind, "127.0.0.1") }

func (a *Agent) say(format string, args ...any) {
	fmt.Fprintf(a.Log, "theseus-agent: "+format+"\n", args...)
}

func hostPort(host string, port int) string { return net.JoinHostPort(host, strconv.Itoa(port)) }

// background runs the jobs until stop is called, which waits for them.
func background(ctx context.Context, jobs ...func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	for _, job := range jobs {
		running.Go(func() { job(ctx) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}
