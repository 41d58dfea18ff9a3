package planner

import (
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
