package planner

import (
	"cmp"
	"maps"
	"slices"

	"theseus.dev/theseus/internal/safety"
)

// patienceSeconds is how long a host that is to go must be out before it is taken for dead.
const patienceSeconds = 60

var noFacts Facts

// read enters an observation in a copy of the record.
func read(spec Spec, world World) *planner {
	p := &planner{spec: spec.withMachines(&world.Record), World: world, ailments: map[string]string{}, booked: map[*Host]bool{}}
	p.Record, p.health = world.Record.enrol(p.spec), make(map[string]safety.Health, len(p.spec.order))
	p.window.Next = spec.NextWindow
	p.Record.Bastion = cmp.Or(p.Bastion, p.Record.Bastion)
	for _, h := range p.hosts(p.answers) {
		p.enterFacts(h)
	}
	p.byAddress, p.balancers = make(map[string]*Host, len(p.Record.Hosts)), p.hosts((*Host).isBalancer)
	p.readReboots()
	for _, h := range p.Record.Hosts {
		p.byAddress[h.Address] = h
		health, ailment := p.examine(h)
		if p.health[h.Address] = health; ailment != "" {
			p.ailments[h.Address] = ailment
		}
		h.Joined = h.Joined || (p.up(h) && !p.busy(h))
		if p.serves(h) { // an expulsion that did not happen is decided anew
			h.Leaving, h.Drained = false, false
		}
		h.Retiring = h.Retiring && p.going(h)
		p.stamp(&h.SilentSince, p.isMissed(h))
		p.stamp(&h.FailingSince, p.facts(h).Job.Failure != "")
		p.stamp(&h.DownSince, h.Joined && !p.up(h))
	}
	p.service = maps.Clone(p.health)
	for _, h := range p.hosts(not((*Host).isWorker)) {
		if p.granted(h) && p.busy(h) {
			p.service[h.Address] = safety.Unready
		} else if p.serves(h) {
			p.service[h.Address] = safety.Up
		}
	}
	p.endGrants()
	p.rules = p.readRules()
	p.readCrews()
	p.readRecovery()
	return p
}

// isMissed is false if all hosts of a cluster are silent, since the fault may then be ours.
func (p *planner) isMissed(h *Host) bool {
	return (h.Begun || h.Machine != "") && !p.answers(h) && (len(p.Facts) > 0 || !p.Record.Formed)
}

func (p *planner) stamp(since *int64, holds bool) {
	if *since = cmp.Or(*since, p.Time); !holds {
		*since = 0
	}
}

// enterFacts also takes back a host that has our claim and that the record has forgotten.
func (p *planner) enterFacts(h *Host) {
	facts := p.facts(h)
	h.Pinned = facts.HostKey
	if facts.Foreign != "" {
		return
	}
	h.Version, h.Serves, h.Forwards = facts.Marks.Control, facts.Marks.Balancing.Endpoints, facts.Marks.Balancing.apiServers()
	if facts.Claimed && !h.Begun {
		h.Begun, h.Role = true, cmp.Or(facts.Marks.Role, h.Role)
		if h.isNode() {
			h.Node = facts.Hostname
		}
	}
	p.enterFounding(h)
	if p.Record.Formed && h.Version != "" && compareVersions(h.Version, p.Record.Version) > 0 {
		p.Record.Version = h.Version // the record has been restored from before an upgrade
	}
}

func (p *planner) enterFounding(h *Host) {
	switch r, facts := &p.Record, p.facts(h); {
	case !h.isControl() || !p.installed(h):
	case !r.Formed:
		r.Formed, r.Founder, r.Version, r.Endpoint, r.Restored = true, "", facts.Marks.Control, facts.Endpoint, facts.Marks.Seed
	case r.Founder == h.Address && facts.Marks.Seed == r.Seed.ID:
		r.Founder = ""
	}
}

// endGrants frees a host only when it is seen healthy with nothing left to do, or is gone.
func (p *planner) endGrants() {
	p.Record.Ledger = slices.DeleteFunc(p.Record.Ledger, func(grant safety.Grant) bool {
		h := p.byAddress[grant.Member]
		if h == nil {
			return true
		}
		h.Draining = h.Draining && (!p.up(h) || p.busy(h) || p.restartReason(h) != "")
		return p.up(h) && !p.busy(h) && !h.Draining
	})
}
