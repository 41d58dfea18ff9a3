package planner

import (
	"slices"

	"theseus.dev/theseus/internal/safety"
)

func (p *planner) hosts(tests ...func(*Host) bool) []*Host { return filter(p.Record.Hosts, tests...) }
func (p *planner) find(tests ...func(*Host) bool) *Host    { return first(p.Record.Hosts, tests...) }

// facts returns none for a host that is silent.
func (p *planner) facts(h *Host) *Facts {
	if facts := p.Facts[h.Address]; facts != nil {
		return facts
	}
	return &noFacts
}

func (p *planner) answers(h *Host) bool { return p.Facts[h.Address] != nil }
func (p *planner) up(h *Host) bool      { return p.health[h.Address] == safety.Up }
func (p *planner) busy(h *Host) bool    { return p.facts(h).Job.Running }

// usable tells a host that may be given a job.
func (p *planner) usable(h *Host) bool {
	return p.answers(h) && p.facts(h).Unfit == "" && p.facts(h).Foreign == ""
}

// installed tells a host that has finished joining in its role.
func (p *planner) installed(h *Host) bool { return p.usable(h) && p.facts(h).Marks.Role == h.Role }

// serves tells a voter whose etcd and API server are well, whatever ails its Node.
func (p *planner) serves(h *Host) bool {
	return h.isControl() && p.installed(h) && p.facts(h).Problem == "" && p.votes(h)
}

func (p *planner) going(h *Host) bool {
	l, listed := p.spec.listed[h.Address]
	return h.Leaving || !listed || l.pool.Role != h.Role
}

func (p *planner) staying(h *Host) bool { return !p.going(h) }

// lingers tells a host that is to go, once a maintenance window opens.
func (p *planner) lingers(h *Host) bool {
	return p.spec.NextWindow != "" && p.going(h) && !h.Retiring && !h.Leaving
}

func (p *planner) granted(h *Host) bool {
	_, granted := p.Record.Ledger.Find(h.Address)
	return granted
}

// lost tells a host that can no longer be reset, and that the cluster does not hear from either.
func (p *planner) lost(h *Host) bool {
	gone := p.facts(h).Foreign != "" || p.hasLasted(h.SilentSince)
	// A balancer has no kubelet to speak for it, and may hold the virtual IP.
	return gone && !p.isHeard(h) && (h.isNode() || p.Silent[h.Address].Reason != ReasonLoginRefused)
}

// isHeard tells a host whose kubelet reports, whether or not Theseus can reach it.
func (p *planner) isHeard(h *Host) bool { return p.node(h) != nil && p.node(h).Ready }

func (p *planner) hasLasted(since int64) bool { return since != 0 && p.Time-since >= patienceSeconds }

func (p *planner) node(h *Host) *Node {
	if p.API == nil {
		return nil
	}
	return p.API.Nodes[h.Node]
}

func (p *planner) member(h *Host) *Member {
	if p.Etcd == nil {
		return nil
	}
	if i := slices.IndexFunc(p.Etcd.Members, func(m Member) bool { return m.Address == h.Address }); i >= 0 {
		return &p.Etcd.Members[i]
	}
	return nil
}

func (p *planner) inEtcd(h *Host) bool { return p.member(h) != nil }
func (p *planner) votes(h *Host) bool  { return p.inEtcd(h) && !p.member(h).Learner }
func (p *planner) leads(h *Host) bool  { return p.inEtcd(h) && p.member(h).Leader }
