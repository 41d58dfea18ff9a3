package planner

import (
	"encoding/json"
	"fmt"
	"slices"

	"theseus.dev/theseus/internal/plan"
)

// candidate returns the software of the wanted image, as a member or a trial has reported it.
func (e *Engine) candidate(c *plan.Cluster) *Software {
	for _, m := range c.Members {
		if s := e.servers.Answered[m.Name]; s != nil && m.Pod != nil && m.Pod.Image == e.spec.Target.Image {
			return &s.Software
		}
	}
	var reported Software
	if c.Trial != nil && c.Trial.Template == e.spec.Target.Template && json.Unmarshal([]byte(c.Trial.Report), &reported) == nil {
		return &reported
	}
	return nil
}

// withCheckedImage lets a phase start steps only once the wanted image is known to read the data.
func (p *planner) withCheckedImage(phase plan.Phase) plan.Phase {
	return func() plan.Decision {
		d := phase()
		if len(d.Steps) == 0 {
			return d
		}
		return plan.First(p.checkImage, func() plan.Decision { return p.sparingOpenMoves(d) })
	}
}

func (p *planner) checkImage() plan.Decision {
	if p.adopting {
		return p.checkOldSoftware()
	}
	for _, m := range p.owners {
		if m.Pod == nil || m.Pod.Image == p.spec.Target.Image {
			continue
		}
		if p.candidate == nil {
			return p.l.Try(m.Group)
		}
		if d := p.checkSuccession(m, p.server(m).Software, *p.candidate); !d.Idle() {
			return d
		}
	}
	return plan.Decision{}
}

func (p *planner) checkSuccession(m *plan.Member, running, wanted Software) plan.Decision {
	switch {
	case !wanted.Reads(running):
		return plan.Block(plan.ReasonIncompatible, fmt.Sprintf(
			"spec.image: %s cannot read the data of %s, which %s runs: use %s or a later release",
			wanted, running, m.Name, m.Pod.Image))
	case wanted.differsInProduct(running) && !running.Reads(wanted) && !plan.SameVersion(p.spec.Updates.AcceptIrreversible, wanted.Version):
		return plan.Block(plan.ReasonIrreversible, fmt.Sprintf(
			"no release of %s can read the data of %s: set spec.updates.acceptIrreversible to %q to go on",
			running.Product, wanted, wanted.Version))
	default:
		return plan.Decision{}
	}
}

// ObjectionToRestart implements plan.Planner. A replica that ran a newer image than the wanted one is
// replaced, which is how a canary is taken back.
func (p *planner) ObjectionToRestart(m *plan.Member) string {
	if p.candidate == nil || !p.answers(m) || m.Claim == nil || p.candidate.Reads(p.server(m).Software) {
		return ""
	}
	return p.spec.Target.Image + " cannot read its data"
}

// Notes implements plan.Engine.
func (e *Engine) Notes(c *plan.Cluster) []string {
	if e.isAdopting(c) {
		return e.adoptionNotes(c)
	}
	i := slices.IndexFunc(c.Members, func(m *plan.Member) bool {
		return e.servers.Answered[m.Name] != nil && m.Pod != nil && m.Pod.Image != e.spec.Target.Image
	})
	if i < 0 {
		return nil
	}
	var notes []string
	running, wanted := e.servers.Answered[c.Members[i].Name].Software, e.expected(c)
	if e.candidate(c) == nil {
		notes = append(notes, fmt.Sprintf("%s is tried in a scratch pod before any member gets it; %s", e.spec.Target.Image, assumption(wanted)))
	}
	if wanted.Reads(running) && !running.Reads(wanted) {
		notes = append(notes, fmt.Sprintf("once a primary runs %s, there is no way back to %s", wanted, running))
	}
	return notes
}

func assumption(guess Software) string {
	if guess.Version == "" {
		return "this plan assumes that it can read the data (spec.version would tell)"
	}
	return "this plan takes it for " + guess.String()
}

// expected is the wanted image's software as far as it is known, and else the guess.
func (e *Engine) expected(c *plan.Cluster) Software {
	if candidate := e.candidate(c); candidate != nil {
		return *candidate
	}
	return e.spec.Guess
}
