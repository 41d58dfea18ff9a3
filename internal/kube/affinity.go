package kube

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"theseus.dev/theseus/internal/plan"
)

// place adds to whatever affinity the user gave, since a merge would replace our lists with theirs.
func (s Scope) place(pod *corev1.Pod, m *plan.Member) {
	affinity := cmp.Or(pod.Spec.Affinity, &corev1.Affinity{})
	pod.Spec.Affinity = affinity
	apart := cmp.Or(affinity.PodAntiAffinity, &corev1.PodAntiAffinity{})
	affinity.PodAntiAffinity = apart
	apart.PreferredDuringSchedulingIgnoredDuringExecution = append(apart.PreferredDuringSchedulingIgnoredDuringExecution,
		corev1.WeightedPodAffinityTerm{
			Weight:          100,
			PodAffinityTerm: corev1.PodAffinityTerm{TopologyKey: corev1.LabelHostname, LabelSelector: s.groupSelector(m)},
		})
	if m.Zone == "" {
		return
	}
	for _, term := range requiredTerms(affinity) {
		term.MatchExpressions = append(term.MatchExpressions,
			corev1.NodeSelectorRequirement{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpIn, Values: []string{m.Zone}})
	}
}

// annotationKeptOff tells the nodes that KeepOff barred from those that the user did.
const annotationKeptOff = "theseus.dev/kept-off"

// KeptOff lists the nodes that KeepOff has barred the pod from.
func KeptOff(pod *corev1.Pod) []string { return strings.Fields(pod.Annotations[annotationKeptOff]) }

// KeepOff bars a member's pod from the nodes, which need not be cordoned.
func KeepOff(pod *corev1.Pod, nodes []string) {
	if len(nodes) > 0 {
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, annotationKeptOff, strings.Join(nodes, " "))
	}
	for _, node := range nodes {
		for _, term := range requiredTerms(pod.Spec.Affinity) {
			term.MatchFields = append(term.MatchFields,
				corev1.NodeSelectorRequirement{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpNotIn, Values: []string{node}})
		}
	}
}

// requiredTerms returns at least one. Each must be narrowed, because a node need only match one.
func requiredTerms(affinity *corev1.Affinity) []*corev1.NodeSelectorTerm {
	affinity.NodeAffinity = cmp.Or(affinity.NodeAffinity, &corev1.NodeAffinity{})
	required := cmp.Or(affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution, &corev1.NodeSelector{})
	affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = required
	if len(required.NodeSelectorTerms) == 0 {
		required.NodeSelectorTerms = make([]corev1.NodeSelectorTerm, 1)
	}
	terms := make([]*corev1.NodeSelectorTerm, len(required.NodeSelectorTerms))
	for i := range terms {
		terms[i] = &required.NodeSelectorTerms[i]
	}
	return terms
}

func (s Scope) groupSelector(m *plan.Member) *metav1.LabelSelector {
	labels := s.selectorOf(RoleMember)
	labels[LabelGroup] = m.Group
	return &metav1.LabelSelector{MatchLabels: labels}
}
