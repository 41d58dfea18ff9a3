package sim

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/plan"
)

// NoSuchImage is an image that no kubelet can pull.
const NoSuchImage = "no-such-image:1"

// Model stands in for the servers of one cluster, and knows the truth about their data.
type Model interface {
	// Engine returns the real engine, with a driver that reaches the model through the line.
	Engine(line Line) engine.Engine
	// Boot starts a server, or says how its container ended.
	Boot(site Site) (Server, *Exit)
	// Try runs a scratch pod to its end.
	Try(site Site) Exit
	// Erase destroys a disk.
	Erase(disk string)
	// Step lets one Tick pass, and fails the run if acknowledged data is gone.
	Step()

	// Survives tells that a fault may stop these servers: it would not destroy the last copy of anything.
	// Servers that linger run on for a moment, as those of deleted pods do.
	Survives(victims []Server, linger bool) bool
	// OnlyCopyOn says what would be lost with the disk, if anything.
	OnlyCopyOn(disk string) string
	// Unmet says how the servers, which run in these pods, fall short of the spec.
	Unmet(c v1alpha1.Cluster, members []Member) string
	// Describe lists the true state, for the report of a failure.
	Describe() []string
}

// Fragile is a Model whose cluster is meant to get over the loss of a disk.
type Fragile interface {
	// CanLose tells that these disks may be lost now, with no more to accept than their replacement.
	CanLose(disks []string) bool
}

// Configured is a Model whose database has settings that no pod shows.
type Configured interface {
	Configuration() string
}

// Server is one process.
type Server interface {
	Ready() bool
	// Ended is nil unless it has exited by itself.
	Ended() *Exit
	// Busy tells that it is handing data over, which is when a fault does the most harm.
	Busy() bool
	// Needed says what stopping the server now would cost, if anything, to one who last looked at that time.
	Needed(allowDowntime bool, looked time.Duration) string
	// Doom tells that its pod has been deleted, so that it no longer counts as a copy.
	Doom()
	// Strike tells that what befalls it next is a fault, which Theseus does not answer for.
	Strike()
	// Freeze makes it silent to all, and Hide to the operator alone.
	Freeze(frozen bool)
	Hide(hidden bool)
	Stop()
}

// User is the engine's part of the person who writes the spec.
type User interface {
	Traits() Traits
	// Create returns the first spec, for machines in these zones.
	Create(zones []string) v1alpha1.Cluster
	// ServerSpec points into the resource.
	ServerSpec(c v1alpha1.Cluster) *v1alpha1.ServerSpec
	// Edit changes one of the engine's own fields, perhaps to something that cannot work.
	Edit(c v1alpha1.Cluster)
	// Halts tells that the spec asks for every member to stop.
	Halts(c v1alpha1.Cluster) bool
	// Mend takes back what cannot work, and a halt. Status may say what that is.
	Mend(c v1alpha1.Cluster)
}

// Wary is a User whose kind has a rule across fields, which the edits of every kind could break.
type Wary interface {
	// Admits tells that the API server would take the resource.
	Admits(c v1alpha1.Cluster) bool
}

// Traits are where one kind asks more of the world than another.
type Traits struct {
	// Pinned is true for a kind whose groups name their own zones, and that has no spec.zones.
	Pinned bool
	// Actions are those that its Operations have beyond Restart and Replace.
	Actions []v1alpha1.Action
	// Patience is how long a cluster may take to converge, once the last fault has ended.
	Patience time.Duration
}

// Line is an operator's way to the servers. Any call may be its last, or be long in coming.
type Line interface {
	Read(do func()) error
	Command(what string, do func() error) error
}

// Site is where and how a container starts.
type Site struct {
	Member, Group, Node, IP, Image string
	Command                        []string
	Settings                       plan.Settings
	// Disk names the data folder. Unless it is Persistent, it goes with the pod.
	Disk       string
	Persistent bool
}

// Exit is how a container ended.
type Exit struct {
	Code    int32
	Message string
}

// Member is a running server with its pod.
type Member struct {
	Pod    *corev1.Pod
	Zone   string
	Server Server
}
