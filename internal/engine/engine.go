// Package engine says what the controller and the CLI need of an engine. They name none.
package engine

import (
	"context"
	"encoding/json"
	"time"

	corev1 "k8s.io/api/core/v1"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/backup"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/plan"
)

// Kind is one kind of cluster: an Engine, or Machines. Its methods are given resources of that kind only.
type Kind interface {
	// Name is the engine's part in the names of objects, and the name of its server's container.
	Name() string
	// Kind is the kind of its resource, and New returns an empty one.
	Kind() string
	New() v1alpha1.Cluster

	// Validate finds what is wrong with a spec that the schema cannot tell.
	Validate(c v1alpha1.Cluster) error
}

// Engine is a Kind whose members are pods.
type Engine interface {
	Kind
	// Model plans for the spec over the servers of a Snapshot. With nil, none has been observed.
	Model(c v1alpha1.Cluster, servers json.RawMessage) (Model, error)
	// Shell is the command, run in a member's container, that opens the database's client.
	Shell() []string

	// Template returns the wanted inputs for the pods of a group.
	Template(c v1alpha1.Cluster, group string) Template
	// Container returns the command and ports of a server's container. The first port is for clients.
	Container(site Site) corev1.Container
	// Needs says what its servers need beyond that.
	Needs() Needs
	// Brief says what the pod for a task of a backup or a restore needs.
	Brief(task backup.Task) Brief
	// Security returns who may log in, and how.
	Security(c v1alpha1.Cluster) v1alpha1.SecuritySpec
	// ClientSecret returns all that an application needs to connect, but for the CA.
	ClientSecret(door Door) map[string]string
	// Adoption is nil without spec.adopt.
	Adoption(c v1alpha1.Cluster) *Adoption
	// Connect returns a driver for one cluster. It does no I/O.
	Connect(c v1alpha1.Cluster, access Access) Driver
}

// Needs is where one engine's servers ask for more than another's.
type Needs struct {
	// Files are those of the operator's image that go beside the agent.
	Files []string
	// TempDir is true for a server that must be able to write to /tmp.
	TempDir bool
	// Breather is the least time between two looks at servers that are waited for.
	Breather time.Duration
	// ClientCertificates is true for servers that have no passwords, and know a client by its certificate.
	ClientCertificates bool
	// AnnouncesIP is true for servers that can send clients only to an address, and not to a name.
	AnnouncesIP bool
}

// Door is how applications get in.
type Door struct {
	Host, Password string
	TLS            bool
	// RoleSuffix is as in a credentials.Set.
	RoleSuffix string
}

// Exported is an Engine whose Template may name an exporter.
type Exported interface {
	// Exporter returns the arguments and variables of the sidecar that serves MetricsPort.
	Exporter(site ExporterSite) corev1.Container
}

// Model is a spec and what was observed of its servers. It is pure.
type Model interface {
	plan.Engine
	// Servers returns the engine's half of a Snapshot.
	Servers() (json.RawMessage, error)
	// Table lists the members in the database's own terms.
	Table(cluster *plan.Cluster) Table
	// Cargo is the short of one row of that.
	Cargo(member *plan.Member) Cargo
	// Report writes the kind's own fields of status. It returns why some data is not served,
	// or nothing if all is.
	Report(cluster *plan.Cluster, into v1alpha1.Cluster) (unavailable string)
}

// Publisher is a Model that learns from the servers what clients need to connect.
type Publisher interface {
	// Published returns values for the clients' Secret, or none while they are not known.
	Published() map[string]string
}

// Driver talks to the servers of one cluster.
type Driver interface {
	// Observe asks the members' servers. One that cannot be read is unknown in the model.
	Observe(ctx context.Context, c v1alpha1.Cluster, cluster *plan.Cluster) Model
	// Start starts the engine's own steps, and plan.Configure, on the servers last observed.
	Start(ctx context.Context, steps []plan.Step) error
	// Receipt asks a member's agent which credentials its server has. It is safe for concurrent use.
	Receipt(ctx context.Context, member *plan.Member) (credentials.Receipt, error)
	Close()
}

// Glancer is a Driver that can tell cheaply that a cluster at rest is as it was. No step or backup is ever started on a glance.
type Glancer interface {
	Glance(ctx context.Context, c v1alpha1.Cluster, cluster *plan.Cluster) Model
}

// Site is what a server must know of its pod.
type Site struct {
	// Hostname is the pod's DNS name.
	Hostname  string
	Cluster   string
	Number    int
	Group     string
	Zone      string
	HasVolume bool
	// Trial is true for a scratch pod, which reports on the image and exits.
	Trial bool
}

// MetricsPort is where a member's exporter listens.
const MetricsPort = 9121

// ExporterSite is what an exporter must know to reach the server of its pod.
type ExporterSite struct {
	Hostname string
	Password corev1.EnvVarSource
	// CAFile is empty without TLS.
	CAFile string
}

// Access is what a driver needs to reach the members and to tell them from strangers.
type Access struct {
	ControlPassword string
	// TrustedCAs is in PEM, and empty without TLS.
	TrustedCAs string
	// Guest is the login to a cluster that is being adopted, and Peer what a member would show there.
	Guest credentials.Login
	Peer  *credentials.TLS
	// Hostname returns the DNS name of a member's pod, and MemberAt is its inverse. That knows a member's outside name too.
	Hostname func(member *plan.Member) string
	MemberAt func(hostname string) (member string, ours bool)
}
