package planner

import (
	"slices"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/plan"
)

// MachineStepKind is something that is done in the management cluster for one machine.
type MachineStepKind string

// The kinds.
const (
	// Create and Destroy start a pod that runs OpenTofu to its end, whatever becomes of the operator.
	Create  MachineStepKind = "create"
	Destroy MachineStepKind = "destroy"
	// Tidy deletes that pod once it has ended, and Discard the state of a machine that is destroyed.
	Tidy    MachineStepKind = "tidy"
	Discard MachineStepKind = "discard"
	// Note and Abandon are carried out by the record alone.
	Note    MachineStepKind = "note"
	Abandon MachineStepKind = "abandon"
)

// MachineStep makes or unmakes a machine.
type MachineStep struct {
	Kind    MachineStepKind
	Machine *Machine
	Reason  string
	// Template is what to order. It is nil for a machine that has been ordered.
	Template *v1alpha1.Machine
	// Pod is the UID of the one to tidy.
	Pod string
}

// Summary implements plan.Step.
func (s MachineStep) Summary() plan.Summary {
	return plan.Summary{Action: string(s.Kind), Member: s.Machine.Name, Zone: s.Machine.Zone, Reason: s.Reason, Irreversible: s.Kind == Destroy}
}

// tend takes a machine its next step from the decision for it to its end. No run is ever cancelled.
func (p *planner) tend(m *Machine) plan.Decision {
	run, observed := p.Runs[m.Name]
	switch {
	case m.AtRest():
		return p.awaitOwnAddress(m)
	case !observed && m.Ordered:
		return plan.Await("the state of machine " + m.Name + " has yet to be read")
	case run.Running:
		return together(plan.Await("OpenTofu is running for machine "+m.Name), p.runFailure(m))
	case run.Damage != "" && (m.Going == "" || !slices.Contains(p.spec.AbandonMachines, m.Name)):
		return plan.Block(plan.ReasonBadSecret, "machine "+m.Name+": "+run.Damage)
	case m.Going != "":
		return p.unmake(m, run)
	case run.Made == nil && m.Address == "":
		return p.create(m, run, "for pool "+string(m.Pool))
	case m.Address == "":
		m.Address, m.User, m.Port, m.HostKey, m.MadeAt = run.Made.Address, run.Made.User, run.Made.Port, run.Made.HostKey, p.Time
	}
	if m.Settled = run.Pod == ""; !m.Settled {
		return tidy(m, run)
	}
	return note(m)
}

func (p *planner) create(m *Machine, run Run, reason string) plan.Decision {
	step := MachineStep{Kind: Create, Machine: m, Reason: reason}
	if !m.Ordered {
		step.Template = p.spec.poolOf(m).Machine
	}
	return p.launch(step, run)
}

// launch keeps a pod that has failed for a while, for its log and so as not to hammer a cloud.
func (p *planner) launch(step MachineStep, run Run) plan.Decision {
	switch m := step.Machine; {
	case m.Ordered && !run.Ordered:
		return plan.Block(plan.ReasonSecretMissing, "the Secret with the state of machine "+m.Name+" is gone: restore it, or "+howToAbandon)
	case run.Pod != "" && run.Failure != "" && run.Age < restSeconds:
		return p.runFailure(m)
	case run.Pod != "":
		return together(tidy(m, run), p.runFailure(m))
	default:
		return together(plan.Do(step), p.runFailure(m))
	}
}

const howToAbandon = "see to the machine yourself and list it in spec.abandonMachines"

func tidy(m *Machine, run Run) plan.Decision {
	return quietly(plan.Do(MachineStep{Kind: Tidy, Machine: m, Pod: run.Pod}), "clearing away the pod of machine "+m.Name)
}

func (p *planner) runFailure(m *Machine) plan.Decision {
	run := p.Runs[m.Name]
	if run.Failure == "" {
		return plan.Decision{}
	}
	message := "the module has failed for machine " + m.Name + ", and will be tried again: " + run.Failure
	if run.Unsure {
		message += "; a run was cut short, so the machine may exist outside its state: if so delete it, or " + howToAbandon
	}
	return p.failing(m.FailingSince, ReasonModuleFailed, message)
}

// unmake destroys a machine only when it has left its cluster, and nothing is known to be on its disks.
func (p *planner) unmake(m *Machine, run Run) plan.Decision {
	holder := p.byAddress[m.Address]
	switch m.Destroyed = m.Destroyed || run.Destroyed; {
	case m.Destroyed:
		return p.clearAway(m, run)
	case !m.Ordered:
		p.forgetMachine(m)
		return note(m)
	case p.hostOf(m) != nil:
		return plan.Decision{}
	case slices.Contains(p.spec.AbandonMachines, m.Name):
		p.forgetMachine(m)
		return plan.Do(MachineStep{Kind: Abandon, Machine: m, Reason: "is in spec.abandonMachines, so it is not destroyed"})
	case holder != nil && p.going(holder):
		return plan.Decision{} // or the next new machine could be given that address too
	case holder != nil && holder.Machine == "" && !p.spec.Dissolve:
		return plan.Block(plan.ReasonInvalidSpec, "machine "+m.Name+" is to be destroyed, and its address "+m.Address+" is listed: to keep it, list it in spec.abandonMachines")
	case run.Unsure:
		return p.create(m, run, "finishes a run that was cut short, so that all of it can be destroyed")
	}
	if !m.Destroying && !p.spec.Dissolve {
		if d := plan.First(func() plan.Decision { return p.guardVolumes(m.Name, m.Node) }, func() plan.Decision { return p.awaitVolumes(m) }); !d.Idle() {
			return d
		}
	}
	m.Destroying = true
	return p.launch(MachineStep{Kind: Destroy, Machine: m, Reason: m.Going}, run)
}

// clearAway deletes what is left of a machine that is destroyed.
func (p *planner) clearAway(m *Machine, run Run) plan.Decision {
	switch gone := (&Host{Host: m.Host, Machine: m.Name, Node: m.Node}); {
	case run.Ordered:
		return quietly(plan.Do(MachineStep{Kind: Discard, Machine: m}), "deleting the state of machine "+m.Name)
	case p.hasStrayNode(m):
		return quietly(plan.Do(DeleteNode{Host: gone, UID: p.node(gone).UID, Reason: "has been destroyed"}), "deleting Node "+m.Node)
	}
	p.forgetMachine(m)
	return note(m)
}

// hasStrayNode tells a machine that came back after it was given up, so that its kubelet registered again.
func (p *planner) hasStrayNode(m *Machine) bool {
	return p.API != nil && p.API.Nodes[m.Node] != nil && p.API.Nodes[m.Node].Fresh && !p.spec.Dissolve &&
		p.find(func(h *Host) bool { return h.Node == m.Node }) == nil
}

func (p *planner) forgetMachine(m *Machine) {
	p.Record.Machines = slices.DeleteFunc(p.Record.Machines, func(other *Machine) bool { return other == m })
}

func (p *planner) awaitOwnAddress(m *Machine) plan.Decision {
	if holder := p.byAddress[m.Address]; holder != nil && holder.Machine != m.Name {
		return plan.Block(ReasonModuleFailed, "machine "+m.Name+" has the address "+m.Address+", which is also that of a host of pool "+string(holder.Pool))
	}
	return plan.Decision{}
}
