package controller

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"theseus.dev/theseus/api/v1alpha1"
)

// runState is how a Backup, or one run of an Operation, stands.
type runState struct {
	phase   v1alpha1.OperationPhase
	message string
	stalled bool
}

func pending(message string) runState {
	return runState{phase: v1alpha1.PhasePending, message: message}
}

func running(message string) runState {
	return runState{phase: v1alpha1.PhaseRunning, message: message}
}

func failed(message string) runState { return runState{phase: v1alpha1.PhaseFailed, message: message} }

// setConditions follows kstatus. An Operation that waits for its schedule is as it should be.
func (state runState) setConditions(conditions *[]metav1.Condition, generation int64, now time.Time) {
	stalled := state.stalled || state.phase == v1alpha1.PhaseFailed
	reconciling := (state.phase == v1alpha1.PhaseRunning || state.phase == v1alpha1.PhasePending) && !stalled
	for _, c := range []struct {
		kind  string
		holds bool
	}{
		{v1alpha1.ConditionReady, !stalled && !reconciling}, {v1alpha1.ConditionReconciling, reconciling}, {v1alpha1.ConditionStalled, stalled},
	} {
		condition := metav1.Condition{
			Type: c.kind, Status: metav1.ConditionTrue, Reason: string(state.phase), Message: shorten(state.message),
			ObservedGeneration: generation, LastTransitionTime: asStored(now),
		}
		if !c.holds {
			condition.Status = metav1.ConditionFalse
		}
		if c.holds || c.kind == v1alpha1.ConditionReady {
			meta.SetStatusCondition(conditions, condition)
		} else {
			meta.RemoveStatusCondition(conditions, c.kind)
		}
	}
}
