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

	// Or built from these Go packages, by program, at the versions that tools/NAME/go.mod pins.
	goPackages map[string]string
	// Blank imports to leave out of a program whose only file is main.go.
	without map[string][]string

	// Or made by this function, once the bundles that it needs are installed.
	fill  func(ctx context.Context, dir string) error
	needs []bundle
}

var programs = []bundle{
	kubernetes(Kubernetes),
	conda("coredns", "coredns", "1.8.4"),
	conda("helm", "kubernetes-helm", "4.2.0"),
	conda("tofu", "opentofu", "1.11.5"),
	conda("weed", "seaweedfs", "4.18"),
	// Theseus only adopts this release. It is the one that many come from.
	conda("redis-server", "redis-server", "6.2.6"),
	conda("golangci-lint", "golangci-lint", "2.12.2"),
	conda("shellcheck", "shellcheck", "0.11.0"),
	conda("actionlint", "actionlint", "1.7.12"),
	goProgram("controller-gen", "sigs.k8s.io/controller-tools/cmd/controller-gen"),
	etcd,
}

const etcdPackage, etcdctlPackage = "go.etcd.io/etcd/server/v3", "go.etcd.io/etcd/etcdctl/v3"

var (
	etcd   = goProgram("etcd", etcdPackage)
	etcd35 = bundle{name: "etcd-3.5", goPackages: map[string]string{"etcd": etcdPackage, "etcdctl": etcdctlPackage}}
	// conda-forge's is too old for kubeadm's Corefile.
	coreDNS = goProgram("coredns", ".")
	flannel = bundle{name: "flannel", goPackages: map[string]string{
		"flanneld":     "github.com/flannel-io/flannel",
		"install-conf": "github.com/flannel-io/flannel/cmd/install_conf",
	}, without: map[string][]string{
		// One needs cgo, and the other a cloud's whole SDK.
		"flanneld": {"github.com/flannel-io/flannel/pkg/backend/udp", "github.com/flannel-io/flannel/pkg/backend/tencentvpc"},
	}}
	flannelCNI = goProgram("flannel-cni", "github.com/containernetworking/plugins/plugins/meta/flannel")
)

// The lab's mirror serves these, each with the series of etcd that its kubeadm expects.
var kubernetesReleases = []kubernetesRelease{
	{kubernetes("1.33.4"), []bundle{etcd35}},
	{kubernetes(Kubernetes), []bundle{etcd, goProgram("etcdctl", etcdctlPackage), goProgram("etcdutl", "go.etcd.io/etcd/etcdutl/v3")}},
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

func kubernetes(version string) bundle {
	return bundle{
		name:     "kubernetes",
		version:  version,
		packages: []string{"kubernetes-server", "kubernetes-node", "kubernetes-client"},
		programs: []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy", "kubeadm", "kubelet", "kubectl"},
	}
}

func goProgram(program, pkg string) bundle {
	return bundle{name: program, programs: []string{program}, goPackages: map[string]string{program: pkg}}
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
	case "mirror":
		for _, r := range kubernetesReleases {
			bundles = append(append(bundles, r.kubernetes), r.etcd...)
		}
		bundles = append(bundles, coreDNS, flannel, flannelCNI)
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
	names := []string{"redis", "cassandra", "jolokia", "mirror"}
	for _, b := range programs {
		names = append(names, b.programs[0])
	}
	return names
}
