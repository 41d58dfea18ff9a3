package planner

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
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
	return compareReleases(s.Version, writer.Version) >= 0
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

// compareReleases compares major and minor versions, as far as both have them.
func compareReleases(a, b string) int {
	x, y := numbers(a), numbers(b)
	n := min(len(x), len(y), 2)
	return slices.Compare(x[:n], y[:n])
}

// sameVersion tells that one version is the other, or begins with it, as 9.1.0 does with 9.1.
func sameVersion(a, b string) bool {
	x, y := numbers(a), numbers(b)
	n := min(len(x), len(y))
	return n > 0 && slices.Equal(x[:n], y[:n])
}

func numbers(version string) []int {
	var parts []int
	for part := range strings.SplitSeq(version, ".") {
		n, err := strconv.Atoi(part)
		if err != nil {
			break
		}
		parts = append(parts, n)
	}
	return parts
}

var (
	versionInTag = regexp.MustCompile(`^[0-9]+(\.[0-9]+){0,2}`)
	products     = map[string]Product{"redis": Redis, "valkey": Valkey}
)

// Guess says what an image's name suggests, with spec.version in place of its tag if given.
func Guess(image, version string) Software {
	reference, _, _ := strings.Cut(image, "@")
	name, tag, _ := strings.Cut(path.Base(reference), ":")
	s := Software{Product: products[name], Version: version}
	if s.Version == "" && s.Product != "" {
		s.Version = versionInTag.FindString(tag)
	}
	from := func(release string) bool { return compareReleases(s.Version, release) >= 0 }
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
