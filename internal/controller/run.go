package controller

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/internal/plan"
)

// subject is the cluster that an Operation names. Its resource is nil if there is none.
type subject struct {
	resource v1alpha1.Cluster
	cluster  *plan.Cluster
}

// readSubject reads status last. The cluster's loop writes it before it touches a pod, so it is
// never older than what the pods show.
func (o operations) readSubject(ctx context.Context, op *v1alpha1.Operation) (subject, error) {
	scope := kube.Scope{Engine: o.Engine, Cluster: o.Engine.New()}
	key := client.ObjectKey{Namespace: op.Namespace, Name: op.Spec.Cluster.Name}
	if err := o.API.Get(ctx, key, scope.Cluster); err != nil {
		return subject{}, client.IgnoreNotFound(err)
	}
	if _, ok := o.Engine.(engine.Machines); ok {
		return subject{resource: scope.Cluster, cluster: kube.Recorded(scope.Cluster)}, nil
	}
	inventory, err := scope.List(ctx, o.API)
	if err != nil {
		return subject{}, err
	}
	scope.Cluster = o.Engine.New()
	if err := o.API.Get(ctx, key, scope.Cluster); err != nil {
		return subject{}, client.IgnoreNotFound(err)
	}
	s := subject{resource: scope.Cluster, cluster: scope.Members(inventory, o.Clock.Now())}
	_, err = o.locate(ctx, s.resource, s.cluster, inventory)
	return s, err
}

// begin chooses the run's members.
func (s subject) begin(op *v1alpha1.Operation, now time.Time) runState {
	run, spec := &v1alpha1.Run{StartedAt: asStored(now)}, op.Spec
	op.Status.Run = run
	if s.resource == nil {
		return failed(fmt.Sprintf("spec.cluster: there is no %s %s in this namespace", spec.Cluster.Kind, spec.Cluster.Name))
	}
	run.ClusterUID = string(s.resource.GetUID())
	named := plan.Filter(s.cluster.Members, func(m *plan.Member) bool { return spec.Covers(m.Name, m.Group, m.Zone) })
	for _, m := range plan.Filter(named, func(m *plan.Member) bool { return concerns(spec, m) }) {
		member := v1alpha1.RunMember{Name: m.Name}
		if m.Pod != nil {
			member.PodUID = m.Pod.UID
		}
		run.Members = append(run.Members, member)
	}
	if objection := s.objection(spec, len(named), len(run.Members)); objection != "" {
		return failed(objection)
	}
	return running(plan.Count(len(run.Members), "member") + " to go")
}

func concerns(spec v1alpha1.OperationSpec, m *plan.Member) bool {
	switch spec.Action {
	case v1alpha1.ActionAcceptDataLoss:
		// A bad image can keep every member from starting, so those go only by name.
		return m.Node.Lost || (m.Marooned() && spec.Member == m.Name)
	case v1alpha1.ActionRemoveNode:
		return m.Pod == nil || !m.Pod.Ready
	case v1alpha1.ActionRestart:
		return !m.Leaving && m.Pod != nil
	default:
		return !m.Leaving
	}
}

func (s subject) objection(spec v1alpha1.OperationSpec, named, chosen int) string {
	name, acceptsLoss := s.resource.GetName(), spec.Action == v1alpha1.ActionAcceptDataLoss
	switch {
	case named == 0 && spec.Member != "":
		return fmt.Sprintf("spec.member: %s has no member %s: `theseus status %s` lists them", name, spec.Member, name)
	case named == 0 && spec.Zone != "":
		return fmt.Sprintf("spec.zone: %s has no member in zone %s: `theseus status %s` lists them", name, spec.Zone, name)
	case named == 0 && spec.Datacenter != "":
		return fmt.Sprintf("spec.datacenter: %s has no member in %s: `theseus status %s` lists them", name, spec.Scope(), name)
	case spec.Action == v1alpha1.ActionRemoveNode && chosen == 0:
		return spec.Member + " is running: lower its rack's nodes, or use Replace"
	case acceptsLoss && (!meta.IsStatusConditionFalse(s.conditions(), v1alpha1.ConditionAvailable) || s.isAtRest()):
		return name + " is not seen to be missing data, so there is no loss to accept"
	case !acceptsLoss && chosen == 0:
		return "none of these members is running"
	default:
		return ""
	}
}

// judge goes by what has become of the members, and by what the cluster's own loop says.
func (s subject) judge(op *v1alpha1.Operation) runState {
	if s.resource == nil || string(s.resource.GetUID()) != op.Status.Run.ClusterUID {
		return failed("the cluster was deleted")
	}
	total, left := len(op.Status.Run.Members), len(kube.Outstanding(s.cluster, op))
	task := s.task(op)
	if task != nil {
		left = int(task.Left)
	}
	switch acceptsLoss := op.Spec.Action == v1alpha1.ActionAcceptDataLoss; {
	case task != nil && task.Failure != "":
		return failed(task.Failure)
	case acceptsLoss && meta.IsStatusConditionTrue(s.conditions(), v1alpha1.ConditionAvailable):
		// The consent ends here, before the cluster has new data to lose.
		return runState{phase: v1alpha1.PhaseSucceeded, message: "the cluster serves again; gave up " + plan.Count(total-left, "member")}
	case !acceptsLoss && left == 0 && (task != nil || s.isAtRest()):
		return runState{phase: v1alpha1.PhaseSucceeded, message: plan.Count(total, "member") + " done"}
	}
	// The stall that an Operation is to end is not its own.
	cures := op.Spec.Action == v1alpha1.ActionAcceptDataLoss || (op.Spec.Action == v1alpha1.ActionRecover && task == nil)
	return s.running(fmt.Sprintf("%d of %s done", total-left, plan.Count(total, "member")), cures)
}

func (s subject) running(progress string, cures bool) runState {
	state := running(progress)
	if ready := meta.FindStatusCondition(s.conditions(), v1alpha1.ConditionReady); ready != nil && ready.Status != metav1.ConditionTrue {
		state.message += ": " + ready.Message
	}
	state.stalled = !cures && meta.FindStatusCondition(s.conditions(), v1alpha1.ConditionStalled) != nil
	return state
}

// task is nil until the cluster's loop has taken the run up, and for work that shows in the members themselves.
func (s subject) task(op *v1alpha1.Operation) *v1alpha1.TaskStatus {
	tasks := s.resource.CommonStatus().Tasks
	if i := slices.IndexFunc(tasks, func(t v1alpha1.TaskStatus) bool { return t.Run == kube.RunID(op) }); i >= 0 {
		return &tasks[i]
	}
	return nil
}

func (s subject) conditions() []metav1.Condition { return s.resource.CommonStatus().Conditions }

// isAtRest is true for a cluster that is ready, or held by its spec.
func (s subject) isAtRest() bool {
	return meta.FindStatusCondition(s.conditions(), v1alpha1.ConditionReconciling) == nil &&
		meta.FindStatusCondition(s.conditions(), v1alpha1.ConditionStalled) == nil
}
