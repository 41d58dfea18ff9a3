package cassandramodel

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/test/sim"
)

var tooOld = regexp.MustCompile(`cannot read (the data|it)`)

// Mend takes back what cannot work, and otherwise does only what status advises.
func (u *user) Mend(c v1alpha1.Cluster) {
	spec, stall := specOf(c), sim.Stall(c)
	delete(spec.Config, badSetting)
	switch {
	case !slices.Contains(images, spec.Image):
		spec.Image = images[u.lastGood]
	case tooOld.MatchString(stall):
		spec.Image = images[len(images)-1]
	case strings.Contains(stall, "config.num_tokens"), strings.Contains(stall, "change the number of tokens"):
		u.restoreTokens(spec)
	case strings.Contains(stall, "acceptIrreversible"):
		u.consent(spec)
	case strings.Contains(stall, "allowDowntime accepts"):
		spec.Updates.AllowDowntime = true
	case strings.Contains(stall, "alter the keyspace") && u.isQuiet():
		u.alter(shop, u.fit(u.current()[shop], spec))
		u.alter(logs, u.fit(u.current()[logs], spec))
	case strings.Contains(stall, "alter the keyspace"), strings.Contains(stall, "one more node"):
		u.keepAllNodes(spec)
	}
}

// restoreTokens gives each datacenter the number that its nodes have.
func (u *user) restoreTokens(spec *v1alpha1.CassandraClusterSpec) {
	for i, f := range u.truth {
		if f.owns() && nodesIn(spec, u.nodes[i].datacenter) > 0 {
			u.datacenterIn(spec, u.nodes[i]).Config = v1alpha1.Config{"num_tokens": apiextensionsv1.JSON{Raw: []byte(strconv.Itoa(f.tokenCount))}}
		}
	}
}

// keepAllNodes has the spec ask for at least the nodes that the ring has.
func (u *user) keepAllNodes(spec *v1alpha1.CassandraClusterSpec) {
	owners := u.ringOf(u.truth).owners("")
	for _, n := range owners {
		datacenter := u.datacenterIn(spec, n)
		i := slices.IndexFunc(datacenter.Racks, func(r v1alpha1.Rack) bool { return string(r.Name) == n.rack })
		if i < 0 {
			i, datacenter.Racks = len(datacenter.Racks), append(datacenter.Racks, v1alpha1.Rack{Name: v1alpha1.TopologyName(n.rack)})
		}
		nodes := sim.Filter(owners, func(other *node) bool { return other.datacenter == n.datacenter && other.rack == n.rack })
		datacenter.Racks[i].Nodes = max(datacenter.Racks[i].Nodes, int32(len(nodes)))
	}
}

func (u *user) datacenterIn(spec *v1alpha1.CassandraClusterSpec, n *node) *v1alpha1.Datacenter {
	i := slices.IndexFunc(spec.Datacenters, func(d v1alpha1.Datacenter) bool { return string(d.Name) == n.datacenter })
	if i < 0 {
		i, spec.Datacenters = len(spec.Datacenters), append(spec.Datacenters, v1alpha1.Datacenter{Name: v1alpha1.TopologyName(n.datacenter)})
	}
	return &spec.Datacenters[i]
}
