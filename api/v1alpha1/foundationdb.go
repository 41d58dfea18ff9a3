package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// FoundationDBCluster is a FoundationDB 7.3 or 7.4 database.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=foundationdb,categories=theseus
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 42",fieldPath=".metadata.name",message="must have at most 42 characters, since the names of pods and Services are made from it"
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')",fieldPath=".metadata.name",message="must be lower-case letters, digits and dashes, starting with a letter and not ending in a dash"
// +kubebuilder:validation:XValidation:rule="!has(self.spec.adopt) || has(oldSelf.spec.adopt) || (has(oldSelf.status) && has(oldSelf.status.adopting) && oldSelf.status.adopting)",fieldPath=".spec.adopt",reason=FieldValueForbidden,message="cannot be added, since only an empty cluster can join another: make a new cluster with it"
// +kubebuilder:validation:XValidation:rule="has(self.spec.adopt) || !has(oldSelf.spec.adopt) || !(has(oldSelf.status) && has(oldSelf.status.adopting) && oldSelf.status.adopting)",fieldPath=".spec.adopt",reason=FieldValueRequired,message="cannot be removed until the old cluster has been taken over: to give up, set its intent to Abandon, and then delete this resource"
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Redundancy",type=string,JSONPath=`.status.redundancy`
// +kubebuilder:printcolumn:name="Healthy",type=string,JSONPath=`.status.healthy`
// +kubebuilder:printcolumn:name="Available",type=string,JSONPath=`.status.conditions[?(@.type=="Available")].status`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Image",type=string,JSONPath=`.spec.image`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type FoundationDBCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec FoundationDBClusterSpec `json:"spec"`

	// +optional
	// +kubebuilder:default={observedGeneration:-1}
	Status FoundationDBClusterStatus `json:"status,omitzero"`
}

// FoundationDBClusterSpec is the database that is wanted.
// +kubebuilder:validation:XValidation:rule="has(self.storage)",fieldPath=".storage",reason=FieldValueRequired,message="storage and log members need a volume: give a size"
// +kubebuilder:validation:XValidation:rule="!has(self.zones) || size(self.zones) == 0 || self.faultDomain == 'Node' || size(self.zones) >= (self.redundancy == 'triple' ? 3 : self.redundancy == 'double' ? 2 : 1)",fieldPath=".zones",message="are fewer than the copies that spec.redundancy keeps: add zones, lower the redundancy, or set faultDomain to Node"
// +kubebuilder:validation:XValidation:rule="(has(self.tls.disabled) && self.tls.disabled) == (has(oldSelf.tls.disabled) && oldSelf.tls.disabled)",fieldPath=".tls.disabled",reason=FieldValueForbidden,message="cannot change, since members with and without TLS cannot talk: make a new cluster"
// +kubebuilder:validation:XValidation:rule="!has(self.restore) || !has(self.restore.keyspaces)",fieldPath=".restore.keyspaces",reason=FieldValueForbidden,message="only a CassandraCluster has keyspaces: remove it"
// +kubebuilder:validation:XValidation:rule="!has(self.backup) || self.backup.url.startsWith('s3:')",fieldPath=".backup.url",message="FoundationDB writes only to S3, or to a server that is compatible with it: use s3://"
// +kubebuilder:validation:XValidation:rule="!has(self.backup) || !has(self.backup.encryptionSecretName)",fieldPath=".backup.encryptionSecretName",reason=FieldValueForbidden,message="FoundationDB writes its files itself: remove this, and have the bucket encrypt them"
// +kubebuilder:validation:XValidation:rule="!has(self.adopt) || !has(self.restore)",fieldPath=".adopt",reason=FieldValueForbidden,message="cannot be given together with restore: remove one"
type FoundationDBClusterSpec struct {
	ServerSpec  `json:",inline"`
	ClusterSpec `json:",inline"`

	// Redundancy keeps one, two or three copies, each in a fault domain of its own.
	// +optional
	// +kubebuilder:default=double
	Redundancy Redundancy `json:"redundancy,omitempty"`

	// FaultDomain is what may fail as one: a Zone, or a Node.
	// +optional
	// +kubebuilder:default=Zone
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change, since the copies are placed by it: make a new cluster"
	FaultDomain FaultDomain `json:"faultDomain,omitempty"`

	// StorageEngine is that of the storage servers. A change refills them one at a time.
	// +optional
	// +kubebuilder:default=ssd
	// +kubebuilder:validation:Enum=ssd;ssd-redwood-1;ssd-rocksdb-v1;memory
	StorageEngine string `json:"storageEngine,omitempty"`

	// Processes are the members, by class. Each runs one fdbserver.
	// +optional
	Processes Processes `json:"processes,omitzero"`

	// Roles say how many of each the database recruits among those processes.
	// +optional
	Roles Roles `json:"roles,omitzero"`

	// Config holds knobs, named without the prefix knob_. A change restarts the members that it reaches.
	// +optional
	// +kubebuilder:validation:MaxProperties=256
	Config Config `json:"config,omitempty"`

	// SecondsBetweenRecoveries is how long the database must have run since its last recovery
	// before Theseus causes the next.
	// +optional
	// +kubebuilder:default=60
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=600
	SecondsBetweenRecoveries int32 `json:"secondsBetweenRecoveries,omitempty"`

	// TLS is mutual, and is all that keeps strangers out. By default Theseus issues the certificates.
	// +optional
	// +kubebuilder:default={}
	TLS MutualTLS `json:"tls,omitzero"`

	// NetworkPolicy closes the members to all but each other, the operator and those it names.
	// +optional
	// +structType=atomic
	NetworkPolicy *NetworkPolicy `json:"networkPolicy,omitempty"`
	// Adopt has the members join an existing database, in place of creating one.
	// +optional
	Adopt *FoundationDBAdoption `json:"adopt,omitempty"`
}

// Redundancy is FoundationDB's redundancy mode.
// +kubebuilder:validation:Enum=single;double;triple
// +kubebuilder:validation:MaxLength=6
type Redundancy string

// FaultDomain is what may fail as one.
// +kubebuilder:validation:Enum=Zone;Node
// +kubebuilder:validation:MaxLength=4
type FaultDomain string

// The fault domains.
const (
	FaultDomainZone FaultDomain = "Zone"
	FaultDomainNode FaultDomain = "Node"
)

// Processes are the members of each class.
type Processes struct {
	// Storage members hold the data. By default there are 1, 3 or 5, by the redundancy.
	// +optional
	Storage StatefulClass `json:"storage,omitzero"`

	// Log members make commits durable. By default there are 1, 3 or 5.
	// +optional
	Log StatefulClass `json:"log,omitzero"`

	// Stateless members have all other roles, and no volume. By default there are 1, 3 or 5.
	// +optional
	Stateless ProcessClass `json:"stateless,omitzero"`
}

// ProcessClass is the members of one class, and where they differ from the rest.
type ProcessClass struct {
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=500
	Count *int32 `json:"count,omitempty"`

	// Resources take the place of the cluster's of the same name.
	// +optional
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`

	// Config holds knobs, which take the place of the cluster's of the same name.
	// +optional
	// +kubebuilder:validation:MaxProperties=256
	Config Config `json:"config,omitempty"`
}

// StatefulClass is a class whose members have a volume.
type StatefulClass struct {
	ProcessClass `json:",inline"`

	// Storage gives another size, and another class if it names one.
	// +optional
	Storage *Storage `json:"storage,omitempty"`
}

// Roles are the counts of the transaction system.
type Roles struct {
	// Logs by default leaves a spare log member for each loss that the redundancy allows.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=500
	Logs int32 `json:"logs,omitempty"`

	// CommitProxies is by default one for every four stateless members, and at least one.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=500
	CommitProxies int32 `json:"commitProxies,omitempty"`

	// GRVProxies is by default 1.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=500
	GRVProxies int32 `json:"grvProxies,omitempty"`

	// Resolvers is by default 1.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=500
	Resolvers int32 `json:"resolvers,omitempty"`
}

// MutualTLS has clients show a certificate too.
// +kubebuilder:validation:XValidation:rule="!has(self.disabled) || !self.disabled || !has(self.secretName) && !has(self.verifyPeers)",fieldPath=".disabled",message="cannot be given together with secretName or verifyPeers: remove one"
// +kubebuilder:validation:XValidation:rule="!has(self.verifyPeers) || has(self.secretName)",fieldPath=".verifyPeers",message="is for a CA that also signs for others, and could shut out the certificates that Theseus issues: give secretName too, or remove it"
type MutualTLS struct {
	TLS `json:",inline"`

	// VerifyPeers narrows which of the CA's certificates are let in, as in S.OU=orders.
	// It needs SecretName, and the members' own must pass.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:Pattern=`^[ -~]+$`
	VerifyPeers string `json:"verifyPeers,omitempty"`

	// Disabled makes an administrator of whoever can reach a member.
	// +optional
	Disabled bool `json:"disabled,omitempty"`
}

// FoundationDBClusterStatus is the database that was observed.
type FoundationDBClusterStatus struct {
	ClusterStatus `json:",inline"`

	// ConnectionString is the last that the database gave. The clients' Secret has it too.
	// +optional
	ConnectionString string `json:"connectionString,omitempty"`

	// Redundancy is the mode that the database was last seen to have.
	// +optional
	Redundancy string `json:"redundancy,omitempty"`
}

// FoundationDBClusterList is a list of FoundationDBCluster.
//
// +kubebuilder:object:root=true
type FoundationDBClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []FoundationDBCluster `json:"items"`
}

// CommonSpec implements Cluster.
func (c *FoundationDBCluster) CommonSpec() *ClusterSpec { return &c.Spec.ClusterSpec }

// CommonStatus implements Cluster.
func (c *FoundationDBCluster) CommonStatus() *ClusterStatus { return &c.Status.ClusterStatus }

// FoundationDBOwnedKeys lists the knobs that config may not hold, because Theseus sets them.
func FoundationDBOwnedKeys() []string { return []string{"tls_cert_refresh_delay_seconds"} }
