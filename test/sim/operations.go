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
	c := w.resource()
	if c == nil || len(w.sandboxes) == 0 {
		return
	}
	one := Pick(w.Env, w.sandboxes...)
	isChosen := Pick(w.Env,
		func(*sandbox) bool { return true },
		func(s *sandbox) bool { return s.machine.zone == one.machine.zone },
		func(s *sandbox) bool { return s == one })
	op := &v1alpha1.Operation{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: fmt.Sprint("run", w.store.version)}}
	op.Spec.Action, op.Status.Run = Pick(w.Env, v1alpha1.ActionRestart, v1alpha1.ActionReplace), &v1alpha1.Run{ClusterUID: string(c.GetUID())}
	for _, s := range w.sandboxes {
		if labels := s.pod().Labels; isChosen(s) && labels[kube.LabelRole] == kube.RoleMember {
			op.Status.Run.Members = append(op.Status.Run.Members, v1alpha1.RunMember{Name: labels[kube.LabelMember], PodUID: s.uid})
		}
	}
	w.Logf("Operation %s: %s %v", op.Name, op.Spec.Action, op.Status.Run.Members)
	w.store.add(op)
	if w.Chance(0.3) {
		w.after(w.Within(10*time.Second), func() {
			w.Logf("Operation %s is deleted", op.Name)
			w.store.drop(op)
		})
	}
}

// unmetOperation finds a member that has the pod, or the name, of which a run was to rid it.
func (w *world) unmetOperation(c v1alpha1.Cluster, members []Member) string {
	all := w.store.table(kindOperation).objects
	for _, name := range all.names() {
		op, _ := all[name].(*v1alpha1.Operation)
		for _, chosen := range op.Status.Run.Members {
			remains := func(m Member) bool {
				return string(m.Pod.UID) == chosen.PodUID || (op.Spec.Action == v1alpha1.ActionReplace && m.Pod.Labels[kube.LabelMember] == chosen.Name)
			}
			if op.Status.Run.ClusterUID == string(c.GetUID()) && slices.ContainsFunc(members, remains) {
				return fmt.Sprintf("Operation %s has not reached %s", name, chosen.Name)
			}
		}
	}
	return ""
}
