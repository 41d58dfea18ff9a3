package kube

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"theseus.dev/theseus/internal/safety"
)

// A drainer's request and its answer are kept on the pod, and go with it.
const (
	// LabelEvictionAsked finds the pods that have the two times.
	LabelEvictionAsked   = "theseus.dev/eviction-asked"
	AnnotationFirstAsked = "theseus.dev/eviction-first-asked"
	AnnotationLastAsked  = "theseus.dev/eviction-last-asked"
	// LabelEvictable shows a grant to the webhook, and takes the pod out of the disruption budget.
	LabelEvictable = "theseus.dev/evictable"
	// AnnotationWithdrawn is when that label was last taken off.
	AnnotationWithdrawn = "theseus.dev/eviction-withdrawn"
)

// A request lapses when the drainer stops repeating it. A cordon shows that it has not given up.
const (
	requestLife         = 30 * time.Second
	cordonedRequestLife = 5 * time.Minute
)

// Stamp writes a time as the annotations hold it.
func Stamp(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

// StampOf reads a time from an annotation. One that is missing is long ago.
func StampOf(object metav1.Object, annotation string) time.Time {
	t, _ := time.Parse(time.RFC3339Nano, object.GetAnnotations()[annotation])
	return t
}

// IsAskedFor tells that a drainer wants the pod now.
func IsAskedFor(pod *corev1.Pod, cordoned bool, now time.Time) bool {
	life := requestLife
	if cordoned {
		life = cordonedRequestLife
	}
	return pod.DeletionTimestamp == nil && now.Sub(StampOf(pod, AnnotationLastAsked)) < life
}

// withdrawalTime outlasts an eviction that had passed the webhook when its grant was withdrawn.
const withdrawalTime = 15 * time.Second

// MayBeEvicted tells that an eviction of the pod could succeed, or be on its way to.
func MayBeEvicted(pod *corev1.Pod, now time.Time) bool {
	return pod.Labels[LabelEvictable] != "" || now.Sub(StampOf(pod, AnnotationWithdrawn)) < withdrawalTime
}

// withEvictable counts the pods that a drainer may delete, even if status has lost their grants.
func withEvictable(ledger safety.Ledger, inv Inventory, now time.Time) safety.Ledger {
	for _, name := range slices.Sorted(maps.Keys(inv.Pods)) {
		if _, granted := ledger.Find(name); !granted && MayBeEvicted(inv.Pods[name], now) {
			ledger = ledger.With(safety.Grant{Member: name, PodUID: string(inv.Pods[name].UID), Eviction: true})
		}
	}
	return ledger
}

// Budget renders the backstop for when the webhook cannot be reached. It counts in members:
// maxUnavailable would count from the resource's scale, which is in shards.
func (s Scope) Budget(members int32, open bool) *policyv1.PodDisruptionBudget {
	if open {
		members--
	}
	budget := &policyv1.PodDisruptionBudget{ObjectMeta: s.meta(s.BaseName()), Spec: policyv1.PodDisruptionBudgetSpec{
		MinAvailable: new(intstr.FromInt32(members)),
		Selector: &metav1.LabelSelector{
			MatchLabels:      s.selectorOf(RoleMember),
			MatchExpressions: []metav1.LabelSelectorRequirement{{Key: LabelEvictable, Operator: metav1.LabelSelectorOpDoesNotExist}},
		},
	}}
	s.Own(budget)
	return budget
}
