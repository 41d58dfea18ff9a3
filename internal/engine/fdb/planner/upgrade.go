package planner

import (
	"fmt"
	"slices"
	"strings"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/plan"
)

// crossesProtocols tells that some member could not talk to one that ran the wanted image.
func (p *planner) crossesProtocols() bool {
	wanted := p.candidate()
	return slices.ContainsFunc(p.cluster.Members, func(m *plan.Member) bool {
		return !p.neverRan(m) && plan.CompareReleases(p.release(m), wanted) < 0
	})
}

// upgradeHasBegun goes by intent, which is on record before any pod is deleted, and needs no database.
func (p *planner) upgradeHasBegun() bool {
	return slices.ContainsFunc(p.cluster.Members, func(m *plan.Member) bool {
		return m.Identity != "" && (m.Template == p.targets[m.Group].Template || (m.Pod != nil && m.Pod.Image == p.spec.Image))
	})
}

// laggards include the leavers, which could not hand over their data across protocols.
func (p *planner) laggards() []*plan.Member {
	return p.filter(func(m *plan.Member) bool {
		return m.In(plan.Starting, plan.Running, plan.Stuck) && m.Pod.Image != p.spec.Image
	})
}

// upgrade takes all members to a new protocol at once.
func (p *planner) upgrade() plan.Decision {
	if !p.changesImage() {
		return plan.Decision{}
	}
	if d := p.checkImage(); !d.Idle() || !p.crossesProtocols() {
		return d
	}
	if d := plan.First(p.askConsent, p.refuseOtherChanges); !d.Idle() || p.l.Defers("all members have yet to switch to FoundationDB "+p.candidate()) {
		return d
	}
	return plan.First(p.refuseOldClients, p.stage, p.awaitCalm, p.switchAll)
}

// finishUpgrade waits for nothing: the members that have switched cannot go back.
func (p *planner) finishUpgrade() plan.Decision {
	if !p.crossesProtocols() || !p.upgradeHasBegun() {
		return plan.Decision{}
	}
	return plan.First(p.checkImage, p.askConsent, p.refuseOldClients, p.switchAll, p.l.AwaitHealth)
}

func (p *planner) askConsent() plan.Decision {
	updates, wanted := p.spec.Updates, p.candidate()
	change := "FoundationDB " + wanted + " has a new protocol, so all members switch together"
	switch {
	case updates.Batch == v1alpha1.BatchNone:
		return plan.WaitFor(plan.Held, plan.ReasonReportOnly, "spec.updates.batch is None: "+change)
	case updates.Canary != nil:
		return plan.WaitFor(plan.Held, plan.ReasonCanary, "spec.updates.canary is set, but "+change)
	case !updates.AllowDowntime:
		return plan.Block(plan.ReasonUnsafe, change+", with no way back; spec.updates.allowDowntime accepts the outage")
	case updates.AcceptIrreversible != "" && !plan.SameVersion(updates.AcceptIrreversible, wanted):
		return plan.Block(plan.ReasonIrreversible, fmt.Sprintf("spec.updates.acceptIrreversible is %s, but %s", updates.AcceptIrreversible, change))
	default:
		return plan.Decision{}
	}
}

// refuseOtherChanges keeps untried inputs out of the outage, which they could make a long one.
func (p *planner) refuseOtherChanges() plan.Decision {
	running := plan.Filter(p.laggards(), func(m *plan.Member) bool { return p.server(m) != nil })
	for _, m := range plan.Filter(p.laggards(), p.l.Stays) {
		image := m.Pod.Image
		if m.In(plan.Stuck) && len(running) > 0 {
			image = running[0].Pod.Image // its own may be why it is stuck
		}
		if target := p.spec.Target(m.Group, image); m.Pod.Image != image || m.Pod.Revision != target.Revision || len(m.Pod.StaleSettings(target.Settings)) > 0 {
			return plan.Block(plan.ReasonInvalidSpec, fmt.Sprintf(
				"spec.image: a new protocol must be the only change, and %s has another pending: make that one with %s first", m.Name, image))
		}
	}
	return plan.Decision{}
}

func (p *planner) refuseOldClients() plan.Decision {
	var old []string
	for _, client := range p.db.Clients {
		if plan.CompareReleases(client.Release, p.candidate()) < 0 {
			old = append(old, client.Address+" ("+client.Release+")")
		}
	}
	if len(old) == 0 {
		return plan.Decision{}
	}
	slices.Sort(old)
	return plan.Block(plan.ReasonIncompatible, fmt.Sprintf("these clients would be cut off by FoundationDB %s: %s; give them its library too",
		p.candidate(), strings.Join(old[:min(len(old), 5)], ", ")))
}

// stage has every node pull and run the image first, so that the outage waits for neither.
func (p *planner) stage() plan.Decision {
	var steps []plan.Step
	running := plan.Filter(p.laggards(), func(m *plan.Member) bool { return m.In(plan.Running) })
	for _, m := range plan.Filter(running, func(m *plan.Member) bool { return m.Pod.Staged.Image != p.spec.Image }) {
		steps = append(steps, plan.Stage{Member: m, Image: p.spec.Image})
	}
	if len(steps) > 0 {
		return plan.Do(steps...)
	}
	pending := plan.Filter(running, func(m *plan.Member) bool { return !m.Pod.Staged.Ready })
	for _, m := range pending {
		if problem := m.Pod.Staged.Problem; problem != "" {
			return plan.WaitFor(plan.Trouble, plan.ReasonPodStuck, fmt.Sprintf("%s does not run beside %s: %s", p.spec.Image, m.Name, problem))
		}
	}
	if len(pending) > 0 {
		return plan.Await("the node of " + pending[0].Name + " is pulling " + p.spec.Image)
	}
	return plan.Decision{}
}

// awaitCalm makes sure that every member is there to switch, and could start again where it is.
func (p *planner) awaitCalm() plan.Decision {
	insiders := p.filter(func(m *plan.Member) bool {
		return !p.neverRan(m) && (isStateful(m) || m.Pod == nil || m.Pod.Image != p.spec.Image)
	})
	return plan.First(p.awaitDatabase, p.awaitOrders, p.awaitGrants, func() plan.Decision { return p.l.AwaitMembers(insiders) }, func() plan.Decision {
		if i := slices.IndexFunc(insiders, func(m *plan.Member) bool { return m.Node.Cordoned || m.Node.Retiring }); i >= 0 {
			return plan.Await(fmt.Sprintf("%s might not start again while node %s takes no pods", insiders[i].Name, insiders[i].Node.Name))
		}
		return p.awaitWhole()
	}, p.pace)
}

func (p *planner) switchAll() plan.Decision {
	var steps []plan.Step
	for _, m := range p.laggards() {
		steps = append(steps, plan.Restart{Member: m, Reason: "image " + p.spec.Image + ", with a new protocol", Irreversible: true})
	}
	return plan.Do(steps...)
}
