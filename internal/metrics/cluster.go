package metrics

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/plan"
)

// cluster is the last pass, and the sums over all passes.
type cluster struct {
	last   Pass
	steps  map[string]int
	waited map[wait]time.Duration
	// slots is the last full count, which is kept while some owner is unknown.
	slots      map[string]int
	slotsMoved int
}

// wait is why a cluster is not ready. The state is reconciling, held or stalled.
type wait struct{ reason, state string }

func newCluster() *cluster {
	return &cluster{
		// Prometheus sees no increase in a counter's first value.
		steps:  map[string]int{plan.ActionAdd: 0, plan.ActionRestart: 0, plan.ActionRemove: 0, plan.ActionConfigure: 0, plan.ActionEvict: 0},
		waited: map[wait]time.Duration{},
	}
}

func (c *cluster) record(pass Pass) {
	if w, waiting := waitIn(c.last.Conditions); waiting {
		c.waited[w] += max(pass.Time.Sub(c.last.Time), 0)
	}
	for _, action := range pass.Begun {
		c.steps[action]++
	}
	if pass.Members != nil && pass.Members.Slots != nil {
		c.countMoves(pass.Members.Slots)
	}
	c.last, c.last.Conditions = pass, slices.Clone(pass.Conditions)
}

// countMoves goes by who owns what, since a step also leaves the plan when it is cut short.
func (c *cluster) countMoves(slots map[string]int) {
	if c.slots != nil {
		for group, owned := range slots {
			c.slotsMoved += max(owned-c.slots[group], 0)
		}
	}
	c.slots = slots
}

func waitIn(conditions []metav1.Condition) (w wait, waiting bool) {
	switch ready := meta.FindStatusCondition(conditions, v1alpha1.ConditionReady); {
	case ready == nil || ready.Status == metav1.ConditionTrue:
		return wait{}, false
	case meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionStalled):
		return wait{ready.Reason, "stalled"}, true
	case meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionReconciling):
		return wait{ready.Reason, "reconciling"}, true
	default:
		return wait{ready.Reason, "held"}, true
	}
}
