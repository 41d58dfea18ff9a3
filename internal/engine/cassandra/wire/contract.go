// Package wire is what the operator and the agent of a Cassandra member say to each other.
// Old agents live long, so nothing here may change its meaning. It does no I/O.
package wire

import "slices"

// The server's ports.
const (
	Port        = 9042
	StoragePort = 7000
	MetricsPort = 9121
)

// The agent's paths.
const (
	// StatePath serves a State, and LayoutPath a Layout.
	StatePath  = "/v1/cassandra/state"
	LayoutPath = "/v1/cassandra/layout"
	// SurveyPath serves a Survey of the cluster that the parameters "seed" lead to.
	SurveyPath = "/v1/cassandra/survey"
	// JoinPath takes a Join, TaskPath a Task, and SeedsPath a list of DNS names.
	JoinPath  = "/v1/cassandra/join"
	TaskPath  = "/v1/cassandra/task"
	SeedsPath = "/v1/cassandra/seeds"
)

// The superusers. Applications are given ClientUser. In an adopted cluster both names get a suffix.
const (
	ClientUser  = "admin"
	ControlUser = "theseus"
	// DefaultUser is that of a new cluster, and its password too.
	DefaultUser = "cassandra"
)

// JolokiaJar is the name of the JMX bridge in the operator's image, and beside the agent in a pod.
const JolokiaJar = "jolokia.jar"

// DefaultTokens is the number that the agent gives a server whose settings name none.
const DefaultTokens = 16

// A pod's settings are keys of cassandra.yaml with their values in JSON, and these.
const (
	// SettingHeap is the size of the heap, in MiB.
	SettingHeap = "heapMiB"
	// SettingJVMOptions is a list of strings.
	SettingJVMOptions = "jvmOptions"
	// SettingClusterName is that of an adopted cluster.
	SettingClusterName = "clusterName"
)

// The keyspaces whose replication Theseus keeps.
const (
	AuthKeyspace        = "system_auth"
	DistributedKeyspace = "system_distributed"
	TracesKeyspace      = "system_traces"
)

// SystemKeyspaces lists them.
func SystemKeyspaces() []string { return []string{AuthKeyspace, DistributedKeyspace, TracesKeyspace} }

// IsSystemKeyspace tells one of them.
func IsSystemKeyspace(name string) bool { return slices.Contains(SystemKeyspaces(), name) }

// Compatibility is a value of storage_compatibility_mode. It is empty before Cassandra 5.0.
type Compatibility string

// The modes, in the order in which an upgrade takes them.
const (
	WithCassandra4 Compatibility = "CASSANDRA_4"
	Upgrading      Compatibility = "UPGRADING"
	Native         Compatibility = "NONE"
)
