package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// CassandraCluster is a Cassandra 4.1 or 5.0 cluster.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=cassandra,categories=theseus
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 44",fieldPath=".metadata.name",message="must have at most 44 characters, since the names of pods and Services are made from it"
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')",fieldPath=".metadata.name",message="must be lower-case letters, digits and dashes, starting with a letter and not ending in a dash"
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Healthy",type=string,JSONPath=`.status.healthy`
// +kubebuilder:printcolumn:name="Available",type=string,JSONPath=`.status.conditions[?(@.type=="Available")].status`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Image",type=string,JSONPath=`.spec.image`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type CassandraCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec CassandraClusterSpec `json:"spec"`
	// +optional
	// +kubebuilder:default={observedGeneration:-1}
	Status CassandraClusterStatus `json:"status,omitzero"`
}

// CassandraClusterSpec is the cluster that is wanted.
// +kubebuilder:validation:XValidation:rule="has(self.storage)",fieldPath=".storage",reason=FieldValueRequired,message="every node needs a volume: give a size"
// +kubebuilder:validation:XValidation:rule="!has(self.zones)",fieldPath=".zones",reason=FieldValueForbidden,message="each rack names its own zone: remove it"
// +kubebuilder:validation:XValidation:rule="has(self.tls) == has(oldSelf.tls)",fieldPath=".tls",reason=FieldValueForbidden,message="cannot be added or removed, since members with and without TLS cannot talk: make a new cluster, or delete this one with whenDeleted: Retain and make it again over its volumes"
// +kubebuilder:validation:XValidation:rule="!has(self.restore) || !has(self.restore.time)",fieldPath=".restore.time",reason=FieldValueForbidden,message="only a FoundationDBCluster can be restored to a point in time: remove it, and name the backup of that time"
// +kubebuilder:validation:XValidation:rule="has(self.adopt) == has(oldSelf.adopt)",fieldPath=".adopt",reason=FieldValueForbidden,message="cannot be added or removed, since it says which ring the nodes belong to: make a new cluster"
// +kubebuilder:validation:XValidation:rule="!has(self.adopt) || !has(self.restore)",fieldPath=".adopt",reason=FieldValueForbidden,message="cannot be given together with restore: remove one"
type CassandraClusterSpec struct {
	ServerSpec     `json:",inline"`
	ClusterSpec    `json:",inline"`
	CassandraSetup `json:",inline"`

	// Datacenters are filled in this order.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=8
	// +kubebuilder:validation:XValidation:rule="self.all(d, oldSelf.exists(o, o.name == d.name)) || oldSelf.all(o, self.exists(d, d.name == o.name))",message="a datacenter cannot be renamed, since its nodes and keyspaces store the name: add the new one, and remove the old one in a later change"
	Datacenters []Datacenter `json:"datacenters"`

	// TLS encrypts what clients and members send. With {}, Theseus issues the certificate.
	// +optional
	// +structType=atomic
	TLS *TLS `json:"tls,omitempty"`

	// NetworkPolicy closes the members to all but each other, the operator and those it names.
	// +optional
	// +structType=atomic
	NetworkPolicy *NetworkPolicy `json:"networkPolicy,omitempty"`
	// ExternalAccess lets clients connect from outside Kubernetes.
	// +optional
	ExternalAccess *ExternalAccess `json:"externalAccess,omitempty"`
	// Adopt has the datacenters join an existing cluster, in place of founding one.
	// +optional
	Adopt *CassandraAdoption `json:"adopt,omitempty"`
}

// CassandraSetup is what a server is started with. A change restarts the members that it reaches.
type CassandraSetup struct {
	// Config holds keys of cassandra.yaml. A rack's take the place of its datacenter's, and those of the cluster's.
	// +optional
	// +kubebuilder:validation:MaxProperties=256
	Config Config `json:"config,omitempty"`

	// JVMOptions are arguments of java. The cluster's come first, then the datacenter's, then the rack's.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=512
	// +kubebuilder:validation:items:Pattern=`^-[^\x00-\x1f]+$`
	JVMOptions []string `json:"jvmOptions,omitempty"`
}

// CassandraOverrides is where a datacenter or a rack differs from what holds it.
type CassandraOverrides struct {
	CassandraSetup `json:",inline"`

	// Resources take the place of those of the same name.
	// +optional
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`

	// Storage gives another size, and another class if it names one.
	// +optional
	Storage *Storage `json:"storage,omitempty"`
}

// TopologyName is the name of a datacenter or a rack.
// +kubebuilder:validation:MaxLength=31
// +kubebuilder:validation:Pattern=`^[A-Za-z0-9]([-_A-Za-z0-9]*[A-Za-z0-9])?$`
type TopologyName string

// Datacenter is a set of racks that keyspaces replicate to as one.
type Datacenter struct {
	Name TopologyName `json:"name"`

	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:XValidation:rule="self.all(r, oldSelf.exists(o, o.name == r.name)) || oldSelf.all(o, self.exists(r, r.name == o.name))",message="a rack cannot be renamed, since its nodes store the name: add the new one, and remove the old one in a later change"
	Racks []Rack `json:"racks"`

	CassandraOverrides `json:",inline"`
}

// Rack is the nodes that may fail together.
type Rack struct {
	Name TopologyName `json:"name"`

	// Zone is the value of topology.kubernetes.io/zone that its nodes are pinned to. Without it they may run anywhere.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$`
	Zone string `json:"zone,omitempty"`

	// Nodes is the number of its members, from 1 to 500.
	// +optional
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=500
	Nodes int32 `json:"nodes"`

	CassandraOverrides `json:",inline"`
}

// CassandraClusterStatus is the cluster that was observed.
type CassandraClusterStatus struct {
	ClusterStatus `json:",inline"`

	// +optional
	Racks []RackStatus `json:"racks,omitempty"`
}

// RackStatus is how a rack stands, and what was last done to it.
type RackStatus struct {
	Datacenter string `json:"datacenter"`
	Name       string `json:"name"`
	// Healthy counts the healthy members and all members, as in 2/3.
	Healthy string `json:"healthy"`

	// Action is that of the current or last step on one of its members.
	Action string `json:"action,omitempty"`
	// State is Running, Done or Failed.
	State      ActionState  `json:"state,omitempty"`
	StartedAt  *metav1.Time `json:"startedAt,omitempty"`
	FinishedAt *metav1.Time `json:"finishedAt,omitempty"`
}

// ActionState says whether a rack's action has ended.
type ActionState string

// The states.
const (
	ActionRunning ActionState = "Running"
	ActionDone    ActionState = "Done"
	ActionFailed  ActionState = "Failed"
)

// CassandraClusterList is a list of CassandraCluster.
//
// +kubebuilder:object:root=true
type CassandraClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []CassandraCluster `json:"items"`
}

// CommonSpec implements Cluster.
func (c *CassandraCluster) CommonSpec() *ClusterSpec { return &c.Spec.ClusterSpec }

// CommonStatus implements Cluster.
func (c *CassandraCluster) CommonStatus() *ClusterStatus { return &c.Status.ClusterStatus }
