package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The types of condition. The first three follow kstatus.
const (
	// ConditionReady is true when the cluster matches its spec and every member is healthy.
	ConditionReady = "Ready"
	// ConditionReconciling is present while Theseus works towards the spec.
	ConditionReconciling = "Reconciling"
	// ConditionStalled is present while Theseus cannot go on without help.
	ConditionStalled = "Stalled"
	// ConditionAvailable is true while the cluster serves all of its data.
	ConditionAvailable = "Available"
	// ConditionSpread is false when copies of the same data share a zone or a node.
	ConditionSpread = "Spread"
	// ConditionBackedUp is present with spec.backup, and false when the last backup failed or one is overdue.
	ConditionBackedUp = "BackedUp"
)

// ClusterStatus is the part of a status that every kind shares.
type ClusterStatus struct {
	// ObservedGeneration is the generation that the conditions speak of.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Healthy counts the healthy members and all members, as in 5/6.
	// +optional
	Healthy string `json:"healthy,omitempty"`

	// Steps are those of the wave that is running.
	// +optional
	Steps []StepStatus `json:"steps,omitempty"`

	// Grants is the ledger: the members that have leave to be down.
	// +optional
	Grants []Grant `json:"grants,omitempty"`

	// Tasks says how far the servers have come with the work of running Operations.
	// +optional
	Tasks []TaskStatus `json:"tasks,omitempty"`

	// DrainWait says why an eviction that has been asked for is not granted yet.
	// +optional
	DrainWait string `json:"drainWait,omitempty"`

	// Members are recorded here before their objects are made.
	// +optional
	Members []MemberStatus `json:"members,omitempty"`

	// NextMember is the number of the next member to be added.
	// +optional
	NextMember int32 `json:"nextMember,omitempty"`

	// Templates are the inputs of the members' pods, kept so that a lost pod comes back as it was.
	// +optional
	Templates []TemplateRecord `json:"templates,omitempty"`

	// Backups is present with spec.backup.
	// +optional
	Backups *BackupSummary `json:"backups,omitempty"`

	// RestoredFrom is the URL of the backup that the cluster was filled from.
	// +optional
	RestoredFrom string `json:"restoredFrom,omitempty"`

	// Adopting is true until the cluster that spec.adopt names has been taken over.
	// +optional
	Adopting bool `json:"adopting,omitempty"`
	// ExternalAddress is the host:port at which a client from outside begins.
	// +optional
	ExternalAddress string `json:"externalAddress,omitempty"`
	// Formed is true once the cluster has served. It is never formed a second time.
	// +optional
	Formed bool `json:"formed,omitempty"`

	// SnapshotService is the operator's Service, as namespace/scheme:name:port.
	// The CLI fetches snapshots from it through the API server.
	// +optional
	SnapshotService string `json:"snapshotService,omitempty"`
}

// StepStatus is one step of the running wave.
type StepStatus struct {
	Action string `json:"action"`
	Member string `json:"member"`
	Zone   string `json:"zone,omitempty"`
	// Peer is the other member that the step involves.
	Peer   string `json:"peer,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Done and Total measure a step that moves data, in the engine's own unit.
	Done      int32       `json:"done,omitempty"`
	Total     int32       `json:"total,omitempty"`
	StartedAt metav1.Time `json:"startedAt"`
}

// TaskStatus is one run of an Operation whose work the servers do themselves.
type TaskStatus struct {
	Run string `json:"run"`
	// Left counts the members that are not seen to have finished.
	Left int32 `json:"left"`
	// Failure is a server's reason for giving up.
	Failure string `json:"failure,omitempty"`
}

// Grant is leave for one pod of a member to be down.
type Grant struct {
	Member string `json:"member"`
	PodUID string `json:"podUID,omitempty"`
	// Eviction is true if the pod is to be deleted by a drainer, and not by Theseus.
	Eviction bool `json:"eviction,omitempty"`
}

// MemberStatus records a member.
type MemberStatus struct {
	Name string `json:"name"`
	// Group is the member's shard, its datacenter.rack, its process class or its pool.
	Group string `json:"group"`
	Zone  string `json:"zone,omitempty"`
	// StandsFor names the member that this one was added to replace or to cover for.
	StandsFor string `json:"standsFor,omitempty"`
	// Identity is the name that its server goes by among its peers, such as Cassandra's host ID.
	Identity string `json:"identity,omitempty"`
	// Joined is true once the member has been healthy.
	Joined  bool `json:"joined,omitempty"`
	Leaving bool `json:"leaving,omitempty"`
	// DownSince is when a member that had joined was first seen not to be healthy.
	DownSince *metav1.Time `json:"downSince,omitempty"`
	// Template names an entry of templates.
	Template string `json:"template,omitempty"`
}

// TemplateRecord holds the user's inputs to a pod.
type TemplateRecord struct {
	Name string `json:"name"`
	// Inputs is a JSON document.
	Inputs string `json:"inputs"`
}
