package kube

import (
	"cmp"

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
	if m.Zone != "" {
		affinity.NodeAffinity = cmp.Or(affinity.NodeAffinity, &corev1.NodeAffinity{})
		pinToZone(affinity.NodeAffinity, m.Zone)
	}
}

// pinToZone narrows every term, because a node need only match one.
func pinToZone(affinity *corev1.NodeAffinity, zone string) {
	required := cmp.Or(affinity.RequiredDuringSchedulingIgnoredDuringExecution, &corev1.NodeSelector{})
	affinity.RequiredDuringSchedulingIgnoredDuringExecution = required
	if len(required.NodeSelectorTerms) == 0 {
		required.NodeSelectorTerms = make([]corev1.NodeSelectorTerm, 1)
	}
	for i := range required.NodeSelectorTerms {
		term := &required.NodeSelectorTerms[i]
		term.MatchExpressions = append(term.MatchExpressions,
			corev1.NodeSelectorRequirement{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpIn, Values: []string{zone}})
	}
}

func (s Scope) groupSelector(m *plan.Member) *metav1.LabelSelector {
	labels := s.memberSelector()
	labels[LabelGroup] = m.Group
	return &metav1.LabelSelector{MatchLabels: labels}
}
