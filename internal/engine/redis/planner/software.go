package planner

import (
	"strings"

	"theseus.dev/theseus/internal/plan"
)

// lastSharedFormat is the RDB version at which Redis and Valkey parted.
const lastSharedFormat = 11

// Reads tells that this software can load what the other writes. What is not known is assumed to.
//
// Within a product the format is not enough: an older minor release may share it, and still not
// know a command in the log or the replication stream.
func (s Software) Reads(writer Software) bool {
	if s.differsInProduct(writer) {
		return writer.Format <= lastSharedFormat
	}
	return plan.CompareReleases(s.Version, writer.Version) >= 0
}

func (s Software) differsInProduct(other Software) bool {
	return s.Product != other.Product && s.Product != "" && other.Product != ""
}

func (s Software) String() string {
	if s.Product == "" {
		return "version " + s.Version
	}
	return strings.TrimSpace(string(s.Product) + " " + s.Version)
}

var products = map[string]Product{"redis": Redis, "valkey": Valkey}

// Guess says what an image's name suggests, with spec.version in place of its tag if given.
func Guess(image, version string) Software {
	name, tagged := plan.NameAndVersion(image)
	s := Software{Product: products[name], Version: version}
	if s.Version == "" && s.Product != "" {
		s.Version = tagged
	}
	from := func(release string) bool { return plan.CompareReleases(s.Version, release) >= 0 }
	switch {
	case s.Product == Redis && from("8.4"):
		s.Format, s.Migration = lastSharedFormat+1, AtomicImport
	case s.Product == Valkey && from("9.0"):
		s.Format, s.Migration = lastSharedFormat+1, AtomicExport
	case s.Product == Redis && from("7.4"):
		s.Format = lastSharedFormat + 1
	}
	return s
}
