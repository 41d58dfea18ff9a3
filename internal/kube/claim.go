package kube

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/internal/plan"
)

func readClaim(claim *corev1.PersistentVolumeClaim) *plan.Claim {
	requested, capacity := claim.Spec.Resources.Requests.Storage(), claim.Status.Capacity.Storage()
	read := &plan.Claim{
		Volume:      plan.Volume{Bytes: requested.Value(), Class: ptr.Deref(claim.Spec.StorageClassName, "")},
		UID:         string(claim.UID),
		Bound:       claim.Spec.VolumeName != "",
		Terminating: claim.DeletionTimestamp != nil,
		Growing:     !capacity.IsZero() && capacity.Cmp(*requested) < 0,
	}
	for _, c := range claim.Status.Conditions {
		failed := c.Type == corev1.PersistentVolumeClaimControllerResizeError || c.Type == corev1.PersistentVolumeClaimNodeResizeError
		if failed && c.Status == corev1.ConditionTrue {
			read.Problem = oneLine(string(c.Type) + ": " + c.Message)
		}
	}
	return read
}

// ReadClasses says of each claim whether it can grow in place. One that is not bound cannot.
func ReadClasses(ctx context.Context, reader client.Reader, cluster *plan.Cluster) error {
	var classes storagev1.StorageClassList
	if err := reader.List(ctx, &classes, client.UnsafeDisableDeepCopy); err != nil {
		return fmt.Errorf("listing storage classes: %w", err)
	}
	expandable := map[string]bool{}
	for _, class := range classes.Items {
		expandable[class.Name] = ptr.Deref(class.AllowVolumeExpansion, false)
	}
	for _, m := range cluster.Members {
		if m.Claim != nil {
			m.Claim.Expandable = m.Claim.Bound && expandable[m.Claim.Class]
		}
	}
	return nil
}
