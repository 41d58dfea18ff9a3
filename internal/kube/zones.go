package kube

import (
	"context"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
)

// ReadZones reads the nodes for their Zones alone.
func ReadZones(ctx context.Context, reader client.Reader, c v1alpha1.Cluster) ([]string, error) {
	nodes, err := ReadNodes(ctx, reader, nil)
	return nodes.Zones(c), err
}

// Zones lists, in order, the zones of the nodes that the cluster's pods may run on.
func (n Nodes) Zones(c v1alpha1.Cluster) []string {
	var wishes v1alpha1.PodSpec
	if template := c.CommonSpec().PodTemplate; template != nil {
		wishes = template.Spec
	}
	affinity := nodeaffinity.NewRequiredNodeAffinity(wishes.NodeSelector, wishes.Affinity)
	var zones []string
	for _, node := range n.byName {
		// A selector that does not parse matches nothing, and the pod's own error will say so.
		suits, _ := affinity.Match(node)
		_, repels := scheduling.FindMatchingUntoleratedTaint(logr.Discard(), node.Spec.Taints, wishes.Tolerations, keepsPodsOff, true)
		if zone := node.Labels[corev1.LabelTopologyZone]; suits && !repels && zone != "" {
			zones = append(zones, zone)
		}
	}
	slices.Sort(zones)
	return slices.Compact(zones)
}

// keepsPodsOff leaves out the taints for a cordon or a fault. Those pass, and a member's zone is for life.
func keepsPodsOff(taint *corev1.Taint) bool {
	return taint.Effect != corev1.TaintEffectPreferNoSchedule && !strings.HasPrefix(taint.Key, "node.kubernetes.io/")
}
