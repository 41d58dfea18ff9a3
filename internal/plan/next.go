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
