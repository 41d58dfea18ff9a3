package v1alpha1

import corev1 "k8s.io/api/core/v1"

// Exporter is a sidecar that serves the database's metrics, on the port named metrics.
type Exporter struct {
	// Image is an image of the database's usual exporter.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:XValidation:rule="self.matches('^[A-Za-z0-9][!-~]*$')",message="must be an image reference with no white space, written like repository:tag"
	Image string `json:"image"`

	// Resources are those of the sidecar.
	// +optional
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`
}
