// Package cassandramodel is Cassandra and its agents as the simulation sees them. They do what they
// are told, as real ones would, however unwise that is.
package cassandramodel

import (
	"slices"
	"strings"
	"time"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/test/sim"
)

// releases gives that of each image, oldest first in images.
var (
	images   = []string{"cassandra:4.1.10", "cassandra:5.0.8", "cassandra:5.0.9"}
	releases = map[string]string{images[0]: "4.1.10", images[1]: "5.0.8", images[2]: "5.0.9"}
)

const (
	// brokenImage has no server, and a server does not start with badSetting.
	brokenImage = "empty:1"
	badSetting  = "no_such_key"
)

// Model implements sim.Model and sim.Fragile.
type Model struct {
	*sim.Env
	// servers are the running agents, oldest first.
	servers []*server
	disks   map[string]*disk
	// nodes holds every host ID there has been, at its index, and truth the latest news of each.
	nodes []*node
	truth view
	// news counts the announcements.
	news int
	// schemas holds every version, the current one last.
	schemas []schema
	// alteredAt is when the user last changed a keyspace.
	alteredAt time.Duration
	// written is every row that a client has written, and acked those that must not be lost.
	written, acked rows

	// gossip is the chance that news crosses a link in one tick, and load that a client writes.
	gossip, load float64
	// workTime is the most that a start, a stream or a task takes.
	workTime time.Duration
	// consented is true once the user has accepted the irreversible step.
	consented bool
	// fewestWanted is, by datacenter, the fewest nodes that any spec has asked for.
	fewestWanted  map[string]int
	wantedInFirst int
}

// New returns a model without servers, and without clients.
func New(env *sim.Env) *Model {
	return &Model{
		Env: env, disks: map[string]*disk{}, schemas: []schema{firstSchema()}, fewestWanted: map[string]int{}, alteredAt: -1,
		gossip: sim.Pick(env, 0.08, 0.3, 1), workTime: sim.Pick(env, sim.Tick, time.Second, 4*time.Second),
	}
}

// Subject implements sim.Subject.
func Subject(env *sim.Env) (sim.Model, sim.User) {
	m := New(env)
	m.load = 0.3
	return m, &user{Model: m}
}

// Boot implements sim.Model. It starts the agent, which starts the server if it may.
func (m *Model) Boot(site sim.Site) (sim.Server, *sim.Exit) {
	release, known := releases[site.Image]
	if !known {
		return nil, &sim.Exit{Code: 1, Message: "the image has no server"}
	}
	if m.disks[site.Disk] == nil {
		m.disks[site.Disk] = &disk{member: site.Member}
	}
	s := &server{Model: m, disk: m.disks[site.Disk], Agent: sim.NewAgent(m.Env, site), release: release, mode: wire.Waiting}
	if major(release) < major(s.disk.release) {
		return nil, &sim.Exit{Code: 1, Message: "this volume has been run with Cassandra " + s.disk.release + ", so " + release + " cannot read it"}
	}
	s.datacenter, s.rack = v1alpha1.SplitRackGroup(site.Group)
	m.servers, s.disk.server = append(m.servers, s), s
	if s.disk.wasNormal && !s.disk.leaving {
		s.start()
	}
	m.Changed()
	return s, nil
}

func major(release string) string {
	number, _, _ := strings.Cut(release, ".")
	return number
}

// Try implements sim.Model.
func (m *Model) Try(site sim.Site) sim.Exit {
	if release, known := releases[site.Image]; known {
		return sim.Exit{Message: release}
	}
	return sim.Exit{Code: 1, Message: "the image has no server"}
}

// Erase implements sim.Model.
func (m *Model) Erase(name string) {
	if d := m.disks[name]; d != nil {
		d.rows, d.erased = rows{}, true
		delete(m.disks, name)
		m.judgeData()
	}
}

// Step implements sim.Model.
func (m *Model) Step() {
	for _, s := range slices.Clone(m.servers) {
		if !s.Frozen && s.Exit == nil {
			s.step()
		}
	}
	m.forgetFailedJoins()
	if m.Chance(m.load) {
		m.write()
	}
}
