package tools

import (
	"context"
	"fmt"
	"slices"
)

// Kubernetes is the release that the lab and the API server tests run.
const Kubernetes = "1.34.3"

// A bundle is a set of programs that are installed together, into one folder of the cache.
type bundle struct {
	name     string
	programs []string

	// From conda-forge: these packages, at this version.
	packages []string
	version  string
	// If not nil, these are installed in place of all that the packages depend on.
	libraries []string

	// Or built from this Go package, at the version that tools/NAME/go.mod pins.
	goPackage string

	// Or made by this function, once the bundles that it needs are installed.
	fill  func(ctx context.Context, dir string) error
	needs []bundle
}

var programs = []bundle{
	{
		name:     "kubernetes",
		version:  Kubernetes,
		packages: []string{"kubernetes-server", "kubernetes-node", "kubernetes-client"},
		programs: []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy", "kubeadm", "kubelet", "kubectl"},
	},
	conda("coredns", "coredns", "1.8.4"),
	conda("helm", "kubernetes-helm", "4.2.0"),
	conda("golangci-lint", "golangci-lint", "2.12.2"),
	conda("shellcheck", "shellcheck", "0.11.0"),
	{name: "controller-gen", programs: []string{"controller-gen"}, goPackage: "sigs.k8s.io/controller-tools/cmd/controller-gen"},
	{name: "etcd", programs: []string{"etcd"}, goPackage: "go.etcd.io/etcd/server/v3"},
}

var redisReleases = []redisRelease{
	{"redis", "redis", "8.8.0"},
	{"redis", "redis", "7.4.7"},
	{"redis", "redis", "7.2.11"},
	{"valkey", "valkey/valkey", "9.1.0"},
	{"valkey", "valkey/valkey", "9.0.3"},
}

type redisRelease struct{ flavor, repository, version string }

func (r redisRelease) bundle() bundle {
	return bundle{name: r.flavor, version: r.version, packages: []string{r.flavor + "-server"}}
}

// Each runs on the Java of its official image.
var cassandraReleases = []cassandraRelease{
	{"5.0.9", java17},
	{"4.1.10", java11},
}

var (
	java17    = openJDK("17.0.18")
	java11    = openJDK("11.0.30")
	mavenJava = java17
	maven     = bundle{name: "maven", version: "3.9.16", packages: []string{"maven"}, libraries: []string{}}
	jolokia   = bundle{name: "jolokia", version: jolokiaVersion, needs: []bundle{mavenJava, maven}, fill: fetchJolokia}
)

const (
	mavenDependencyPlugin = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1"

	// Later releases need Java 17, and Cassandra 4.1 runs on 11.
	jolokiaVersion = "2.3.0"
	jolokiaSHA256  = "cc170ad79477514b33f788762d0b90ff91f06866e4abaf68d4cdbb0af73a4611"
)

// openJDK leaves out the dozens of packages for graphics and sound.
func openJDK(version string) bundle {
	return bundle{name: "openjdk", version: version, packages: []string{"openjdk"}, libraries: []string{"libgcc", "libstdcxx", "libzlib"}}
}

func conda(program, pkg, version string) bundle {
	return bundle{name: program, version: version, packages: []string{pkg}, programs: []string{program}}
}

// bundlesOf returns what must be installed for one of the names that [Install] takes.
func bundlesOf(name string) ([]bundle, error) {
	var bundles []bundle
	switch name {
	case "redis":
		for _, r := range redisReleases {
			bundles = append(bundles, r.bundle())
		}
	case "cassandra":
		for _, r := range cassandraReleases {
			bundles = append(bundles, r.bundle())
		}
	case "jolokia":
		bundles = append(bundles, jolokia)
	default:
		b, err := bundleOf(name)
		return []bundle{b}, err
	}
	return bundles, nil
}

func bundleOf(program string) (bundle, error) {
	for _, b := range programs {
		if slices.Contains(b.programs, program) {
			return b, nil
		}
	}
	return bundle{}, fmt.Errorf("%q is not one of the pinned tools", program)
}

// All returns names that make [Install] install everything.
func All() []string {
	names := []string{"redis", "cassandra", "jolokia"}
	for _, b := range programs {
		names = append(names, b.programs[0])
	}
	return names
}
