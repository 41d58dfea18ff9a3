package cassandra

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/cassandra/planner"
	"theseus.dev/theseus/internal/plan"
)

const (
	maxMembers = 1000
	maxTokens  = 1536
	// leastMemory is the least with which the heap lets a server start.
	leastMemory = 512 << 20
	// maxSettingsBytes keeps a member's settings within what an environment variable can hold.
	maxSettingsBytes = 32 << 10
)

var (
	settingName = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
	// ownedOption would change how a member joins, or who can reach it, behind Theseus's back.
	ownedOption = regexp.MustCompile(`^-D(com\.sun\.management\.jmxremote|cassandra\.(auto_bootstrap|replace_|allow_unsafe_|consistent\.|initial_token|` +
		`join_ring|override_decommission|load_ring_state|config\b|settings\.|partitioner|(ssl_)?storage_port|native_transport_port|start_native_transport|jmx\.remote\.))`)
)

// Validate implements engine.Engine.
func (e Engine) Validate(c v1alpha1.Cluster) error {
	spec := cassandraOf(c).Spec
	errs, members := []error{validateSetup("spec", spec.CassandraSetup), engine.ValidateCommon(c.CommonSpec(), name)}, 0
	if guess := planner.Guess(spec.Image, spec.Version); guess != "" && plan.CompareReleases(guess, planner.OldestRelease) < 0 {
		errs = append(errs, fmt.Errorf("spec.image: Cassandra %s is too old: use %s or later", guess, planner.OldestRelease))
	}
	for i, datacenter := range spec.Datacenters {
		at := fmt.Sprintf("spec.datacenters[%d]", i)
		errs = append(errs, validateSetup(at, datacenter.CassandraSetup))
		for j, rack := range datacenter.Racks {
			at := fmt.Sprintf("%s.racks[%d]", at, j)
			errs = append(errs, validateSetup(at, rack.CassandraSetup), validateMerged(at, e.Template(c, v1alpha1.RackGroup(datacenter.Name, rack.Name))))
			members += int(rack.Nodes)
		}
	}
	if members > maxMembers {
		errs = append(errs, fmt.Errorf("spec.datacenters: has %d nodes in all, and the limit is %d", members, maxMembers))
	}
	return errors.Join(errs...)
}

func validateSetup(at string, setup v1alpha1.CassandraSetup) error {
	if i := slices.IndexFunc(setup.JVMOptions, ownedOption.MatchString); i >= 0 {
		property, _, _ := strings.Cut(setup.JVMOptions[i], "=")
		return fmt.Errorf("%s.jvmOptions[%d]: Theseus manages %s: remove it", at, i, property)
	}
	return validateConfig(at, setup.Config)
}

func validateConfig(at string, config v1alpha1.Config) error {
	for _, key := range slices.Sorted(maps.Keys(config)) {
		value := string(config[key].Raw)
		switch tokens, err := strconv.Atoi(value); {
		case slices.Contains(v1alpha1.CassandraOwnedKeys(), key):
			return fmt.Errorf("%s.config.%s: Theseus manages this setting: remove it", at, key)
		case !settingName.MatchString(key):
			return fmt.Errorf("%s.config: %q is not a key of cassandra.yaml: use lower-case letters, digits and '_'", at, key)
		case value == "" || value == "null":
			return fmt.Errorf("%s.config.%s: has no value: give one, or remove the key", at, key)
		case key == "num_tokens" && (err != nil || tokens < 1 || tokens > maxTokens):
			return fmt.Errorf("%s.config.num_tokens: must be a whole number from 1 to %d, without quotes", at, maxTokens)
		}
	}
	return nil
}

// validateMerged judges what a rack gets from all three levels.
func validateMerged(at string, t engine.Template) error {
	size := 0
	for key, value := range t.Settings {
		size += len(key) + len(value)
	}
	if size > maxSettingsBytes {
		return fmt.Errorf("%s: its config and jvmOptions hold %d bytes, and the limit is %d", at, size, maxSettingsBytes)
	}
	if limit, limited := t.Resources.Limits[corev1.ResourceMemory]; limited && limit.Value() < leastMemory {
		return fmt.Errorf("%s: its resources.limits.memory is %s: give it at least 512Mi", at, limit.String())
	}
	if t.Storage != nil && t.Storage.Size.Sign() <= 0 {
		return fmt.Errorf("%s: its storage.size must be above zero, written like 10Gi", at)
	}
	for _, resource := range slices.Sorted(maps.Keys(t.Resources.Requests)) {
		request := t.Resources.Requests[resource]
		if limit, limited := t.Resources.Limits[resource]; limited && request.Cmp(limit) > 0 {
			return fmt.Errorf("%s: its resources.requests.%s is above the limit: lower the request, or raise the limit", at, resource)
		}
	}
	return nil
}
