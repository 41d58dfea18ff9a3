package planner

import (
	"fmt"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/internal/plan"
)

func (s Spec) replacesLogs() bool {
	return s.Updates.Strategy == v1alpha1.StrategyReplaceTransactionSystem
}

// update stops no member while others are joining, and adds no stand-ins while the last are taking
// over, so that one batch at a time is doubled.
func (p *planner) update() plan.Decision {
	d := p.l.Update()
	if newcomers := p.l.AwaitNewcomers(); len(d.Steps) > 0 && newcomers.Wait != nil && newcomers.Wait.Kind == plan.Progress && adds(d) == nil {
		return newcomers
	}
	if wait := p.l.Shrink().Wait; adds(d) != nil && wait != nil && wait.Kind == plan.Progress {
		return plan.Decision{}
	}
	return d
}

// replaceTransactionSystem adds all its stand-ins before any original is excluded.
func (p *planner) replaceTransactionSystem() plan.Decision {
	if !p.spec.replacesLogs() || !p.refuseKnobs().Idle() {
		return plan.Decision{}
	}
	if d := p.l.Update(); adds(d) != nil && adds(d).Group != wire.Storage {
		return d
	}
	return plan.Decision{}
}

// adds returns the first member that the decision adds.
func adds(d plan.Decision) *plan.Member {
	for _, step := range d.Steps {
		if add, ok := step.(plan.Add); ok {
			return add.Member
		}
	}
	return nil
}

// refuseKnobs keeps a knob that the server only warns of from going further than its first member.
func (p *planner) refuseKnobs() plan.Decision {
	for _, m := range p.filter(func(m *plan.Member) bool { return p.server(m) != nil && m.Pod != nil }) {
		for _, knob := range p.server(m).RefusedKnobs {
			if value, wanted := p.targets[m.Group].Settings[knob]; wanted && value == m.Pod.Settings[knob] {
				return plan.Block(plan.ReasonBadConfig, fmt.Sprintf(
					"spec.config.%s: FoundationDB %s on %s does not know this knob, or cannot read its value: correct or remove it", knob, p.server(m).Release, m.Name))
			}
		}
	}
	return plan.Decision{}
}
