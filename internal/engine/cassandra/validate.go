package cassandra

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/cassandra/planner"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/internal/plan"
)

const (
	maxMembers = 1000
	maxTokens  = 1536
	// leastMemoryMiB is the least with which the heap lets a server start.
	leastMemoryMiB = 512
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
	errs = append(errs, engine.ValidateExternal(spec.ExternalAccess), validateAdoption(spec))
	if guess := planner.Guess(spec.Image, spec.Version); guess != "" && plan.CompareReleases(guess, planner.OldestRelease) < 0 {
		errs = append(errs, fmt.Errorf("spec.image: Cassandra %s is too old: use %s or later", guess, planner.OldestRelease))
	}
	for i, datacenter := range spec.Datacenters {
		at := fmt.Sprintf("spec.datacenters[%d]", i)
		errs = append(errs, validateSetup(at, datacenter.CassandraSetup))
		for j, rack := range datacenter.Racks {
			at := fmt.Sprintf("%s.racks[%d]", at, j)
			merged := e.Template(c, v1alpha1.RackGroup(datacenter.Name, rack.Name))
			errs = append(errs, validateSetup(at, rack.CassandraSetup), engine.ValidateMerged(at, "config and jvmOptions", merged, leastMemoryMiB))
			members += int(rack.Nodes)
		}
	}
	if members > maxMembers {
		errs = append(errs, fmt.Errorf("spec.datacenters: has %d nodes in all, and the limit is %d", members, maxMembers))
	}
	return errors.Join(errs...)
}

func validateAdoption(spec v1alpha1.CassandraClusterSpec) error {
	if spec.Adopt == nil {
		return nil
	}
	if i := slices.IndexFunc(spec.Adopt.Seeds, func(seed string) bool { return !engine.IsHost(seed) }); i >= 0 {
		return fmt.Errorf("spec.adopt.seeds[%d]: must be a DNS name or an IP address, with no port", i)
	}
	for i, keyspace := range spec.Adopt.Keyspaces {
		if wire.IsSystemKeyspace(keyspace.Name) {
			return fmt.Errorf("spec.adopt.keyspaces[%d]: Theseus looks after %s: remove it", i, keyspace.Name)
		}
	}
	return engine.ValidateLogin(spec.Adopt.AdoptedLogin)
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
