package plan

import (
	"slices"

	"theseus.dev/theseus/internal/safety"
)

// gate keeps those steps that the rules allow, and enters a grant for each that stops a member.
// Every planner's steps pass through here, so none can forget to ask.
func (l *Lifecycle) gate(d Decision) Verdict {
	v := Verdict{Decision: d, Ledger: l.ledger, Health: map[string]safety.Health{}, spec: l.spec, identities: l.identities}
	for name, condition := range l.conditions {
		v.Health[name] = condition.Health
	}
	gate := safety.NewGate(l.planner.Rules(), v.Health, l.ledger, l.spec.Updates.AllowDowntime || l.spec.Halted)
	var grants []safety.Grant
	var refusals []*safety.Refusal
	v.Steps = slices.DeleteFunc(slices.Clone(d.Steps), func(step Step) bool {
		stopping, refusal := ask(gate, step)
		if refusal != nil {
			refusals = append(refusals, refusal)
		} else if stopping != nil {
			_, eviction := step.(Evict)
			grants = append(grants, safety.Grant{Member: stopping.Name, PodUID: stopping.podUID(), Eviction: eviction})
		}
		return refusal != nil
	})
	v.Ledger = v.Ledger.With(grants...)
	if len(v.Steps) == 0 && len(refusals) > 0 {
		v.Wait = Refused(refusals[0]).Wait
	}
	return v
}

// Admit asks the gate beforehand, for an engine that must not prepare in vain. It returns the
// members of a batch that could stop now, or else the objection.
func (l *Lifecycle) Admit(batch []*Member, stop Stop) ([]*Member, Decision) {
	steps := make([]Step, len(batch))
	for i, m := range batch {
		if steps[i] = (Restart{Member: m}); stop == ForEviction {
			steps[i] = Evict{Member: m}
		}
	}
	v := l.gate(Do(steps...))
	return Filter(batch, func(m *Member) bool {
		return slices.ContainsFunc(v.Steps, func(step Step) bool { return step.Summary().Member == m.Name })
	}), Decision{Wait: v.Wait}
}

// ask returns the member that the step stops, if any, and the gate's objection.
func ask(gate *safety.Gate, step Step) (*Member, *safety.Refusal) {
	switch s := step.(type) {
	case Restart:
		return s.Member, gate.Restart(s.Member.Name)
	case Evict:
		return s.Member, gate.Evict(s.Member.Name)
	case Halt:
		if s.fence {
			return s.Member, nil
		}
		return s.Member, gate.Restart(s.Member.Name)
	case Remove:
		if s.givenUp {
			return s.Member, nil
		}
		return s.Member, gate.Remove(s.Member.Name)
	default:
		return nil, nil
	}
}

// Refused waits for the gate. It is idle if there is no refusal.
func Refused(refusal *safety.Refusal) Decision {
	if refusal == nil {
		return Decision{}
	}
	wait := &Wait{Kind: Trouble, Reason: ReasonUnsafe, Message: refusal.String()}
	if refusal.Waivable {
		wait.Message += "; spec.updates.allowDowntime accepts the outage"
	}
	if len(refusal.Down) == 0 && refusal.Unreadable == "" {
		wait.Kind = Blocked
	}
	return Decision{Wait: wait}
}

// ObjectionToEviction asks the gate alone whether a member could stop now. It is empty if so.
func ObjectionToEviction(c *Cluster, e Engine, member string) string {
	l := newLifecycle(c, e)
	m := l.members[member]
	if m == nil {
		return ""
	}
	if v := l.gate(Do(Evict{Member: m})); v.Wait != nil {
		return v.Wait.Message
	}
	return ""
}
