package kube

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"theseus.dev/theseus/api/v1alpha1"
)

// Own makes the object go with the resource.
func (s Scope) Own(object metav1.Object) {
	if !s.Owns(object) {
		owner := metav1.NewControllerRef(s.Cluster, v1alpha1.GroupVersion.WithKind(s.Engine.Kind()))
		object.SetOwnerReferences(append(object.GetOwnerReferences(), *owner))
	}
}

// Owns tells that the object goes with the resource.
func (s Scope) Owns(object metav1.Object) bool {
	return slices.ContainsFunc(object.GetOwnerReferences(), s.isSelf)
}

func (s Scope) isSelf(owner metav1.OwnerReference) bool { return owner.UID == s.Cluster.GetUID() }

// IsRemnant tells that the object belongs to a deleted resource of the same name, and so is about to go.
func (s Scope) IsRemnant(object metav1.Object) bool {
	return slices.ContainsFunc(object.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		return owner.Kind == s.Engine.Kind() && !s.isSelf(owner)
	})
}
