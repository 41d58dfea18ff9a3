package sim

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/kube"
)

const kindOperation = "Operation"

// operate starts a run that restarts or replaces all members, those of a zone, or one. It stands
// in for the loop that begins runs, and leaves the work to the cluster's. Some runs are called off.
func (w *world) operate() {
	if w.resource() == nil || len(w.sandboxes) == 0 {
		return
	}
	isChosen := w.scope()
	if op := w.begin(Pick(w.Env, v1alpha1.ActionRestart, v1alpha1.ActionReplace), isChosen); w.Chance(0.3) {
		w.callOff(op, 10*time.Second)
	}
}

// operateOnServers starts a run of one of the kind's own actions. A RemoveNode is always called off
// in the end, since its member may have come back.
func (w *world) operateOnServers() {
	if w.resource() == nil || len(w.sandboxes) == 0 {
		return
	}
	action := Pick(w.Env, w.traits.Actions...)
	if action.IsTask() {
		w.begin(action, w.scope())
	} else if w.killMachine(); len(w.running()) < len(w.sandboxes) {
		dead := Pick(w.Env, slices.DeleteFunc(slices.Clone(w.sandboxes), func(s *sandbox) bool { return s.server != nil })...)
		w.callOff(w.begin(action, func(s *sandbox) bool { return s == dead }), time.Minute)
	}
}

func (w *world) scope() func(*sandbox) bool {
	one := Pick(w.Env, w.sandboxes...)
	return Pick(w.Env,
		func(*sandbox) bool { return true },
		func(s *sandbox) bool { return s.machine.zone == one.machine.zone },
		func(s *sandbox) bool { return s == one })
}

func (w *world) begin(action v1alpha1.Action, isChosen func(*sandbox) bool) *v1alpha1.Operation {
	var members []v1alpha1.RunMember
	for _, s := range w.sandboxes {
		if labels := s.pod().Labels; isChosen(s) && labels[kube.LabelRole] == kube.RoleMember {
			members = append(members, v1alpha1.RunMember{Name: labels[kube.LabelMember], PodUID: s.uid})
		}
	}
	return w.beginOn(action, members)
}

func (w *world) beginOn(action v1alpha1.Action, members []v1alpha1.RunMember) *v1alpha1.Operation {
	op := &v1alpha1.Operation{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: fmt.Sprint("run", w.store.version)}}
	op.Spec.Action, op.Status.Run = action, &v1alpha1.Run{ClusterUID: string(w.resource().GetUID()), Members: members}
	w.Logf("Operation %s: %s %v", op.Name, op.Spec.Action, op.Status.Run.Members)
	w.store.add(op)
	return op
}

func (w *world) callOff(op *v1alpha1.Operation, within time.Duration) {
	w.after(w.Within(within), func() {
		w.Logf("Operation %s is deleted", op.Name)
		w.store.drop(op)
	})
}

// unmetOperation finds a member that has the pod, or the name, of which a run was to rid it.
func (w *world) unmetOperation(c v1alpha1.Cluster, members []Member) string {
	for _, task := range c.CommonStatus().Tasks {
		if task.Left > 0 && task.Failure == "" {
			return fmt.Sprintf("run %s has %d members left", task.Run, task.Left)
		}
	}
	all := w.store.table(kindOperation).objects
	for _, name := range all.names() {
		op, _ := all[name].(*v1alpha1.Operation)
		for _, chosen := range op.Status.Run.Members {
			remains := func(m Member) bool {
				return string(m.Pod.UID) == chosen.PodUID || (op.Spec.Action == v1alpha1.ActionReplace && m.Pod.Labels[kube.LabelMember] == chosen.Name)
			}
			if !op.Spec.Action.IsTask() && op.Status.Run.ClusterUID == string(c.GetUID()) && slices.ContainsFunc(members, remains) {
				return fmt.Sprintf("Operation %s has not reached %s", name, chosen.Name)
			}
		}
	}
	return ""
}
