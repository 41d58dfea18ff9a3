package v1alpha1

import corev1 "k8s.io/api/core/v1"

// PodTemplate is merged over a member's pod as a strategic merge patch.
type PodTemplate struct {
	// +optional
	Metadata PodMetadata `json:"metadata,omitzero"`
	// +optional
	Spec PodSpec `json:"spec,omitzero"`
}

// PodMetadata is what may be added to a pod's metadata.
type PodMetadata struct {
	// +optional
	Labels map[string]string `json:"labels,omitempty"`
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// PodSpec has the fields of a pod's spec that may be set, each with its usual meaning.
type PodSpec struct {
	// Containers are added as sidecars. One with the name of the server's container is merged over it.
	// +listType=map
	// +listMapKey=name
	Containers []corev1.Container `json:"containers,omitempty"`
	// +listType=map
	// +listMapKey=name
	InitContainers []corev1.Container `json:"initContainers,omitempty"`
	// +listType=map
	// +listMapKey=name
	Volumes []corev1.Volume `json:"volumes,omitempty"`

	NodeSelector              map[string]string                 `json:"nodeSelector,omitempty"`
	Affinity                  *corev1.Affinity                  `json:"affinity,omitempty"`
	Tolerations               []corev1.Toleration               `json:"tolerations,omitempty"`
	TopologySpreadConstraints []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitempty"`
	PriorityClassName         string                            `json:"priorityClassName,omitempty"`
	SchedulerName             string                            `json:"schedulerName,omitempty"`
	RuntimeClassName          *string                           `json:"runtimeClassName,omitempty"`

	ImagePullSecrets             []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`
	ServiceAccountName           string                        `json:"serviceAccountName,omitempty"`
	AutomountServiceAccountToken *bool                         `json:"automountServiceAccountToken,omitempty"`
	SecurityContext              *corev1.PodSecurityContext    `json:"securityContext,omitempty"`

	DNSPolicy                     corev1.DNSPolicy     `json:"dnsPolicy,omitempty"`
	DNSConfig                     *corev1.PodDNSConfig `json:"dnsConfig,omitempty"`
	HostAliases                   []corev1.HostAlias   `json:"hostAliases,omitempty"`
	ShareProcessNamespace         *bool                `json:"shareProcessNamespace,omitempty"`
	TerminationGracePeriodSeconds *int64               `json:"terminationGracePeriodSeconds,omitempty"`
}
