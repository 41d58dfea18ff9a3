package cli

import (
	"k8s.io/apimachinery/pkg/api/meta"

	"theseus.dev/theseus/api/v1alpha1"
)

// phase sums up the conditions. The values are a public interface.
type phase string

const (
	// phasePending means that status does not speak of the current spec yet.
	phasePending     phase = "Pending"
	phaseReconciling phase = "Reconciling"
	phaseHeld        phase = "Held"
	phaseStalled     phase = "Stalled"
	phaseReady       phase = "Ready"
)

// phase also returns what the cluster is waiting for, or how it stands.
func (t target) phase() (phase, string) {
	status := t.cluster.CommonStatus()
	ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady)
	switch {
	case ready == nil || status.ObservedGeneration < t.cluster.GetGeneration():
		return phasePending, "waiting for the operator to see the spec"
	case meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionStalled):
		stalled := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionStalled)
		return phaseStalled, stalled.Message + " (" + stalled.Reason + ")"
	case meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionReady):
		return phaseReady, ready.Message
	case meta.IsStatusConditionFalse(status.Conditions, v1alpha1.ConditionReady) &&
		!meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionReconciling):
		return phaseHeld, ready.Message
	}
	return phaseReconciling, ready.Message
}

func (p phase) draw() string {
	switch p {
	case phaseReady:
		return good.Render(string(p))
	case phaseStalled:
		return bad.Render(string(p))
	default:
		return caution.Render(string(p))
	}
}

// headline is the cluster's state in one line.
func (t target) headline() string {
	phase, message := t.phase()
	line := strong.Render(t.String()) + " is " + phase.draw()
	if message != "" {
		line += ": " + message
	}
	return line
}
