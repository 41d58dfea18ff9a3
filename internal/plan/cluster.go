// Package plan holds what every engine's planner shares: members, steps, their lifecycle and the
// preview. It is pure: no client, clock or randomness.
package plan

import (
	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/safety"
)

// Cluster is the half of a snapshot that comes from Kubernetes. The engine holds the other half.
type Cluster struct {
	Name string `json:"name"`
	// Time is when the snapshot was taken, in Unix seconds.
	Time int64 `json:"time,omitempty"`
	// Members are in order of their numbers.
	Members    []*Member `json:"members,omitempty"`
	NextNumber int       `json:"nextNumber,omitempty"`
	// Zones are those of the nodes that the pods may run on. Nodes without a zone add none.
	Zones  []string      `json:"zones,omitempty"`
	Ledger safety.Ledger `json:"ledger,omitempty"`
	// Formed is true if the cluster is known to have served. False proves nothing.
	Formed bool   `json:"formed,omitempty"`
	Trial  *Trial `json:"trial,omitempty"`
	// Adopted is true once the cluster that spec.adopt names has been taken over.
	Adopted bool `json:"adopted,omitempty"`
	// LossOrder names an Operation that accepts the loss of data.
	LossOrder string `json:"lossOrder,omitempty"`
	// Hold says which backup or restore needs the members and their data to stay in place.
	Hold string `json:"-"`
	// NextWindow is when the next maintenance window opens, if none is open. A snapshot leaves it out, so that a plan shows all.
	NextWindow string `json:"nextWindow,omitempty"`
	// Tasks are in order of their IDs.
	Tasks []Task `json:"tasks,omitempty"`
}

// Task is one run of an Operation whose work the servers do themselves.
type Task struct {
	ID        string          `json:"id"`
	Operation string          `json:"operation"`
	Action    v1alpha1.Action `json:"action"`
	Members   []string        `json:"members"`
	Keyspaces []string        `json:"keyspaces,omitempty"`
	Source    string          `json:"source,omitempty"`
	Command   string          `json:"command,omitempty"`
	Backup    string          `json:"backup,omitempty"`
}

// Member is one server with its pod and its claim.
type Member struct {
	Name   string `json:"name"`
	Number int    `json:"number"`
	// Group holds the members that can take each other's place, such as a shard.
	Group string `json:"group"`
	Zone  string `json:"zone,omitempty"`
	// StandsFor names the member that this one was added to replace or to cover for.
	StandsFor string `json:"standsFor,omitempty"`
	// Identity is the last that its server was seen to have.
	Identity string `json:"identity,omitempty"`
	// Joined is true once the member has been seen healthy.
	Joined  bool `json:"joined,omitempty"`
	Leaving bool `json:"leaving,omitempty"`
	// Template names the inputs that its next pod gets, unless a Restart gives it others.
	Template string `json:"template,omitempty"`
	// DownSince is when it was first seen unhealthy after it had joined, or on a lost node, in Unix seconds.
	// The time does not count while its node is Returning, or it would be replaced just as that is back.
	DownSince int64  `json:"downSince,omitempty"`
	Claim     *Claim `json:"claim,omitempty"`
	Pod       *Pod   `json:"pod,omitempty"`
	Node      Node   `json:"node,omitzero"`
	// ReplaceOrder names an Operation that wants the member replaced.
	ReplaceOrder string `json:"replaceOrder,omitempty"`
	// RemoveOrder names an Operation that wants the others to take over from the member, which is dead.
	RemoveOrder string `json:"removeOrder,omitempty"`
	// Forfeited is true if the cluster's LossOrder covers the member.
	Forfeited bool `json:"forfeited,omitempty"`
}

// Node is where a member's pod runs or, failing that, where its local disk is.
type Node struct {
	Name     string `json:"name,omitempty"`
	Cordoned bool   `json:"cordoned,omitempty"`
	// Retiring is true for a node that is going away with its disks.
	Retiring bool `json:"retiring,omitempty"`
	// Returning is true for one whose drainer vouches that it will be back.
	Returning bool `json:"returning,omitempty"`
	// Lost is true for a node that is gone or not Ready, and ZoneLost if all of its zone are.
	Lost     bool `json:"lost,omitempty"`
	ZoneLost bool `json:"zoneLost,omitempty"`
	// Drain orders the nodes that are being drained, the same for every cluster. It is 0 for others.
	Drain int64 `json:"drain,omitempty"`
}

// Volume is the size and class of a claim. An empty class is the default one.
type Volume struct {
	Bytes int64  `json:"bytes"`
	Class string `json:"class,omitempty"`
}

// Claim is a member's volume claim.
type Claim struct {
	Volume
	UID         string `json:"uid"`
	Bound       bool   `json:"bound,omitempty"`
	Terminating bool   `json:"terminating,omitempty"`
	// Local is true if the volume is a disk of one node.
	Local bool `json:"local,omitempty"`
	// Expandable is true if the volume can grow in place, and Growing until it has.
	Expandable bool `json:"expandable,omitempty"`
	Growing    bool `json:"growing,omitempty"`
	// Problem is the driver's reason for a volume that does not grow.
	Problem string `json:"problem,omitempty"`
}

// Pod is a member's pod.
type Pod struct {
	UID      string   `json:"uid"`
	Revision string   `json:"revision"`
	Image    string   `json:"image"`
	Settings Settings `json:"settings,omitempty"`
	// Unsettled lists the settings that a Configure step began to change and did not confirm.
	Unsettled []string `json:"unsettled,omitempty"`
	Node      string   `json:"node,omitempty"`
	IP        string   `json:"ip,omitempty"`
	Phase     PodPhase `json:"phase"`
	// Announced is the host to which its server sends outside clients, if any.
	Announced string `json:"announced,omitempty"`
	// Created is in Unix seconds.
	Created int64 `json:"created,omitempty"`
	// Staged is the last image that its node was asked to have ready.
	Staged Staged `json:"staged,omitzero"`
	// Ready is true when Services send clients to the pod.
	Ready bool `json:"ready,omitempty"`
	// Evicting is true while a drainer asks for the pod.
	Evicting bool `json:"evicting,omitempty"`
	// RestartOrder names an Operation that wants a new pod in place of this one.
	RestartOrder string `json:"restartOrder,omitempty"`
	// Problem is the scheduler's, kubelet's or server's reason for a pod that is stuck or ended,
	// or what holds one that should have finished terminating.
	Problem string `json:"problem,omitempty"`
}

// Staged is an image that is tried beside a running server.
type Staged struct {
	Image string `json:"image"`
	Ready bool   `json:"ready,omitempty"`
	// Problem says why it cannot be pulled or run.
	Problem string `json:"problem,omitempty"`
}

// PodPhase says how far a pod's server has come.
type PodPhase string

const (
	// Starting pods are on their way.
	Starting PodPhase = "Starting"
	// Running pods have a server process, as far as their kubelet last said.
	Running PodPhase = "Running"
	// Stuck pods cannot be scheduled, pulled or started.
	Stuck PodPhase = "Stuck"
	// Ended pods will never run again.
	Ended PodPhase = "Ended"
	// Terminating pods have been deleted, and may still be running.
	Terminating PodPhase = "Terminating"
)

// Trial is a scratch pod that runs the wanted image with the wanted settings and reports on it.
type Trial struct {
	// Template names the inputs that were tried.
	Template string `json:"template"`
	// Report is the engine's own, and empty until the trial has succeeded.
	Report string `json:"report,omitempty"`
	// Problem says why the pod cannot start, or why the server refused to.
	Problem string `json:"problem,omitempty"`
	Failed  bool   `json:"failed,omitempty"`
}
