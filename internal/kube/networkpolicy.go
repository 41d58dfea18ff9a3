package kube

import (
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine"
)

// NetworkPolicy renders who may connect to the members. It leaves their own connections alone.
func (s Scope) NetworkPolicy(spec v1alpha1.NetworkPolicy, operatorNamespace string, nodePorts []int32) *networkingv1.NetworkPolicy {
	members, clientPort := metav1.LabelSelector{MatchLabels: s.selectorOf(RoleMember)}, s.clientPort().ContainerPort
	operator := networkingv1.NetworkPolicyPeer{
		NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: operatorNamespace}},
		PodSelector:       &metav1.LabelSelector{MatchLabels: OperatorSelector()},
	}
	policy := &networkingv1.NetworkPolicy{ObjectMeta: s.meta(s.BaseName()), Spec: networkingv1.NetworkPolicySpec{
		PodSelector: members,
		PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
		Ingress: []networkingv1.NetworkPolicyIngressRule{
			admit([]networkingv1.NetworkPolicyPeer{{PodSelector: &members}, {PodSelector: &metav1.LabelSelector{MatchLabels: s.selectorOf(RoleWorker)}}}),
			admit([]networkingv1.NetworkPolicyPeer{operator}, clientPort, agent.Port),
			admit(spec.Clients, append([]int32{clientPort}, nodePorts...)...),
			admit(spec.Scrapers, engine.MetricsPort),
		},
	}}
	s.Own(policy)
	return policy
}

// admit reads no peers as the cluster's namespace. To Kubernetes they would mean everyone.
func admit(peers []networkingv1.NetworkPolicyPeer, ports ...int32) networkingv1.NetworkPolicyIngressRule {
	rule := networkingv1.NetworkPolicyIngressRule{From: peers}
	if len(peers) == 0 {
		rule.From = []networkingv1.NetworkPolicyPeer{{PodSelector: &metav1.LabelSelector{}}}
	}
	for _, port := range ports {
		rule.Ports = append(rule.Ports, networkingv1.NetworkPolicyPort{Protocol: new(corev1.ProtocolTCP), Port: new(intstr.FromInt32(port))})
	}
	return rule
}
