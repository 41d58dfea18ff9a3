package planner

import (
	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/plan"
)

// Sources implements plan.Planner. The database's own backup reads through transactions, and so
// misses nothing while data moves. It names no member, and holds up no change.
func (p *planner) Sources(*plan.Lifecycle) ([]v1alpha1.BackupSource, *plan.Wait) {
	if p.adopting {
		return nil, plan.Await("the old database has yet to be taken over").Wait
	}
	if !p.db.Available {
		return nil, plan.Await("the database is not available").Wait
	}
	return []v1alpha1.BackupSource{{}}, nil
}
