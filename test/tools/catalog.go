package tools

import (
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

	// Or built from this Go package, at the version that tools/NAME/go.mod pins.
	goPackage string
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

func conda(program, pkg, version string) bundle {
	return bundle{name: program, version: version, packages: []string{pkg}, programs: []string{program}}
}

// bundlesOf returns what must be installed for a program. The name "redis" stands for every
// Redis and Valkey release.
func bundlesOf(name string) ([]bundle, error) {
	if name != "redis" {
		b, err := bundleOf(name)
		return []bundle{b}, err
	}
	var bundles []bundle
	for _, r := range redisReleases {
		bundles = append(bundles, r.bundle())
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
	names := []string{"redis"}
	for _, b := range programs {
		names = append(names, b.programs[0])
	}
	return names
}
