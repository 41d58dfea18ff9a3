package plan

import (
	"slices"

	"theseus.dev/theseus/internal/safety"
)

// Next plans and gates: it returns what may start now. It changes neither of its arguments.
func Next(c *Cluster, e Engine) Verdict {
	l := newLifecycle(c, e)
	d := l.yield(First(l.planner.Procedure(l)...))
	upkeep := l.planner.Upkeep()
	if len(upkeep) > 0 && len(d.Steps) == 0 && d.Wait == nil {
		d.Wait = Await("the members are catching up on each other").Wait
	}
	if d.Idle() && l.drainWait != "" {
		d = Await(l.drainWait)
	}
	if l.spec.Paused && !d.Idle() {
		d, l.drainWait = WaitFor(Held, ReasonPaused, "spec.paused is set"), ""
		d.Steps = l.planner.Rejoin().Steps
	}
	d.Upkeep = append(d.Upkeep, upkeep...)
	v := l.gate(d)
	v.Wait = l.withCause(v.Wait)
	v.DrainWait, v.Resilient = l.drainWait, d.Idle() && len(v.Ledger) == 0 && l.planner.OutlivesAnyLoss()
	if d.Idle() {
		v.Wait = l.window.Await().Wait
	}
	v.DataUnderway, v.formed = l.dataUnderway(), c.Formed
	missing := slices.DeleteFunc(l.putBack(v.Steps), func(step Step) bool {
		putBack, ok := step.(PutBack)
		return ok && l.staysHalted(putBack.Member)
	})
	v.Steps = append(missing, v.Steps...)
	return v
}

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

// Record enters in the cluster what must be stored before a verdict's steps start.
func (c *Cluster) Record(v Verdict) {
	c.Ledger = v.Ledger
	groups := v.spec.groupsByName()
	for _, step := range v.Steps {
		switch s := step.(type) {
		case Add:
			c.Members = append(c.Members, s.Member)
			c.NextNumber = max(c.NextNumber, s.Member.Number+1)
		case Restart:
			s.Member.Template = groups[s.Member.Group].Template
		}
	}
	leaving := setOf(v.Leaving)
	for _, m := range c.Members {
		m.Leaving = m.Leaving || leaving[m.Name]
		if identity, told := v.identities[m.Name]; told {
			m.Identity = identity
		}
		switch {
		case v.Health[m.Name] == safety.Up:
			m.Joined, m.DownSince = true, 0
		case v.spec.Halted, m.Node.Returning, !m.Joined && !m.Node.Lost && !v.spec.Domains.hasBegun(m):
			m.DownSince = 0
		case m.DownSince == 0:
			m.DownSince = c.Time
		}
	}
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
