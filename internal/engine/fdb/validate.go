package fdb

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/backup"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/engine/fdb/planner"
	"theseus.dev/theseus/internal/engine/fdb/wire"
)

const (
	maxMembers = 1000
	// leastMemoryMiB has room for a server, its cache and fdbcli.
	leastMemoryMiB = 512
)

var knobName = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)

// Validate implements engine.Engine.
func (e Engine) Validate(c v1alpha1.Cluster) error {
	spec, wanted := foundationDBOf(c).Spec, plannerSpec(c)
	errs, members := []error{validateKnobs("spec", spec.Config), engine.ValidateCommon(c.CommonSpec(), name), validateCounts(wanted), validateFolder(spec.Backup)}, 0
	errs = append(errs, validateAdoption(c.GetName(), spec))
	if objection := planner.Unsupported(wanted.Guess); objection != "" {
		if spec.Version != "" {
			objection = strings.Replace(objection, "spec.image", "spec.version", 1)
		}
		errs = append(errs, errors.New(objection))
	}
	for _, class := range planner.Classes() {
		at := "spec.processes." + class
		merged := e.Template(c, class)
		errs = append(errs, validateKnobs(at, classOf(spec, class).Config), engine.ValidateMerged(at, "knobs", merged, leastMemoryMiB), validateRequest(at, merged))
		members += wanted.Counts[class]
	}
	if members > maxMembers {
		errs = append(errs, fmt.Errorf("spec.processes: has %d members in all, and the limit is %d", members, maxMembers))
	}
	return errors.Join(errs...)
}

func validateAdoption(cluster string, spec v1alpha1.FoundationDBClusterSpec) error {
	if spec.Adopt == nil {
		return nil
	}
	connection, err := wire.ParseConnection(spec.Adopt.ConnectionString)
	if err != nil {
		return fmt.Errorf("spec.adopt.connectionString: %w: copy it from the cluster file", err)
	}
	switch secure := strings.HasSuffix(connection.Coordinators[0], ":tls"); {
	case strings.HasPrefix(connection.Coordinators[0], cluster+"-"+name+"-"):
		return errors.New("metadata.name: the old processes go by the names that the members would get: choose another")
	case secure && spec.TLS.SecretName == "":
		return errors.New("spec.tls.secretName: the old database has TLS: name a certificate that it trusts, with its CA")
	case !secure && !spec.TLS.Disabled:
		return errors.New("spec.tls.disabled: the old database has no TLS: set this, or turn TLS on there first")
	default:
		return nil
	}
}

var plainFolder = regexp.MustCompile(`^[-\w./]*$`)

func validateFolder(policy *v1alpha1.BackupPolicy) error {
	if policy == nil {
		return nil
	}
	if at, _ := backup.ParseLocation(string(policy.URL)); !plainFolder.MatchString(at.Folder) { // ValidateCommon reports one that is no URL
		return errors.New("spec.backup.url: FoundationDB takes only letters, digits and -_./ in the name of a folder: choose another")
	}
	return nil
}

// validateRequest is for a class without a limit. Its servers are held to their request, and stop above it.
func validateRequest(at string, t engine.Template) error {
	if request := t.Resources.Requests.Memory(); t.Resources.Limits.Memory().IsZero() && request.Sign() > 0 && request.Value() < leastMemoryMiB<<20 {
		return fmt.Errorf("%s: its resources.requests.memory is %s, and with no limit that is all the server gets: give it at least %dMi, or set a limit", at, request, leastMemoryMiB)
	}
	return nil
}

func validateCounts(wanted planner.Spec) error {
	configuration, copies := wanted.Configuration, wanted.Configuration.Copies()
	for _, class := range planner.StatefulClasses() {
		if count := wanted.Counts[class]; count < copies {
			return fmt.Errorf("spec.processes.%s.count: %s redundancy needs at least %d, and it is %d: raise it, or lower spec.redundancy",
				class, configuration.Redundancy, copies, count)
		}
	}
	if configuration.Logs < copies || configuration.Logs > wanted.Counts[wire.Log] {
		return fmt.Errorf("spec.roles.logs: must be from %d, the copies that spec.redundancy keeps, to %d, the count of log members", copies, wanted.Counts[wire.Log])
	}
	return nil
}

func validateKnobs(at string, config v1alpha1.Config) error {
	knobs, err := config.Strings("true", "false")
	if err != nil {
		return errors.New(at + strings.TrimPrefix(err.Error(), "spec"))
	}
	for _, key := range slices.Sorted(maps.Keys(knobs)) {
		switch {
		case slices.Contains(v1alpha1.FoundationDBOwnedKeys(), key):
			return fmt.Errorf("%s.config.%s: Theseus manages this setting: remove it", at, key)
		case strings.HasPrefix(key, "knob_"):
			return fmt.Errorf("%s.config.%s: leave out the prefix, as in %s", at, key, strings.TrimPrefix(key, "knob_"))
		case !knobName.MatchString(key):
			return fmt.Errorf("%s.config: %q is not the name of a knob: use lower-case letters, digits and '_'", at, key)
		case strings.ContainsFunc(knobs[key], unicode.IsControl):
			return fmt.Errorf("%s.config.%s: has a line break or another control character: remove that", at, key)
		}
	}
	return nil
}
