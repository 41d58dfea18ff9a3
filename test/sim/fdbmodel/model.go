// Package fdbmodel is FoundationDB and its agents as the simulation sees them. They do what they
// are told, as real ones would, however unwise that is.
package fdbmodel

import (
	"cmp"
	"slices"
	"time"

	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/test/sim"
)

// The images, and the knobs that go wrong.
const (
	Image        = repository + "7.3.63"
	PatchedImage = repository + "7.3.79"
	// NextImage has a new protocol.
	NextImage   = repository + "7.4.5"
	brokenImage = "empty:1"
	repository  = "foundationdb/foundationdb:"

	// A server only warns of UnknownKnob, and dies of fatalKnob.
	UnknownKnob = "no_such_knob"
	fatalKnob   = "page_cache_4k"
)

var images = []string{Image, PatchedImage, NextImage}

// Model implements sim.Model and sim.Fragile.
type Model struct {
	*sim.Env
	// servers are the running agents, and disks all there have been, both oldest first.
	servers []*server
	disks   []*disk
	// db is nil until it has been created.
	db *database
	// serial makes names unique.
	serial int

	// workTime is the most that a start, a recovery or an order takes, and moveTime the move of a shard.
	workTime, moveTime time.Duration
	// staleness is how long an agent keeps a reading of the database.
	staleness time.Duration
	// flakiness is the chance that an order times out, whether or not it has committed.
	flakiness float64
	movesHeld bool
	// oldClient is true while a client knows only the first protocol.
	oldClient bool
}

// New returns a model without servers.
func New(env *sim.Env) *Model {
	return &Model{
		Env: env, workTime: sim.Pick(env, sim.Tick, time.Second, 4*time.Second), moveTime: sim.Pick(env, time.Second, 8*time.Second, 40*time.Second),
		staleness: sim.Pick(env, 0, 2*time.Second, 15*time.Second), flakiness: sim.Pick(env, 0, 0, 0.2),
	}
}

// Subject implements sim.Subject.
func Subject(env *sim.Env) (sim.Model, sim.User) {
	m := New(env)
	return m, &user{Model: m}
}

// Try implements sim.Model.
func (*Model) Try(site sim.Site) sim.Exit {
	if !slices.Contains(images, site.Image) {
		return sim.Exit{Code: 1, Message: "the image has no server"}
	}
	return sim.Exit{Message: site.Image[len(repository):]}
}

// Boot implements sim.Model. It starts the agent, which starts the server if it has a cluster file.
func (m *Model) Boot(site sim.Site) (sim.Server, *sim.Exit) {
	trial := m.Try(site)
	if trial.Code != 0 {
		return nil, &trial
	}
	d := m.disk(site.Disk)
	if d == nil {
		d = &disk{name: site.Disk, member: site.Member, class: site.Group, struckAt: -time.Hour, forwards: map[string]wire.Connection{}}
		m.disks = append(m.disks, d)
	}
	protocol := trial.Message[:len("7.3")]
	if d.format > protocol {
		return nil, &sim.Exit{Code: 1, Message: "this is a downgrade across protocols: use the newer image"}
	}
	s := &server{Model: m, Agent: sim.NewAgent(m.Env, site), disk: d, release: trial.Message}
	d.server, d.hostname, d.protocol, d.domain = s, s.Hostname, protocol, cmp.Or(site.Flag("zone"), wire.NoZone)
	if site.Settings[wire.SettingByNode] != "" {
		d.domain = site.Node
	}
	if m.servers = append(m.servers, s); !d.file.IsZero() {
		s.start()
	}
	m.Changed()
	return s, nil
}

func (m *Model) disk(name string) *disk {
	if i := slices.IndexFunc(m.disks, func(d *disk) bool { return d.name == name && !d.erased }); i >= 0 {
		return m.disks[i]
	}
	return nil
}

// Erase implements sim.Model.
func (m *Model) Erase(name string) {
	if d := m.disk(name); d != nil {
		d.erased = true
		m.judgeData()
	}
}

// Step implements sim.Model. The database itself notices things once a second.
func (m *Model) Step() {
	for _, s := range m.servers {
		if s.disk.runs() {
			s.step()
		}
	}
	if m.db != nil && m.Time%time.Second == 0 {
		m.db.step()
	}
}

// note is for what an operator could now see.
func (m *Model) note(format string, args ...any) {
	m.Logf(format, args...)
	m.Changed()
}
