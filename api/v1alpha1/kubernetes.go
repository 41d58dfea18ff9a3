package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// KubernetesCluster is a Kubernetes cluster that Theseus builds on hosts, over SSH and with kubeadm.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=k8s,categories=theseus
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 40",fieldPath=".metadata.name",message="must have at most 40 characters, since the names of Secrets are made from it"
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')",fieldPath=".metadata.name",message="must be lower-case letters, digits and dashes, starting with a letter and not ending in a dash"
// +kubebuilder:validation:XValidation:rule="self.spec.version == oldSelf.spec.version || [!has(oldSelf.status) || !has(oldSelf.status.conditions) ? oldSelf.spec.version : has(oldSelf.status.version) ? oldSelf.status.version : self.spec.version].all(v, int(self.spec.version.split('.')[1]) * 1000 + int(self.spec.version.split('.')[2]) >= int(v.split('.')[1]) * 1000 + int(v.split('.')[2]))",fieldPath=".spec.version",message="is a downgrade, which Kubernetes does not support: keep the version that runs, or choose a later one"
// +kubebuilder:validation:XValidation:rule="self.spec.version == oldSelf.spec.version || [!has(oldSelf.status) || !has(oldSelf.status.conditions) ? oldSelf.spec.version : has(oldSelf.status.version) ? oldSelf.status.version : self.spec.version].all(v, int(self.spec.version.split('.')[1]) <= int(v.split('.')[1]) + 1)",fieldPath=".spec.version",message="skips a minor release: upgrade one minor at a time"
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="Endpoint",type=string,JSONPath=`.status.endpoint`
// +kubebuilder:printcolumn:name="Healthy",type=string,JSONPath=`.status.healthy`
// +kubebuilder:printcolumn:name="Available",type=string,JSONPath=`.status.conditions[?(@.type=="Available")].status`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type KubernetesCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec KubernetesClusterSpec `json:"spec"`
	// +optional
	// +kubebuilder:default={observedGeneration:-1}
	Status KubernetesClusterStatus `json:"status,omitzero"`
}

// KubernetesClusterSpec is the cluster that is wanted.
// +kubebuilder:validation:XValidation:rule="self.pools.exists(p, p.role == 'ControlPlane' && (has(p.hosts) && size(p.hosts) > 0 || has(p.count) && p.count > 0))",fieldPath=".pools",message="has no control plane: add a pool of role ControlPlane with a host"
// +kubebuilder:validation:XValidation:rule="!has(self.updates.strategy) || self.updates.strategy == 'Restart'",fieldPath=".updates.strategy",message="an update restarts hosts: to replace them, list others or change the pool's machine"
// +kubebuilder:validation:XValidation:rule="!has(self.updates.acceptIrreversible)",fieldPath=".updates.acceptIrreversible",message="no upgrade of Kubernetes has a way back, so raising spec.version is the consent: remove this"
// +kubebuilder:validation:XValidation:rule="!has(self.restore) || has(oldSelf.restore)",fieldPath=".restore",reason=FieldValueForbidden,message="cannot be added, since a restore never overwrites a cluster: make a new cluster with it"
// +kubebuilder:validation:XValidation:rule="!has(self.restore) || !has(self.restore.keyspaces)",fieldPath=".restore.keyspaces",reason=FieldValueForbidden,message="only a CassandraCluster has keyspaces: remove it"
// +kubebuilder:validation:XValidation:rule="!has(self.restore) || !has(self.restore.time)",fieldPath=".restore.time",reason=FieldValueForbidden,message="only a FoundationDBCluster can be restored to a point in time: remove it, and name the backup of that time"
// +kubebuilder:validation:XValidation:rule="!has(self.backup) || has(self.backup.encryptionSecretName)",fieldPath=".backup.encryptionSecretName",reason=FieldValueRequired,message="a backup has the cluster's keys and Secrets: name a Secret with the output of age-keygen under the key identity"
type KubernetesClusterSpec struct {
	// Version is a release of Kubernetes from 1.33 on, such as 1.34.3. It rises one minor at a time.
	// +kubebuilder:validation:MaxLength=9
	// +kubebuilder:validation:Pattern=`^1\.[1-9][0-9]{0,2}\.(0|[1-9][0-9]{0,2})$`
	Version string `json:"version"`

	// SSH says how the hosts are reached.
	SSH SSH `json:"ssh"`

	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=32
	Pools []Pool `json:"pools"`

	// LoadBalancers run HAProxy on pools of that role. Without an API role, one control-plane host is the endpoint.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=16
	LoadBalancers []LoadBalancer `json:"loadBalancers,omitempty"`

	// Network is fixed when the cluster is created.
	// +optional
	// +kubebuilder:default={}
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot change under running pods: keep it, or make a new cluster"
	Network Network `json:"network,omitzero"`

	// Mirror serves binaries and images in place of their upstream locations.
	// +optional
	Mirror Mirror `json:"mirror,omitzero"`

	// Kubelet holds fields of a KubeletConfiguration. A change restarts the kubelets under drain.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	Kubelet *runtime.RawExtension `json:"kubelet,omitempty"`

	// IgnorePreflightErrors names checks of kubeadm that a joining host may fail, such as NumCPU.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=128
	// +kubebuilder:validation:items:Pattern=`^[A-Za-z][-A-Za-z0-9_.]*$`
	IgnorePreflightErrors []string `json:"ignorePreflightErrors,omitempty"`

	// Theseus, even if empty, installs the operator's own release into the cluster and keeps it current.
	// +optional
	// +structType=atomic
	Theseus *InnerTheseus `json:"theseus,omitempty"`

	// TofuImage has tofu on its PATH, and runs the pools' modules. It is by default OpenTofu's own.
	// +optional
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:Pattern=`^[^\s]+$`
	TofuImage string `json:"tofuImage,omitempty"`

	// AcceptVolumeLoss names PersistentVolumes that Theseus does not manage, and that may be destroyed with their machine.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=1000
	// +kubebuilder:validation:items:MaxLength=253
	AcceptVolumeLoss []string `json:"acceptVolumeLoss,omitempty"`

	// AbandonMachines names machines that are to be forgotten and not destroyed when they go. Their state is kept.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=1000
	// +kubebuilder:validation:items:MaxLength=63
	AbandonMachines []string `json:"abandonMachines,omitempty"`

	// Updates says how hosts are brought up to date.
	// +optional
	// +kubebuilder:default={}
	Updates Updates `json:"updates,omitzero"`

	// Backup says where and when the cluster is backed up.
	// +optional
	Backup *BackupPolicy `json:"backup,omitempty"`

	// Restore fills the cluster from a backup when it is created. It takes no clients until then.
	// +optional
	Restore *Restore `json:"restore,omitempty"`

	// Paused stops all change. Work that a host has begun goes on to its end.
	// +optional
	Paused bool `json:"paused,omitempty"`

	// DeletionProtection has the API server refuse to delete this resource.
	// +optional
	DeletionProtection bool `json:"deletionProtection,omitempty"`

	// WhenDeleted is Delete to have every listed host reset, every made one destroyed, and the Secrets deleted, with this resource.
	// +optional
	// +kubebuilder:default=Retain
	WhenDeleted DeletionPolicy `json:"whenDeleted,omitempty"`
}

// InnerTheseus is the operator that runs the databases of a KubernetesCluster.
type InnerTheseus struct {
	// Repository is where the hosts pull the operator's image, if not from where the management cluster does.
	// +optional
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:Pattern=`^[a-z0-9][-a-z0-9.]*(:[0-9]{1,5})?(/[-a-z0-9._]+)+$`
	Repository string `json:"repository,omitempty"`
}

// Network is the cluster's own addresses, and what carries them.
type Network struct {
	// PodCIDR gives each node a /24.
	// +optional
	// +kubebuilder:default="10.244.0.0/16"
	// +kubebuilder:validation:MaxLength=18
	PodCIDR string `json:"podCIDR,omitempty"`

	// +optional
	// +kubebuilder:default="10.96.0.0/12"
	// +kubebuilder:validation:MaxLength=18
	ServiceCIDR string `json:"serviceCIDR,omitempty"`

	// CNI is None if you install your own.
	// +optional
	// +kubebuilder:default=Flannel
	CNI CNI `json:"cni,omitempty"`

	// KubeProxy holds fields of a KubeProxyConfiguration. Its mode is by default nftables.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	KubeProxy *runtime.RawExtension `json:"kubeProxy,omitempty"`
}

// CNI names a pod network.
// +kubebuilder:validation:Enum=Flannel;None
type CNI string

// The values of CNI.
const (
	CNIFlannel CNI = "Flannel"
	CNINone    CNI = "None"
)

// Mirror names servers that the hosts can reach.
type Mirror struct {
	// Binaries is a URL laid out like https://dl.k8s.io, with a .sha256 file beside each program.
	// +optional
	Binaries MirrorURL `json:"binaries,omitempty"`

	// Registry is the URL of a registry that mirrors registry.k8s.io, ghcr.io and docker.io.
	// +optional
	Registry MirrorURL `json:"registry,omitempty"`
}

// MirrorURL is an HTTP or HTTPS URL with no login and no query.
// +kubebuilder:validation:MaxLength=512
// +kubebuilder:validation:Pattern=`^https?://[A-Za-z0-9][-A-Za-z0-9.]*(:[0-9]{1,5})?(/[-A-Za-z0-9._~/]*)?$`
type MirrorURL string

// KubernetesClusterStatus is the cluster that was observed.
type KubernetesClusterStatus struct {
	ClusterStatus `json:",inline"`

	// Version is the release that the cluster runs, or that its first API server has begun to take.
	// +optional
	// +kubebuilder:validation:MaxLength=9
	Version string `json:"version,omitempty"`

	// Endpoint is the address of the API, as in the published kubeconfig.
	// +optional
	Endpoint string `json:"endpoint,omitempty"`
}

// KubernetesClusterList is a list of KubernetesCluster.
//
// +kubebuilder:object:root=true
type KubernetesClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []KubernetesCluster `json:"items"`
}

// CommonSpec implements Cluster. Hosts have no pod, so it returns a copy of the few fields that they share.
func (c *KubernetesCluster) CommonSpec() *ClusterSpec {
	return &ClusterSpec{
		Updates: c.Spec.Updates, Backup: c.Spec.Backup, Restore: c.Spec.Restore,
		Paused: c.Spec.Paused, DeletionProtection: c.Spec.DeletionProtection, WhenDeleted: c.Spec.WhenDeleted,
	}
}

// CommonStatus implements Cluster.
func (c *KubernetesCluster) CommonStatus() *ClusterStatus { return &c.Status.ClusterStatus }
