package redis

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/utils/ptr"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/plan"
)

const (
	// maxmemoryPercent of the memory limit is for data. The rest is for forks, replication
	// buffers and the agent.
	maxmemoryPercent = 70
	// maxConfigBytes keeps the settings within what an environment variable can hold.
	maxConfigBytes = 16 << 10
)

var settingName = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]*$`)

// Validate implements engine.Engine.
func (Engine) Validate(c v1alpha1.Cluster) error {
	spec := redisOf(c).Spec
	return errors.Join(validateConfig(spec.Config), validateAdoption(spec.Adopt), engine.ValidateExternal(spec.ExternalAccess), engine.ValidateCommon(c.CommonSpec(), name))
}

func validateAdoption(adopt *v1alpha1.RedisAdoption) error {
	if adopt == nil {
		return nil
	}
	for i, address := range adopt.Addresses {
		host, port, _ := net.SplitHostPort(address)
		if _, err := strconv.ParseUint(port, 10, 16); err != nil || !engine.IsHost(host) {
			return fmt.Errorf("spec.adopt.addresses[%d]: must be a host and a port, written like redis.old.svc:6379", i)
		}
	}
	return engine.ValidateLogin(adopt.AdoptedLogin)
}

func validateConfig(config v1alpha1.Config) error {
	settings, err := config.Strings("yes", "no")
	if err != nil {
		return err
	}
	size := 0
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		size += len(key) + len(settings[key])
		switch {
		case slices.Contains(v1alpha1.RedisOwnedKeys(), strings.ToLower(key)):
			return fmt.Errorf("spec.config.%s: Theseus sets this: remove it", key)
		case !settingName.MatchString(key):
			return fmt.Errorf("spec.config: %q is not the name of a setting: use lower-case letters, digits, '-', '_' and '.'", key)
		}
	}
	if size > maxConfigBytes {
		return fmt.Errorf("spec.config: holds %d bytes, and the limit is %d", size, maxConfigBytes)
	}
	return nil
}

// Template implements engine.Engine. Every shard has the same.
func (Engine) Template(c v1alpha1.Cluster, _ string) engine.Template {
	spec := redisOf(c).Spec
	return engine.Template{
		Image: spec.Image, Resources: spec.Resources, Pod: spec.PodTemplate, Exporter: spec.Exporter,
		External: engine.ExternalInput(spec.ExternalAccess), Storage: spec.Storage, Settings: settings(spec),
	}
}

func settings(spec v1alpha1.RedisClusterSpec) plan.Settings {
	settings := plan.Settings{}
	if limit := spec.Resources.Limits.Memory().Value(); limit > 0 {
		settings["maxmemory"] = strconv.FormatInt(limit/100*maxmemoryPercent, 10)
	}
	config, _ := spec.Config.Strings("yes", "no") // Validate reports the error, and nothing is changed while it stands
	maps.Copy(settings, config)
	return settings
}

func plannerSpec(c v1alpha1.Cluster) planner.Spec {
	spec := redisOf(c).Spec
	return planner.Spec{
		ClusterSpec: spec.ClusterSpec,
		Shards:      int(spec.Shards),
		Replicas:    int(ptr.Deref(spec.ReplicasPerShard, 0)),
		Target:      Engine{}.Template(c, "").Target(),
		Adopt:       spec.Adopt,
		Guess:       planner.Guess(spec.Image, spec.Version),
	}
}
