package planner

import (
	"cmp"
	"slices"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/plan"
)

// recovery returns the latest that is asked for.
func (p *planner) recovery() (plan.Task, bool) {
	for _, task := range slices.Backward(p.Tasks) {
		if isRecovery(task) {
			return task, true
		}
	}
	return plan.Task{}, false
}

// readRecovery decides anew on one that has touched nothing. One that has goes on to its end, unless a later one takes its place.
func (p *planner) readRecovery() {
	r := &p.Record
	if r.Formed && r.Founder != "" && (!r.Seed.Sown || p.isQuorumBack()) {
		for _, h := range p.hosts(p.isLeftBehind) {
			h.Superseded = ""
		}
		r.Founder, r.Seed = "", Seed{}
	}
	for _, h := range p.hosts(p.inEtcd, func(*Host) bool { return r.Founder == "" }) {
		h.Superseded = ""
	}
	if task, asked := p.recovery(); asked && task.ID != r.Seed.ID && p.objection(task) == "" {
		r.Founder, r.Seed = task.Members[0], Seed{ID: task.ID}
		if task.Backup != "" {
			r.Seed.Origin, r.Seed.Backup = "Backup "+task.Backup, task.Backup
		}
	}
}

func (p *planner) isLeftBehind(h *Host) bool { return h.Superseded == p.Record.Seed.ID }
func (p *planner) isQuorate(h *Host) bool    { return p.facts(h).Quorate }

// isQuorumBack is true only while the founder's job has yet to begin, as after an order that was lost.
func (p *planner) isQuorumBack() bool {
	founder := p.byAddress[p.Record.Founder]
	last := p.facts(founder).Job
	untouched := p.installed(founder) && !last.Running && (last.Kind != Found || last.Failure == "")
	return untouched && (p.isQuorate(founder) || p.find(p.isLeftBehind, p.isQuorate) != nil)
}

// objection says why a recovery may not begin.
func (p *planner) objection(task plan.Task) string {
	h := p.find(func(h *Host) bool { return slices.Contains(task.Members, h.Address) })
	switch {
	case !p.Record.Formed:
		return "the cluster has not been created yet"
	case p.Etcd != nil || p.find(p.isQuorate) != nil:
		return "etcd has a quorum, so there is nothing to recover"
	case h == nil || !h.isControl() || p.going(h):
		return "spec.member: is not listed in a control-plane pool: name a host that is"
	case !p.usable(h):
		return h.Address + " " + p.ailments[h.Address]
	case task.Backup == "" && !p.installed(h) && !p.facts(h).SetAside:
		return h.Address + " has no data of etcd's: name a host that has, or a backup"
	}
	return ""
}

// recover makes the founder the only host that is believed. The others then join it as new ones do, and
// the endpoint moves by the usual rules.
func (p *planner) recover() plan.Decision {
	founder := p.byAddress[p.Record.Founder]
	d := p.awaitHost(founder)
	if p.usable(founder) && !p.busy(founder) {
		founder.Node = cmp.Or(founder.Node, p.facts(founder).Hostname)
		d = p.sow(founder, founder.Local())
	}
	if seed := p.Record.Seed; seed.Sown {
		for _, h := range p.hosts((*Host).isControl, begun) {
			h.Joined, h.Superseded = false, cmp.Or(h.Superseded, seed.ID)
		}
		founder.Joined, founder.Superseded = true, ""
	}
	return d
}

func (p *planner) recoveryStatus(task plan.Task) v1alpha1.TaskStatus {
	status, r := v1alpha1.TaskStatus{Run: task.ID, Left: 1}, p.Record
	switch latest, _ := p.recovery(); {
	case task.ID == r.Seed.ID && r.Founder == "" && p.API != nil && p.outage() == "":
		status.Left = 0
	case task.ID == r.Seed.ID:
	case task.ID != latest.ID:
		status.Failure = "a later Recover has taken its place"
	default:
		status.Failure = p.objection(task)
	}
	return status
}
