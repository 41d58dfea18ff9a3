// Package cassandra is the engine for Cassandra. Its planner is pure, its agent runs beside each
// server, and the operator speaks only to the agents.
package cassandra

import (
	"cmp"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/backup"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

const name = "cassandra"

// caOverlap is the time that clients have to take up a new CA.
const caOverlap = time.Hour

// Engine implements engine.Engine.
type Engine struct{}

// Name implements engine.Engine.
func (Engine) Name() string { return name }

// Kind implements engine.Engine.
func (Engine) Kind() string { return "CassandraCluster" }

// New implements engine.Engine.
func (Engine) New() v1alpha1.Cluster { return &v1alpha1.CassandraCluster{} }

// Shell implements engine.Engine.
func (Engine) Shell() []string { return []string{agent.Binary, name, "shell"} }

// Container implements engine.Engine.
func (Engine) Container(site engine.Site) corev1.Container {
	if site.Trial {
		return corev1.Container{Command: []string{agent.Binary, name, "try"}}
	}
	datacenter, rack := v1alpha1.SplitRackGroup(site.Group)
	return corev1.Container{
		Command: []string{agent.Binary, name, "serve", "--hostname=" + site.Hostname, "--cluster=" + site.Cluster, "--datacenter=" + datacenter, "--rack=" + rack},
		Ports: []corev1.ContainerPort{
			{Name: "cql", ContainerPort: wire.Port},
			{Name: "storage", ContainerPort: wire.StoragePort},
			{Name: "metrics", ContainerPort: wire.MetricsPort},
			{Name: "agent", ContainerPort: agent.Port},
		},
	}
}

// Needs implements engine.Engine. Each look costs every server a round of JMX reads.
func (Engine) Needs() engine.Needs {
	return engine.Needs{Files: []string{"/" + wire.JolokiaJar}, TempDir: true, Breather: 500 * time.Millisecond, AnnouncesIP: true}
}

// Brief implements engine.Engine. A restore streams the SSTables with the image's own loader.
func (Engine) Brief(task backup.Task) engine.Brief {
	return engine.Brief{ServerImage: task == backup.Load, Volume: task == backup.Copy}
}

// Security implements engine.Engine.
func (Engine) Security(c v1alpha1.Cluster) v1alpha1.SecuritySpec {
	spec := cassandraOf(c).Spec
	return v1alpha1.SecuritySpec{
		Auth: v1alpha1.Auth{OverlapSeconds: int32(caOverlap / time.Second)}, TLS: spec.TLS, NetworkPolicy: spec.NetworkPolicy, ExternalAccess: spec.ExternalAccess,
	}
}

// ClientSecret implements engine.Engine.
func (Engine) ClientSecret(door engine.Door) map[string]string {
	return map[string]string{"host": door.Host, "port": strconv.Itoa(wire.Port), "username": wire.ClientUser + door.RoleSuffix, "password": door.Password}
}

// Adoption implements engine.Engine.
func (Engine) Adoption(c v1alpha1.Cluster) *engine.Adoption {
	adopt := cassandraOf(c).Spec.Adopt
	if adopt == nil {
		return nil
	}
	return &engine.Adoption{AdoptedLogin: v1alpha1.AdoptedLogin{Username: cmp.Or(adopt.Username, wire.DefaultUser), PasswordSecret: adopt.PasswordSecret}, Lasting: true}
}

func cassandraOf(c v1alpha1.Cluster) *v1alpha1.CassandraCluster {
	return c.(*v1alpha1.CassandraCluster) //nolint:forcetypeassert // an engine is given only its own kind
}
