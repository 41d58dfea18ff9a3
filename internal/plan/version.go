package plan

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// CompareReleases compares major and minor versions, as far as both have them.
func CompareReleases(a, b string) int {
	x, y := VersionNumbers(a), VersionNumbers(b)
	n := min(len(x), len(y), 2)
	return slices.Compare(x[:n], y[:n])
}

// SameVersion tells that one version is the other, or begins with it, as 9.1.0 does with 9.1.
func SameVersion(a, b string) bool {
	x, y := VersionNumbers(a), VersionNumbers(b)
	n := min(len(x), len(y))
	return n > 0 && slices.Equal(x[:n], y[:n])
}

// VersionNumbers reads a version as far as it is numbers.
func VersionNumbers(version string) []int {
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

var versionInTag = regexp.MustCompile(`^[0-9]+(\.[0-9]+){0,2}`)

// NameAndVersion returns the last part of an image's repository, and the version that its tag begins with.
func NameAndVersion(image string) (name, version string) {
	reference, _, _ := strings.Cut(image, "@")
	name, tag, _ := strings.Cut(path.Base(reference), ":")
	return name, versionInTag.FindString(tag)
}
