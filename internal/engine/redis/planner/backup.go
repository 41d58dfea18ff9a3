package planner

import (
	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/plan"
)

// Sources implements plan.Planner. A replica spares its primary the fork, if the shard has one that is synced.
func (p *planner) Sources(l *plan.Lifecycle) (sources []v1alpha1.BackupSource, _ *plan.Wait) {
	if p.adopting {
		return nil, plan.Await("the old cluster has yet to be taken over").Wait
	}
	if !p.covered {
		return nil, plan.Await("not every slot has one owner that answers").Wait
	}
	if p.moving {
		return nil, plan.Await("slots are on their way between shards").Wait
	}
	for _, primary := range p.owners {
		copies := plan.Filter(append(p.siblings(primary), primary), func(m *plan.Member) bool { return l.Dependable(m) && m.In(plan.Running) && !m.Leaving })
		if len(copies) == 0 || l.Granted(primary) {
			return nil, plan.Await(shardTitle(primary.Group) + " has no healthy member that is to keep running").Wait
		}
		source := copies[0].AsSource()
		source.Leader = primary.Name
		sources = append(sources, source)
	}
	return sources, nil
}
