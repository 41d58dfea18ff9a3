package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Operation is work on a cluster that its spec cannot ask for, done once or on a schedule.
// It goes by the cluster's own rules and spec.updates. Deleting it calls off what has not begun.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=theseus
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.spec.cluster.name`
// +kubebuilder:printcolumn:name="Action",type=string,JSONPath=`.spec.action`
// +kubebuilder:printcolumn:name="Schedule",type=string,JSONPath=`.spec.schedule`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Operation struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec OperationSpec `json:"spec"`
	// +optional
	// +kubebuilder:default={observedGeneration:-1}
	Status OperationStatus `json:"status,omitzero"`
}

// OperationSpec says what to do, to which members, and when.
// +kubebuilder:validation:XValidation:rule="!has(self.zone) || !has(self.member)",fieldPath=".zone",message="cannot be given together with member: remove one"
// +kubebuilder:validation:XValidation:rule="!has(self.datacenter) || !has(self.zone) && !has(self.member)",fieldPath=".datacenter",message="cannot be given together with zone or member: remove one"
// +kubebuilder:validation:XValidation:rule="!has(self.rack) || has(self.datacenter)",fieldPath=".rack",message="needs its datacenter: add that"
// +kubebuilder:validation:XValidation:rule="self.cluster.kind == 'CassandraCluster' || !has(self.datacenter)",fieldPath=".datacenter",message="only a CassandraCluster has datacenters: use zone"
// +kubebuilder:validation:XValidation:rule="self.cluster.kind == 'CassandraCluster' || !(self.action in ['Cleanup', 'Repair', 'Rebuild', 'UpgradeSSTables', 'Compact', 'Flush', 'RemoveNode'])",fieldPath=".action",message="is only for a CassandraCluster: use Restart, Replace or AcceptDataLoss"
// +kubebuilder:validation:XValidation:rule="self.cluster.kind != 'FoundationDBCluster' || self.action != 'AcceptDataLoss'",fieldPath=".action",message="Theseus never has a FoundationDB database forget data: bring a copy back, or restore a backup"
// +kubebuilder:validation:XValidation:rule="(self.cluster.kind == 'KubernetesCluster') == (self.action in ['Reboot', 'Recover'])",fieldPath=".action",message="Reboot and Recover are for a KubernetesCluster, which takes no other action"
// +kubebuilder:validation:XValidation:rule="self.action != 'Recover' || has(self.member) && !has(self.schedule)",fieldPath=".member",message="Recover is done once, on one control-plane host: name it, and give no schedule"
// +kubebuilder:validation:XValidation:rule="!has(self.backup) || self.action == 'Recover'",fieldPath=".backup",message="only Recover reads a backup: remove it"
// +kubebuilder:validation:XValidation:rule="has(self.backup) ? has(oldSelf.backup) && self.backup == oldSelf.backup : !has(oldSelf.backup)",fieldPath=".backup",message="cannot change: make another Operation"
// +kubebuilder:validation:XValidation:rule="!has(self.command) || self.action == 'Reboot'",fieldPath=".command",message="only Reboot runs a command: remove it"
// +kubebuilder:validation:XValidation:rule="has(self.command) ? has(oldSelf.command) && self.command == oldSelf.command : !has(oldSelf.command)",fieldPath=".command",message="cannot change: make another Operation"
// +kubebuilder:validation:XValidation:rule="!has(self.keyspaces) || self.action in ['Cleanup', 'Repair', 'Rebuild', 'UpgradeSSTables', 'Compact', 'Flush']",fieldPath=".keyspaces",message="this action does not work by keyspace: remove it"
// +kubebuilder:validation:XValidation:rule="has(self.source) == (self.action == 'Rebuild')",fieldPath=".source",message="Rebuild needs the datacenter to stream from, and no other action takes one"
// +kubebuilder:validation:XValidation:rule="self.action != 'Rebuild' || has(self.member) || has(self.datacenter) && (!has(self.source) || self.datacenter != self.source)",fieldPath=".datacenter",message="Rebuild needs a member, or another datacenter than its source"
// +kubebuilder:validation:XValidation:rule="self.action != 'RemoveNode' || has(self.member) && !has(self.schedule)",fieldPath=".member",message="RemoveNode is done once, to one dead member: name it, and give no schedule"
// +kubebuilder:validation:XValidation:rule="has(self.datacenter) ? has(oldSelf.datacenter) && self.datacenter == oldSelf.datacenter : !has(oldSelf.datacenter)",fieldPath=".datacenter",message="cannot change: make another Operation"
// +kubebuilder:validation:XValidation:rule="has(self.rack) ? has(oldSelf.rack) && self.rack == oldSelf.rack : !has(oldSelf.rack)",fieldPath=".rack",message="cannot change: make another Operation"
// +kubebuilder:validation:XValidation:rule="has(self.keyspaces) ? has(oldSelf.keyspaces) && self.keyspaces == oldSelf.keyspaces : !has(oldSelf.keyspaces)",fieldPath=".keyspaces",message="cannot change: make another Operation"
// +kubebuilder:validation:XValidation:rule="has(self.source) ? has(oldSelf.source) && self.source == oldSelf.source : !has(oldSelf.source)",fieldPath=".source",message="cannot change: make another Operation"
// +kubebuilder:validation:XValidation:rule="self.action != 'AcceptDataLoss' || !has(self.schedule)",fieldPath=".schedule",message="a loss cannot be accepted in advance: remove it"
// +kubebuilder:validation:XValidation:rule="!has(self.timeZone) || has(self.schedule)",fieldPath=".timeZone",message="needs a schedule: add one, or remove this"
// +kubebuilder:validation:XValidation:rule="self.cluster == oldSelf.cluster",fieldPath=".cluster",message="cannot change: make another Operation"
// +kubebuilder:validation:XValidation:rule="self.action == oldSelf.action",fieldPath=".action",message="cannot change: make another Operation"
// +kubebuilder:validation:XValidation:rule="has(self.zone) ? has(oldSelf.zone) && self.zone == oldSelf.zone : !has(oldSelf.zone)",fieldPath=".zone",message="cannot change: make another Operation"
// +kubebuilder:validation:XValidation:rule="has(self.member) ? has(oldSelf.member) && self.member == oldSelf.member : !has(oldSelf.member)",fieldPath=".member",message="cannot change: make another Operation"
// +kubebuilder:validation:XValidation:rule="has(self.schedule) == has(oldSelf.schedule)",fieldPath=".schedule",message="cannot be added or removed: make another Operation"
type OperationSpec struct {
	// Cluster is in the Operation's namespace.
	Cluster ClusterReference `json:"cluster"`

	Action Action `json:"action"`

	// Zone limits the work to the members of one zone.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Zone string `json:"zone,omitempty"`

	// Member limits the work to one member, such as cache-3, or a host by its address.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Member string `json:"member,omitempty"`

	// Datacenter limits the work to one datacenter of a CassandraCluster, and Rack to one of its racks.
	// +optional
	Datacenter TopologyName `json:"datacenter,omitempty"`
	// +optional
	Rack TopologyName `json:"rack,omitempty"`

	// Keyspaces limits the work to these. By default it takes all.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=48
	// +kubebuilder:validation:items:Pattern=`^[A-Za-z0-9_]+$`
	Keyspaces []string `json:"keyspaces,omitempty"`

	// Source is the datacenter that a Rebuild streams from.
	// +optional
	Source TopologyName `json:"source,omitempty"`

	// Command is a bash script that a Reboot runs as root on each host, once it is drained.
	// If it fails, the run ends and the host is not rebooted.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=16384
	Command string `json:"command,omitempty"`

	// Backup names one in this namespace that a Recover starts from. Without it, the member's own data is taken.
	// +optional
	Backup ObjectName `json:"backup,omitempty"`

	// Schedule is a cron expression, such as "0 3 * * 0". Without it the work is done once, now.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	Schedule string `json:"schedule,omitempty"`

	// TimeZone is that of the schedule, such as Europe/Athens. By default it is UTC.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	TimeZone string `json:"timeZone,omitempty"`

	// HistoryLimit is how many finished runs status keeps.
	// +optional
	// +kubebuilder:default=10
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	HistoryLimit int32 `json:"historyLimit,omitempty"`
}

// ClusterReference names a cluster.
type ClusterReference struct {
	// +kubebuilder:validation:Enum=RedisCluster;CassandraCluster;FoundationDBCluster;KubernetesCluster
	Kind string `json:"kind"`
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`
}

// Action is what an Operation does.
// +kubebuilder:validation:Enum=Restart;Replace;AcceptDataLoss;Cleanup;Repair;Rebuild;UpgradeSSTables;Compact;Flush;RemoveNode;Reboot;Recover
type Action string

const (
	// ActionRestart gives each member a new pod.
	ActionRestart Action = "Restart"
	// ActionReplace adds a new member for each, moves the data and removes the old one.
	ActionReplace Action = "Replace"
	// ActionAcceptDataLoss ends an outage by giving up the members that are on a lost node or cannot
	// start, with their volumes. Data of which no copy is left then starts empty.
	ActionAcceptDataLoss Action = "AcceptDataLoss"
)

// The actions of a CassandraCluster, named as nodetool names them.
const (
	ActionCleanup         Action = "Cleanup"
	ActionRepair          Action = "Repair"
	ActionRebuild         Action = "Rebuild"
	ActionUpgradeSSTables Action = "UpgradeSSTables"
	ActionCompact         Action = "Compact"
	ActionFlush           Action = "Flush"
	// ActionRemoveNode has the others take over a dead member's ranges, and then removes it.
	ActionRemoveNode Action = "RemoveNode"
)

// The actions of a KubernetesCluster.
const (
	// ActionReboot drains each host, runs the command and reboots it.
	ActionReboot Action = "Reboot"
	// ActionRecover starts a control plane that has lost its quorum again on one host. What that host, or the backup, lacks is lost.
	ActionRecover Action = "Recover"
)

// OperationPhase says how far an Operation has come.
type OperationPhase string

// The phases. An Operation with a schedule goes back to PhaseScheduled after each run.
const (
	PhaseScheduled OperationPhase = "Scheduled"
	PhaseRunning   OperationPhase = "Running"
	PhaseSucceeded OperationPhase = "Succeeded"
	PhaseFailed    OperationPhase = "Failed"
)

// OperationStatus is the run under way, and the results of earlier ones.
type OperationStatus struct {
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions follow kstatus.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// +optional
	Phase OperationPhase `json:"phase,omitempty"`
	// +optional
	Message string `json:"message,omitempty"`

	// Run is recorded before any of its work starts.
	// +optional
	Run *Run `json:"run,omitempty"`

	// +optional
	NextRun *metav1.Time `json:"nextRun,omitempty"`

	// History lists the finished runs, the latest first.
	// +optional
	History []RunResult `json:"history,omitempty"`
}

// Run is one time that an Operation is carried out.
type Run struct {
	StartedAt metav1.Time `json:"startedAt"`
	// ClusterUID keeps the run from a later cluster of the same name.
	ClusterUID string `json:"clusterUID"`
	// Members are chosen once, so that those which the run makes are not its subjects too.
	Members []RunMember `json:"members,omitempty"`
}

// RunMember is a member, with the pod that it had when the run began.
type RunMember struct {
	Name   string `json:"name"`
	PodUID string `json:"podUID,omitempty"`
}

// RunResult is how a run ended.
type RunResult struct {
	StartedAt  metav1.Time `json:"startedAt"`
	FinishedAt metav1.Time `json:"finishedAt"`
	// Result is Succeeded or Failed.
	Result  OperationPhase `json:"result"`
	Message string         `json:"message,omitempty"`
}

// OperationList is a list of Operation.
//
// +kubebuilder:object:root=true
type OperationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Operation `json:"items"`
}
