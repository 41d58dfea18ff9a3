package cassandra

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/cassandra/planner"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/internal/plan"
)

const (
	// The heap is half of a member's memory. The rest is for direct buffers, the page cache and the agent.
	heapShare      = 2
	defaultHeapMiB = 1024
	// maxHeapMiB keeps object pointers compressed.
	maxHeapMiB = 31 << 10
)

// Template implements engine.Engine. A rack that the spec no longer names gets what is left above it.
func (Engine) Template(c v1alpha1.Cluster, group string) engine.Template {
	spec := cassandraOf(c).Spec
	merged := v1alpha1.CassandraOverrides{CassandraSetup: spec.CassandraSetup, Resources: spec.Resources, Storage: spec.Storage}
	datacenterName, rackName := v1alpha1.SplitRackGroup(group)
	for _, datacenter := range spec.Datacenters {
		if string(datacenter.Name) != datacenterName {
			continue
		}
		merged = override(merged, datacenter.CassandraOverrides)
		if i := slices.IndexFunc(datacenter.Racks, func(r v1alpha1.Rack) bool { return string(r.Name) == rackName }); i >= 0 {
			merged = override(merged, datacenter.Racks[i].CassandraOverrides)
		}
	}
	t := engine.Template{
		Image: spec.Image, Resources: merged.Resources, Pod: spec.PodTemplate, Storage: merged.Storage, Settings: settings(merged),
		External: engine.ExternalInput(spec.ExternalAccess),
	}
	if spec.Adopt != nil {
		t.Settings[wire.SettingClusterName] = spec.Adopt.ClusterName
	}
	return t
}

func override(base, over v1alpha1.CassandraOverrides) v1alpha1.CassandraOverrides {
	base.Config = engine.Overlay(base.Config, over.Config)
	base.JVMOptions = slices.Concat(base.JVMOptions, over.JVMOptions)
	base.Resources, base.Storage = engine.OverrideResources(base.Resources, over.Resources), engine.OverrideStorage(base.Storage, over.Storage)
	return base
}

func settings(merged v1alpha1.CassandraOverrides) plan.Settings {
	settings := plan.Settings{wire.SettingHeap: strconv.FormatInt(heapMiB(merged.Resources), 10)}
	for key, value := range merged.Config {
		var compact bytes.Buffer
		_ = json.Compact(&compact, value.Raw) // Validate reports the error, and nothing is changed while it stands
		settings[key] = compact.String()
	}
	if len(merged.JVMOptions) > 0 {
		encoded, _ := json.Marshal(merged.JVMOptions) // strings always encode
		settings[wire.SettingJVMOptions] = string(encoded)
	}
	return settings
}

// heapMiB is always given, since the image's default follows the host's memory and not the pod's.
func heapMiB(resources corev1.ResourceRequirements) int64 {
	return cmp.Or(min(engine.Memory(resources)/heapShare>>20, maxHeapMiB), defaultHeapMiB)
}

func plannerSpec(c v1alpha1.Cluster) planner.Spec {
	spec := cassandraOf(c).Spec
	wanted := planner.Spec{
		ClusterSpec: spec.ClusterSpec, Image: spec.Image, Guess: planner.Guess(spec.Image, spec.Version), Adopt: spec.Adopt,
		Target: func(group string) plan.Target { return Engine{}.Template(c, group).Target() },
	}
	for _, datacenter := range spec.Datacenters {
		for _, rack := range datacenter.Racks {
			wanted.Racks = append(wanted.Racks, planner.Rack{Group: v1alpha1.RackGroup(datacenter.Name, rack.Name), Zone: rack.Zone, Nodes: int(rack.Nodes)})
		}
	}
	return wanted
}
