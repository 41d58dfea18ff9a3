package planner

import (
	"slices"

	"theseus.dev/theseus/internal/plan"
)

// together starts the steps of all decisions, and reports the gravest of their waits.
func together(decisions ...plan.Decision) (all plan.Decision) {
	gravity := []plan.WaitKind{plan.Held, plan.Progress, plan.Trouble, plan.Blocked}
	for _, d := range decisions {
		all.Steps, all.Upkeep = append(all.Steps, d.Steps...), append(all.Upkeep, d.Upkeep...)
		if d.Wait != nil && (all.Wait == nil || slices.Index(gravity, d.Wait.Kind) > slices.Index(gravity, all.Wait.Kind)) {
			all.Wait = d.Wait
		}
	}
	return all
}

// each decides for all the subjects together.
func each[T any](subjects []*T, decide func(*T) plan.Decision) (all plan.Decision) {
	for _, subject := range subjects {
		all = together(all, decide(subject))
	}
	return all
}

// quietly keeps a decision's steps out of previews and status.
func quietly(d plan.Decision, message string) plan.Decision {
	if len(d.Steps) == 0 {
		return d
	}
	return together(plan.Decision{Upkeep: d.Steps, Wait: d.Wait}, plan.Await(message))
}

func trouble(reason plan.Reason, message string) plan.Decision {
	return plan.WaitFor(plan.Trouble, reason, message)
}
