package planner

import (
	"cmp"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/plan"
)

// Sources implements plan.Planner. Every node is one, since a write may have reached only that.
func (p *planner) Sources(l *plan.Lifecycle) (sources []v1alpha1.BackupSource, _ *plan.Wait) {
	p.l = l
	if !p.known() {
		return nil, plan.Await("no member shows the ring").Wait
	}
	if wait := cmp.Or(p.awaitMovement().Wait, p.disruption(nil)); wait != nil {
		return nil, wait
	}
	for _, n := range p.nodes {
		if !n.foreign && (n.member == nil || !n.member.In(plan.Running)) {
			return nil, plan.Await(n.name() + " is in the ring, and is no running member").Wait
		}
	}
	for _, m := range p.insiders() {
		sources = append(sources, m.AsSource())
	}
	return sources, nil
}
