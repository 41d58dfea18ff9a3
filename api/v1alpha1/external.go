package v1alpha1

// ExternalAccess lets clients connect from outside Kubernetes. Changing its type or domain restarts the members.
type ExternalAccess struct {
	// Type gives each member a Service of that type, or the network of its node.
	Type ExternalType `json:"type"`
	// Domain gives each member the name POD.NAMESPACE.DOMAIN, which your DNS must lead to it.
	// +optional
	// +kubebuilder:validation:MaxLength=120
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')",message="must be a DNS name in lower case, written like db.example.com"
	Domain string `json:"domain,omitempty"`
	// Annotations go on each of the Services.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Annotations map[string]string `json:"annotations,omitempty"`
}

// ExternalType is the way by which outside clients reach a member.
// +kubebuilder:validation:Enum=NodePort;LoadBalancer;HostNetwork
// +kubebuilder:validation:MaxLength=12
type ExternalType string

// The ways.
const (
	ExternalNodePort     ExternalType = "NodePort"
	ExternalLoadBalancer ExternalType = "LoadBalancer"
	ExternalHostNetwork  ExternalType = "HostNetwork"
)
