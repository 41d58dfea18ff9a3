package controller

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
)

// runPoll is how often a running Operation looks at its cluster.
const runPoll = time.Second

// operations starts and ends the runs of Operations. The work itself is done by the cluster's own
// loop, which reads the runs from status.
type operations struct{ *Reconciler }

// Reconcile reads past the cache, or a run that has just ended could start again.
func (o operations) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	op := &v1alpha1.Operation{}
	if err := o.API.Get(ctx, req.NamespacedName, op); err != nil || op.Spec.Cluster.Kind != o.Engine.Kind() || op.DeletionTimestamp != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	before := op.Status.DeepCopy()
	next, err := o.advance(ctx, op, o.Clock.Now())
	if err != nil {
		return reconcile.Result{}, err
	}
	if op.Status.ObservedGeneration = op.Generation; !equality.Semantic.DeepEqual(before, &op.Status) {
		if err := o.Client.Status().Update(ctx, op); err != nil {
			return reconcile.Result{}, client.IgnoreNotFound(err)
		}
	}
	return reconcile.Result{RequeueAfter: next}, nil
}

// advance changes status, and says when to look again.
func (o operations) advance(ctx context.Context, op *v1alpha1.Operation, now time.Time) (time.Duration, error) {
	if op.Status.Run == nil {
		if wait, due := awaitTurn(op, now); !due {
			return wait, nil
		}
	}
	subject, err := o.readSubject(ctx, op)
	if err != nil {
		return 0, err
	}
	var state runState
	if op.Status.Run == nil {
		state = subject.begin(op, now)
	} else {
		state = subject.judge(op)
	}
	if state.phase != v1alpha1.PhaseRunning {
		finish(op, state, now)
	}
	show(op, state, now)
	return runPoll, nil
}

// awaitTurn tells whether a run is due and, if not, how long until it is.
func awaitTurn(op *v1alpha1.Operation, now time.Time) (wait time.Duration, due bool) {
	if op.Spec.Schedule == "" {
		return 0, len(op.Status.History) == 0
	}
	next, err := nextRun(op, now)
	if err != nil {
		op.Status.NextRun = nil
		show(op, failed(err.Error()), now)
		return 0, false
	}
	if !next.After(now) {
		op.Status.NextRun = nil
		return 0, true
	}
	message := "runs next at " + next.Format(time.RFC3339)
	if history := op.Status.History; len(history) > 0 && history[0].Result == v1alpha1.PhaseFailed {
		message += "; the last run failed: " + history[0].Message
	}
	op.Status.NextRun = &metav1.Time{Time: next}
	show(op, runState{phase: v1alpha1.PhaseScheduled, message: message}, now)
	return next.Sub(now), false
}

// nextRun keeps to the time on record, so that runs missed while the operator was down become one.
// Otherwise it counts from now: neither an edit nor a long run is followed by a run at once.
func nextRun(op *v1alpha1.Operation, now time.Time) (time.Time, error) {
	schedule, err := engine.ParseSchedule("spec", op.Spec.Schedule, op.Spec.TimeZone)
	switch {
	case err != nil:
		return time.Time{}, err
	case op.Status.NextRun != nil && op.Status.ObservedGeneration == op.Generation:
		return op.Status.NextRun.In(schedule.Zone), nil
	default:
		return schedule.Next(now), nil
	}
}

func finish(op *v1alpha1.Operation, state runState, now time.Time) {
	result := v1alpha1.RunResult{
		StartedAt: op.Status.Run.StartedAt, FinishedAt: asStored(now), Result: state.phase, Message: shorten(state.message),
	}
	history := append([]v1alpha1.RunResult{result}, op.Status.History...)
	op.Status.Run, op.Status.History = nil, history[:min(len(history), max(1, int(op.Spec.HistoryLimit)))]
}

func show(op *v1alpha1.Operation, state runState, now time.Time) {
	op.Status.Phase, op.Status.Message = state.phase, shorten(state.message)
	state.setConditions(&op.Status.Conditions, op.Generation, now)
}
