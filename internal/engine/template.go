package engine

import (
	corev1 "k8s.io/api/core/v1"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/plan"
)

// Template is the user's inputs to a member's pod. Its JSON form is stored in status.
type Template struct {
	Image     string                      `json:"image"`
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`
	Pod       *v1alpha1.PodTemplate       `json:"podTemplate,omitempty"`
	Storage   *v1alpha1.Storage           `json:"storage,omitempty"`
	Settings  plan.Settings               `json:"settings,omitempty"`
}
