// Package fdb is the engine for FoundationDB. Its planner is pure, its agent runs fdbserver and
// fdbcli, and the operator speaks only to the agents.
package fdb

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/backup"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/internal/plan"
)

const name = "foundationdb"

// caOverlap is the time that clients have to take up a new CA. By default they read their files every 12 hours.
const caOverlap = 24 * time.Hour

// Engine implements engine.Engine.
type Engine struct{}

// Name implements engine.Engine.
func (Engine) Name() string { return name }

// Kind implements engine.Engine.
func (Engine) Kind() string { return "FoundationDBCluster" }

// New implements engine.Engine.
func (Engine) New() v1alpha1.Cluster { return &v1alpha1.FoundationDBCluster{} }

// Shell implements engine.Engine.
func (Engine) Shell() []string { return []string{agent.Binary, name, "shell"} }

// Container implements engine.Engine.
func (Engine) Container(site engine.Site) corev1.Container {
	if site.Trial {
		return corev1.Container{Command: []string{agent.Binary, name, "try"}}
	}
	return corev1.Container{
		Command: []string{
			agent.Binary, name, "serve", "--hostname=" + site.Hostname, "--member=" + plan.MemberName(site.Cluster, site.Number),
			"--class=" + site.Group, "--zone=" + site.Zone,
		},
		Env:   []corev1.EnvVar{{Name: wire.EnvNode, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "spec.nodeName"}}}},
		Ports: []corev1.ContainerPort{{Name: "fdb", ContainerPort: wire.Port}, {Name: "agent", ContainerPort: agent.Port}},
	}
}

// Needs implements engine.Engine. A look may cost a run of fdbcli.
func (Engine) Needs() engine.Needs {
	return engine.Needs{TempDir: true, Breather: 500 * time.Millisecond, ClientCertificates: true}
}

// Brief implements engine.Engine. The image's own programs do all but look at the bucket.
func (Engine) Brief(task backup.Task) engine.Brief {
	return engine.Brief{ServerImage: task != backup.Sweep && task != backup.Seal}
}

// Streams implements engine.Streamer. Each agent has one thread, and a second bridges the restart of the first.
func (Engine) Streams(c v1alpha1.Cluster) int {
	return min(2+plannerSpec(c).Counts[wire.Storage]/8, 16)
}

// Security implements engine.Engine.
func (Engine) Security(c v1alpha1.Cluster) v1alpha1.SecuritySpec {
	spec := foundationDBOf(c).Spec
	security := v1alpha1.SecuritySpec{Auth: v1alpha1.Auth{OverlapSeconds: int32(caOverlap / time.Second)}, NetworkPolicy: spec.NetworkPolicy}
	if !spec.TLS.Disabled {
		security.TLS = &spec.TLS.TLS
	}
	return security
}

// ClientSecret implements engine.Engine. Clients go by the cluster file, which the Model publishes.
func (Engine) ClientSecret(engine.Door) map[string]string { return map[string]string{} }

// Adoption implements engine.Engine. A certificate is all the login that there is.
func (Engine) Adoption(c v1alpha1.Cluster) *engine.Adoption {
	if foundationDBOf(c).Spec.Adopt == nil {
		return nil
	}
	return &engine.Adoption{}
}

func foundationDBOf(c v1alpha1.Cluster) *v1alpha1.FoundationDBCluster {
	return c.(*v1alpha1.FoundationDBCluster) //nolint:forcetypeassert // an engine is given only its own kind
}
