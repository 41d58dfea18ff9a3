package planner

import (
	"cmp"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/plan"
)

// source prefers a host that no change is about to stop.
func (p *planner) source() string {
	if h := p.survivor(nil); h != nil && p.up(h) && !p.busy(h) && !p.booked[h] && p.Record.Founder == "" {
		return h.Address
	}
	return ""
}

// followRestore lets a new cluster change its mind until it has the backup's keys.
func (p *planner) followRestore() plan.Decision {
	switch seed := &p.Record.Seed; {
	case seed.ID == p.spec.Asked:
	case seed.Keyed != "":
		return plan.Block(plan.ReasonRestoreRefused, "the cluster has the keys of "+seed.Origin+": put spec.restore back as it was, or delete the cluster with its Secrets and start again")
	case p.spec.Restore == nil:
		*seed = Seed{}
	default:
		*seed = Seed{ID: p.spec.Asked, Origin: plan.Origin(p.spec.Restore)}
	}
	return plan.Decision{}
}

func (p *planner) refuseRestore() plan.Decision {
	if p.spec.Restore != nil && p.spec.Asked != p.Record.Restored {
		return plan.Block(plan.ReasonRestoreRefused, plan.NeverOverwrites)
	}
	return plan.Decision{}
}

// sow starts etcd on the founder alone, once that has the backup that it is to start from.
func (p *planner) sow(founder *Host, endpoint string) plan.Decision {
	r := &p.Record
	if r.Seed.Origin != "" && p.facts(founder).Seed != r.Seed.ID {
		founder.Begun = true
		return plan.Do(Deliver{Host: founder, Seed: r.Seed, Restore: p.restore()})
	}
	if r.Seed.Sown = r.Formed; r.Seed.Origin != "" {
		r.RestoredFrom = p.facts(founder).SeedURL
	}
	job := p.joinJob(Found, founder, r.Version, r.Version)
	job.Endpoint, job.Seed = endpoint, r.Seed
	for _, h := range p.hosts((*Host).isNode, func(h *Host) bool { return h.Node != "" }) {
		job.Nodes = append(job.Nodes, h.Node)
	}
	if r.Formed {
		job.Reason = "starts etcd alone, from " + cmp.Or(r.Seed.Origin, "its own data")
	}
	return p.start(job)
}

func (p *planner) restore() *v1alpha1.Restore {
	if p.Record.Formed {
		return &v1alpha1.Restore{Backup: v1alpha1.ObjectName(p.Record.Seed.Backup)}
	}
	return p.spec.Restore
}
