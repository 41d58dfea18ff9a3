package kube

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// terminationGrace is how long a pod may outlast its grace period and still count as stopping.
const terminationGrace = 15 * time.Second

// whatHolds says why a deleted pod is still there, unless that is as it should be.
func whatHolds(pod *corev1.Pod, now time.Time) string {
	switch {
	case now.Sub(pod.DeletionTimestamp.Time) <= terminationGrace:
		return ""
	case onlyFinalizersHold(pod):
		return oneLine("its pod has the finalizers " + strings.Join(pod.Finalizers, ", "))
	default:
		return "the kubelet of " + pod.Spec.NodeName + " has not reported that its pod has stopped"
	}
}

func onlyFinalizersHold(pod *corev1.Pod) bool {
	return len(pod.Finalizers) > 0 && ptr.Deref(pod.DeletionGracePeriodSeconds, 1) == 0
}

// dropRemoved leaves out the members that Theseus has removed, and whose objects only a pod's
// finalizers keep. Those are for their owners to take off, and must not hold up the cluster.
func (inv Inventory) dropRemoved() {
	for member, pod := range inv.Pods {
		claim := inv.Claims[member]
		if onlyFinalizersHold(pod) && pod.Annotations[AnnotationLeaving] != "" && (claim == nil || claim.DeletionTimestamp != nil) {
			delete(inv.Pods, member)
			delete(inv.Claims, member)
		}
	}
}
