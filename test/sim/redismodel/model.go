// Package redismodel is Redis and Valkey Cluster as the simulation sees them. Its servers do what
// they are told, as real ones would, however unwise that is.
package redismodel

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/test/sim"
)

// Model implements sim.Model.
type Model struct {
	*sim.Env
	// servers are the running processes, oldest first.
	servers []*server
	disks   map[string]*node
	// nodes holds every identity there has been, at its index.
	nodes []*node
	jobs  []*job
	// written is every key that a client has written, and acked those that must not be lost.
	written, acked keys

	// gossip is the chance that news crosses a link in one tick, and load that a client writes.
	gossip, load float64
	syncTime     time.Duration
	// batches are the numbers of slots that one pass may move.
	batches []int
	// demotes makes every source that a job empties a replica of the target. Servers do so only
	// now and then, and the planner must cope with both.
	demotes bool
}

// New returns a model without servers, and without clients.
func New(env *sim.Env) *Model {
	return &Model{
		Env: env, disks: map[string]*node{}, batches: []int{planner.SlotCount},
		gossip: sim.Pick(env, 0.15, 0.5, 1), syncTime: sim.Pick(env, sim.Tick, 2*time.Second, 6*time.Second),
	}
}

// Subject implements sim.Subject.
func Subject(env *sim.Env) (sim.Model, sim.User) {
	m := New(env)
	m.load, m.demotes = 0.5, env.Chance(0.5)
	m.batches = append(m.batches, 1500, 4000)
	return m, &user{Env: env}
}

// Boot implements sim.Model. It does the agent's part too.
func (m *Model) Boot(site sim.Site) (sim.Server, *sim.Exit) {
	n := m.disks[site.Disk]
	isNew := n == nil
	software, exit := check(site)
	switch {
	case n != nil && !n.persistent && n.isPrimary() && (len(n.self.slots) > 0 || len(n.importing) > 0):
		return nil, &sim.Exit{Code: agent.ExitNeedsNewPod, Message: "this primary has no volume and lost its data"}
	case exit != nil:
		return nil, exit
	case n == nil:
		n = m.newNode(site)
	case n.persistent && !reads(software, n.writer):
		return nil, &sim.Exit{Code: 1, Message: "cannot read the data of " + n.writer.String()}
	}
	s := &server{node: n, model: m, ip: site.IP, software: software, settings: plan.Settings{}, electAt: never, syncAt: never}
	maps.Copy(s.settings, site.Settings)
	s.history, s.refusesReplicas = s, isNew
	s.start()
	return s, nil
}

// Try implements sim.Model.
func (m *Model) Try(site sim.Site) sim.Exit {
	software, exit := check(site)
	if exit != nil {
		return *exit
	}
	report, _ := json.Marshal(software) // a struct of strings and numbers always encodes
	return sim.Exit{Message: string(report)}
}

func check(site sim.Site) (planner.Software, *sim.Exit) {
	software, known := releases[site.Image]
	if !known {
		return software, &sim.Exit{Code: 1, Message: "the image has no server"}
	}
	if slices.Contains(slices.Collect(maps.Values(site.Settings)), refusedValue) {
		return software, &sim.Exit{Code: 1, Message: "bad directive"}
	}
	return software, nil
}

// Erase implements sim.Model.
func (m *Model) Erase(disk string) {
	if n := m.disks[disk]; n != nil {
		n.keys = keys{}
		delete(m.disks, disk)
	}
}

// Step implements sim.Model.
func (m *Model) Step() {
	for _, s := range m.servers {
		if !s.frozen {
			s.finishLoading()
			s.exchange()
			s.replicate()
			s.stand()
			s.updateState()
		}
	}
	m.stepJobs()
	if m.Chance(m.load) {
		m.Write(m.IntN(Buckets))
	}
	if lost := m.acked.minus(m.held(func(*node) bool { return true })); !lost.empty() {
		m.Failf("data dropped: no copy is left of %s", lost)
	}
}
