package planner

import (
	"slices"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/internal/safety"
)

// Outcome is what may start now, with the intent that must be stored first.
type Outcome struct {
	plan.Verdict
	Record Record
	Rules  safety.Rules
	Tasks  []v1alpha1.TaskStatus
	// Doings are by the names of hosts and machines.
	Doings func() map[string]Doing
	// Unavailable says why the API does not answer at its endpoint.
	Unavailable string
	// Source is the host that a backup would be read from now, if there is any.
	Source string
}

// planner makes one decision. It writes intent into its own copy of the record.
type planner struct {
	spec Spec
	World
	// ailments says, by address, why a host is not up.
	ailments map[string]string
	// service is health as a removal sees it.
	health, service map[string]safety.Health
	rules           safety.Rules
	// These spare a pass over all hosts for each of them.
	byAddress map[string]*Host
	balancers []*Host
	// reboots are the tasks that ask for one, oldest first. unrebooted holds the hosts that still owe the first.
	reboots    []plan.Task
	unrebooted map[string]bool
	// crews are the pools that make their machines, and outgoing names the machines that are to be replaced.
	crews    []*crew
	outgoing map[string]bool
	machines map[string]*Machine
	// closing is true once no pod is to start on an outgoing machine.
	closing bool
	// emptying is true if this decision is about to retire a host that has workloads.
	emptying bool
	window   plan.Window
	// booked holds the hosts that this decision has given a job.
	booked map[*Host]bool
}

// Next plans and gates. It changes neither of its arguments.
func Next(spec Spec, world World) Outcome {
	p := read(spec, world)
	d := p.decide()
	if spec.Paused && !spec.Dissolve && !d.Idle() {
		p, d = read(spec, world), plan.WaitFor(plan.Held, plan.ReasonPaused, "spec.paused is set")
	}
	return Outcome{
		Verdict: plan.Verdict{Decision: d, Ledger: p.Record.Ledger, Health: p.health},
		Record:  p.Record, Rules: p.rules, Tasks: p.taskStatus(), Doings: p.doings, Unavailable: p.outage(), Source: p.source(),
	}
}

func (p *planner) decide() plan.Decision {
	switch {
	case p.spec.Dissolve:
		return together(p.dissolve(), p.provide())
	case !p.Record.Formed:
		return together(p.found(), p.provide())
	case p.Record.Founder != "":
		return together(p.recover(), p.balance())
	case p.Etcd == nil || p.API == nil:
		return together(p.renew(), p.balance(), p.awaitControlPlane())
	}
	if h := p.find(p.hasOtherEtcd); h != nil {
		return plan.Block(plan.ReasonUnsafe, h.Address+" has a healthy etcd that is not that of the other hosts, as after a restore: stop it on the hosts whose data is to go")
	}
	// What needs no order goes on beside the rest, so that trouble with one host holds up no other.
	d := together(p.removeLost(), p.joinWorkers(), p.inOrder(), p.balance(), p.coverEndpoints(), p.reconnect(), p.renew(), p.redress(), p.installNetwork())
	d = together(d, p.refuseRestore(), p.installTheseus(), p.provide(), each(p.hosts(p.staying, p.isRefused), p.awaitHost))
	if len(d.Steps)+len(d.Upkeep) > 0 || (d.Wait != nil && d.Wait.Kind != plan.Held) {
		return d
	}
	return together(d, plan.First(p.awaitHosts, p.awaitEndpoint, p.awaitNetwork, p.awaitTheseus, p.window.Await))
}

// inOrder is the procedure: add, move the endpoint, remove, and only then update what is left.
func (p *planner) inOrder() plan.Decision {
	return plan.First(
		p.awaitControlJobs,
		p.dropBrokenMembers,
		p.joinControl,
		p.awaitNewcomers,
		p.moveEndpoint,
		p.removeThenUpdate,
	)
}

// removeThenUpdate does not wait with an update for a removal of workers that cannot begin.
func (p *planner) removeThenUpdate() plan.Decision {
	d := p.remove()
	stuck := d.Wait != nil && d.Wait.Kind != plan.Progress && len(d.Steps) == 0 &&
		p.find(p.going, func(h *Host) bool { return !h.isWorker() || (h.Retiring && p.answers(h)) }) == nil
	if !d.Idle() && !stuck {
		return d
	}
	return together(d, plan.First(p.awaitReplacements, p.update, p.dropOldNames))
}

// together starts the steps of all decisions, and reports the gravest of their waits.
func together(decisions ...plan.Decision) (all plan.Decision) {
	gravity := []plan.WaitKind{plan.Held, plan.Progress, plan.Trouble, plan.Blocked}
	for _, d := range decisions {
		all.Steps, all.Upkeep = append(all.Steps, d.Steps...), append(all.Upkeep, d.Upkeep...)
		if d.Wait != nil && (all.Wait == nil || slices.Index(gravity, d.Wait.Kind) > slices.Index(gravity, all.Wait.Kind)) {
			all.Wait = d.Wait
		}
	}
	return all
}

// each decides for all the subjects together.
func each[T any](subjects []*T, decide func(*T) plan.Decision) (all plan.Decision) {
	for _, subject := range subjects {
		all = together(all, decide(subject))
	}
	return all
}

// quietly keeps a decision's steps out of previews and status.
func quietly(d plan.Decision, message string) plan.Decision {
	if len(d.Steps) == 0 {
		return d
	}
	return together(plan.Decision{Upkeep: d.Steps, Wait: d.Wait}, plan.Await(message))
}

func trouble(reason plan.Reason, message string) plan.Decision {
	return plan.WaitFor(plan.Trouble, reason, message)
}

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
