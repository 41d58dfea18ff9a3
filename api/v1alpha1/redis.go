package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// RedisCluster is a Redis or Valkey Cluster.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=redis,categories=theseus
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 48",fieldPath=".metadata.name",message="must have at most 48 characters, since the names of pods and Services are made from it"
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')",fieldPath=".metadata.name",message="must be lower-case letters, digits and dashes, starting with a letter and not ending in a dash"
// +kubebuilder:validation:XValidation:rule="!has(self.spec.adopt) || has(oldSelf.spec.adopt) || (has(oldSelf.status) && has(oldSelf.status.adopting) && oldSelf.status.adopting)",fieldPath=".spec.adopt",reason=FieldValueForbidden,message="cannot be added, since only an empty cluster can join another: make a new cluster with it"
// +kubebuilder:validation:XValidation:rule="has(self.spec.adopt) || !has(oldSelf.spec.adopt) || !(has(oldSelf.status) && has(oldSelf.status.adopting) && oldSelf.status.adopting)",fieldPath=".spec.adopt",reason=FieldValueRequired,message="cannot be removed until the old cluster has been taken over: to give up, set its intent to Abandon, and then delete this resource"
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.shards,statuspath=.status.shards
// +kubebuilder:printcolumn:name="Shards",type=integer,JSONPath=`.status.shards`
// +kubebuilder:printcolumn:name="Healthy",type=string,JSONPath=`.status.healthy`
// +kubebuilder:printcolumn:name="Available",type=string,JSONPath=`.status.conditions[?(@.type=="Available")].status`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Image",type=string,JSONPath=`.spec.image`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type RedisCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec RedisClusterSpec `json:"spec"`
	// +optional
	// +kubebuilder:default={observedGeneration:-1}
	Status RedisClusterStatus `json:"status,omitzero"`
}

// RedisClusterSpec is the cluster that is wanted.
// +kubebuilder:validation:XValidation:rule="self.shards > 1024 || self.replicasPerShard > 8 || self.shards * (1 + self.replicasPerShard) <= 3072",fieldPath=".replicasPerShard",message="makes more than 3072 members, which is all that status can hold: use fewer shards or replicas"
// +kubebuilder:validation:XValidation:rule="self.shards != 0 || has(self.storage)",fieldPath=".shards",message="0 would lose all data, since the members have no volumes: first set spec.storage, or delete the cluster"
// +kubebuilder:validation:XValidation:rule="!has(self.restore) || !has(self.restore.keyspaces)",fieldPath=".restore.keyspaces",reason=FieldValueForbidden,message="only a CassandraCluster has keyspaces: remove it"
// +kubebuilder:validation:XValidation:rule="!has(self.restore) || !has(self.restore.time)",fieldPath=".restore.time",reason=FieldValueForbidden,message="only a FoundationDBCluster can be restored to a point in time: remove it, and name the backup of that time"
// +kubebuilder:validation:XValidation:rule="!has(self.adopt) || !has(self.restore)",fieldPath=".adopt",reason=FieldValueForbidden,message="cannot be given together with restore: remove one"
// +kubebuilder:validation:XValidation:rule="!has(self.externalAccess) || has(self.externalAccess.domain) || (self.externalAccess.type == 'HostNetwork' && !has(self.tls))",fieldPath=".externalAccess.domain",reason=FieldValueRequired,message="clients are sent to members by name: give a domain whose names lead to them"
type RedisClusterSpec struct {
	ServerSpec   `json:",inline"`
	ClusterSpec  `json:",inline"`
	SecuritySpec `json:",inline"`

	// Shards is the number of primaries that share the slots, up to 1024.
	// 0 stops every member and keeps the volumes.
	// +optional
	// +kubebuilder:default=3
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1024
	Shards int32 `json:"shards"`

	// ReplicasPerShard is the number of copies of each shard besides its primary, from 0 to 8.
	// +optional
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=8
	ReplicasPerShard *int32 `json:"replicasPerShard,omitempty"`

	// Config holds settings of redis.conf. They are applied live where the server allows,
	// and by a rolling restart where not.
	// +optional
	// +kubebuilder:validation:MaxProperties=256
	Config Config `json:"config,omitempty"`

	// Exporter adds redis_exporter to every member. Changing it restarts them.
	// +optional
	Exporter *Exporter `json:"exporter,omitempty"`

	// Resharding paces the moving of slots.
	// +optional
	Resharding Resharding `json:"resharding,omitzero"`
	// Adopt has the members join an existing cluster, in place of forming one.
	// +optional
	Adopt *RedisAdoption `json:"adopt,omitempty"`
}

// Resharding paces the moving of slots.
type Resharding struct {
	// MaxSlotsPerSecond limits the whole cluster. By default there is no limit.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=16384
	MaxSlotsPerSecond int32 `json:"maxSlotsPerSecond,omitempty"`
}

// RedisClusterStatus is the cluster that was observed.
type RedisClusterStatus struct {
	ClusterStatus `json:",inline"`

	// Shards is the number of shards that own slots.
	// +optional
	Shards int32 `json:"shards"`
}

// RedisClusterList is a list of RedisCluster.
//
// +kubebuilder:object:root=true
type RedisClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []RedisCluster `json:"items"`
}

// CommonSpec implements Cluster.
func (c *RedisCluster) CommonSpec() *ClusterSpec { return &c.Spec.ClusterSpec }

// CommonStatus implements Cluster.
func (c *RedisCluster) CommonStatus() *ClusterStatus { return &c.Status.ClusterStatus }
