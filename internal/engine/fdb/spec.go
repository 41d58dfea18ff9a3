package fdb

import (
	"cmp"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/fdb/planner"
	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/internal/plan"
)

// statelessPerProxy leaves processes for the controller, the master, the resolver and the rest.
const statelessPerProxy = 4

// classOf gives a stateless class no Storage of its own.
func classOf(spec v1alpha1.FoundationDBClusterSpec, class string) v1alpha1.StatefulClass {
	switch class {
	case wire.Storage:
		return spec.Processes.Storage
	case wire.Log:
		return spec.Processes.Log
	default:
		return v1alpha1.StatefulClass{ProcessClass: spec.Processes.Stateless}
	}
}

// Template implements engine.Engine.
func (Engine) Template(c v1alpha1.Cluster, group string) engine.Template {
	spec := foundationDBOf(c).Spec
	class := classOf(spec, group)
	t := engine.Template{Image: spec.Image, Resources: engine.OverrideResources(spec.Resources, class.Resources), Pod: spec.PodTemplate}
	if group != wire.Stateless {
		t.Storage = engine.OverrideStorage(spec.Storage, class.Storage)
	}
	knobs, _ := engine.Overlay(spec.Config, class.Config).Strings("true", "false") // Validate reports the error, and nothing is changed while it stands
	t.Settings = engine.Overlay(plan.Settings(knobs), ownSettings(spec, t))
	return t
}

func ownSettings(spec v1alpha1.FoundationDBClusterSpec, t engine.Template) plan.Settings {
	settings := plan.Settings{}
	if memory := engine.Memory(t.Resources); memory > 0 {
		settings[wire.SettingMemory] = strconv.FormatInt(memory>>20, 10)
	}
	if spec.FaultDomain == v1alpha1.FaultDomainNode {
		settings[wire.SettingByNode] = "true"
	}
	if spec.TLS.VerifyPeers != "" {
		settings[wire.SettingVerifyPeers] = spec.TLS.VerifyPeers
	}
	if placement := placement(t.Pod); placement != "" {
		settings[wire.SettingPlacement] = placement
	}
	return settings
}

// placement names what a template demands of a node.
func placement(template *v1alpha1.PodTemplate) string {
	if template == nil {
		return ""
	}
	demands := v1alpha1.PodSpec{NodeSelector: template.Spec.NodeSelector}
	if affinity := template.Spec.Affinity; affinity != nil && affinity.NodeAffinity != nil && affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		demands.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution,
		}}
	}
	if len(demands.NodeSelector) == 0 && demands.Affinity == nil {
		return ""
	}
	return engine.Template{Pod: &v1alpha1.PodTemplate{Spec: demands}}.Name()
}

func plannerSpec(c v1alpha1.Cluster) planner.Spec {
	spec := foundationDBOf(c).Spec
	wanted := planner.Spec{
		ClusterSpec: spec.ClusterSpec, Image: spec.Image, Guess: planner.Guess(spec.Image, spec.Version),
		ByNode: spec.FaultDomain == v1alpha1.FaultDomainNode, RecoveryPause: int64(spec.SecondsBetweenRecoveries),
		Configuration: wire.Configuration{Redundancy: string(spec.Redundancy), Engine: engineAsRead(spec.StorageEngine)},
		Counts:        map[string]int{},
		Target: func(class, image string) plan.Target {
			t := Engine{}.Template(c, class)
			t.Image = image
			return t.Target()
		},
	}
	if spec.Adopt != nil {
		connection, _ := wire.ParseConnection(spec.Adopt.ConnectionString) // Validate reports the error, and nothing is changed while it stands
		wanted.Adopt = &planner.Adoption{Connection: connection, Intent: spec.Adopt.Intent}
	}
	copies := wanted.Configuration.Copies()
	for _, class := range planner.Classes() {
		wanted.Counts[class] = 2*copies - 1
		if count := classOf(spec, class).Count; count != nil {
			wanted.Counts[class] = int(*count)
		}
	}
	roles := &wanted.Configuration
	roles.Logs = cmp.Or(int(spec.Roles.Logs), max(copies, wanted.Counts[wire.Log]-(copies-1)))
	roles.CommitProxies = cmp.Or(int(spec.Roles.CommitProxies), max(1, wanted.Counts[wire.Stateless]/statelessPerProxy))
	roles.GRVProxies, roles.Resolvers = cmp.Or(int(spec.Roles.GRVProxies), 1), cmp.Or(int(spec.Roles.Resolvers), 1)
	return wanted
}

// engineAsRead is the name by which the database reports an engine.
func engineAsRead(engine string) string {
	if engine == "ssd" || engine == "memory" {
		return engine + "-2"
	}
	return engine
}
