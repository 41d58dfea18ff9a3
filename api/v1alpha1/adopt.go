package v1alpha1

// Intent says how far an adoption is to go.
// +kubebuilder:validation:Enum=Follow;TakeOver;Abandon
type Intent string

const (
	// IntentFollow joins the existing cluster, and leaves it in charge.
	IntentFollow Intent = "Follow"
	// IntentTakeOver is the consent to take over from its servers, and to let them go.
	IntentTakeOver Intent = "TakeOver"
	// IntentAbandon leaves it as it was found.
	IntentAbandon Intent = "Abandon"
)

// AdoptedLogin is an administrator's in an existing cluster.
type AdoptedLogin struct {
	// Username is by default that of the database's own first administrator.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[!-~]+$`
	Username string `json:"username,omitempty"`
	// PasswordSecret is left out for a cluster that asks for no password.
	// +optional
	PasswordSecret *SecretKey `json:"passwordSecret,omitempty"`
}

// RedisAdoption names an existing Redis or Valkey Cluster. It is ignored once that has been taken over.
type RedisAdoption struct {
	// Addresses are host:port of some of its servers, or of a Service that leads to them.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=260
	Addresses []string `json:"addresses"`

	AdoptedLogin `json:",inline"`

	// Intent is Follow, TakeOver or Abandon.
	// +optional
	// +kubebuilder:default=Follow
	Intent Intent `json:"intent,omitempty"`
}

// CassandraAdoption names an existing cluster, of which the datacenters become a part. It stays for good.
type CassandraAdoption struct {
	// ClusterName is the cluster_name of its nodes.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change, since every node stores it: make a new cluster"
	ClusterName string `json:"clusterName"`
	// Seeds are names or addresses of some of its nodes, without a port.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=253
	Seeds []string `json:"seeds"`

	AdoptedLogin `json:",inline"`

	// Keyspaces are given replicas in each of the datacenters here, which are then filled. All others are left alone.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=256
	Keyspaces []AdoptedKeyspace `json:"keyspaces,omitempty"`
}

// AdoptedKeyspace is one of an existing cluster.
type AdoptedKeyspace struct {
	// +kubebuilder:validation:MaxLength=48
	// +kubebuilder:validation:Pattern=`^\w+$`
	Name string `json:"name"`
	// Replicas is how many it gets in a datacenter that has none. A later change is for ALTER KEYSPACE.
	// +optional
	// +kubebuilder:default=3
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=500
	Replicas int32 `json:"replicas,omitempty"`
}

// FoundationDBAdoption names an existing database. It is ignored once that has been taken over.
type FoundationDBAdoption struct {
	// ConnectionString is the content of its cluster file.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	ConnectionString string `json:"connectionString"`
	// Intent is Follow, TakeOver or Abandon.
	// +optional
	// +kubebuilder:default=Follow
	Intent Intent `json:"intent,omitempty"`
}
