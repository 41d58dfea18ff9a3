package planner

import "theseus.dev/theseus/internal/plan"

// restSeconds keeps a job that failed, or that did not help, from being repeated at once.
const restSeconds = 20

// start gives a host that answers a job, or says what it has to finish first.
func (p *planner) start(job Job) (d plan.Decision) {
	h, last := job.Host, p.facts(job.Host).Job
	switch {
	case last.Running || p.booked[h]:
		return p.awaitJob(h)
	case last.ID == job.ID() && last.Age < restSeconds:
		d = plan.Await(h.Address + " has ended its " + string(job.Kind) + " job")
	default:
		h.Begun, p.booked[h], job.After = true, true, last.Serial
		d = plan.Do(job)
	}
	if last.Kind == job.Kind {
		return together(d, p.jobFailure(h))
	}
	return d
}

func (p *planner) awaitJob(h *Host) plan.Decision {
	if p.booked[h] {
		return plan.Await(h.Address + " has other work to do first")
	}
	return together(plan.Await(h.Address+" is running its "+string(p.facts(h).Job.Kind)+" job"), p.jobFailure(h))
}

func (p *planner) jobFailure(h *Host) plan.Decision {
	last := p.facts(h).Job
	if last.Failure == "" {
		return plan.Decision{}
	}
	return p.failing(h.FailingSince, ReasonJobFailed, h.Address+" failed to "+string(last.Kind)+", and will try again: "+last.Failure)
}

// failing stalls by itself, since each new try looks like progress.
func (p *planner) failing(since int64, reason plan.Reason, message string) plan.Decision {
	if p.hasLasted(since) {
		return plan.Block(reason, message)
	}
	return trouble(reason, message)
}
