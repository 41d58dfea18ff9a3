package kube

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
)

// ReadZones lists, in order, the zones of the nodes that the cluster's pods may run on.
func ReadZones(ctx context.Context, reader client.Reader, c v1alpha1.Cluster) ([]string, error) {
	var nodes corev1.NodeList
	if err := reader.List(ctx, &nodes, client.HasLabels{corev1.LabelTopologyZone}, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing nodes: %w", err)
	}
	var wishes v1alpha1.PodSpec
	if template := c.CommonSpec().PodTemplate; template != nil {
		wishes = template.Spec
	}
	affinity := nodeaffinity.NewRequiredNodeAffinity(wishes.NodeSelector, wishes.Affinity)
	var zones []string
	for i := range nodes.Items {
		node := &nodes.Items[i]
		// A selector that does not parse matches nothing, and the pod's own error will say so.
		suits, _ := affinity.Match(node)
		_, repels := scheduling.FindMatchingUntoleratedTaint(logr.Discard(), node.Spec.Taints, wishes.Tolerations, keepsPodsOff, true)
		if zone := node.Labels[corev1.LabelTopologyZone]; suits && !repels && zone != "" {
			zones = append(zones, zone)
		}
	}
	slices.Sort(zones)
	return slices.Compact(zones), nil
}

// keepsPodsOff leaves out the taints for a cordon or a fault. Those pass, and a member's zone is for life.
func keepsPodsOff(taint *corev1.Taint) bool {
	return taint.Effect != corev1.TaintEffectPreferNoSchedule && !strings.HasPrefix(taint.Key, "node.kubernetes.io/")
}
