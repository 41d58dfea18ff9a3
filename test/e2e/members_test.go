//go:build e2e

package e2e

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/test/lab"
)

const slotCount = 16384

// member is a row of `theseus status`.
type member struct {
	Name                                   string `json:"member"`
	Shard, Role, Zone, Node, Slots, Server string
}

func (c *cluster) members() []member {
	c.t.Helper()
	var status struct {
		Members      []member
		MembersError string
	}
	c.decode(c.theseus("status", name, "-o", "json"), &status)
	c.wantEqual("membersError", status.MembersError, "")
	return status.Members
}

func (c *cluster) withRole(role string) []member {
	c.t.Helper()
	return slices.DeleteFunc(c.members(), func(m member) bool { return m.Role != role })
}

type shard struct {
	primary  string
	replicas []string
}

func (c *cluster) shards() []shard {
	c.t.Helper()
	shards := make([]shard, c.spec.Shards)
	for _, m := range c.members() {
		if s := &shards[c.number(m.Shard)]; m.Role == "primary" {
			s.primary = m.Name
		} else {
			s.replicas = append(s.replicas, m.Name)
		}
	}
	return shards
}

// wantAsSpecified checks the members against the spec: their number, image and share of the slots.
func (c *cluster) wantAsSpecified() {
	c.t.Helper()
	shards, replicas := int(c.spec.Shards), int(*c.spec.ReplicasPerShard)
	_, version, _ := strings.Cut(c.spec.Image, ":")
	roles, slots := map[string]int{"primary": 0, "replica": 0}, 0
	for _, m := range c.members() {
		roles[m.Role]++
		c.wantText("the server of "+m.Name, m.Server, version)
		if m.Role == "primary" {
			n := c.number(m.Slots)
			if slots += n; n < slotCount/shards || n > slotCount/shards+1 {
				c.t.Fatalf("%s has %d slots, as one of %d primaries", m.Name, n, shards)
			}
		}
	}
	c.wantEqual("roles", roles, map[string]int{"primary": shards, "replica": shards * replicas})
	c.wantEqual("slots", slots, slotCount)
	c.wantEqual("members with the image", len(c.running(c.spec.Image)), shards*(1+replicas))
	if c.spec.Storage != nil {
		c.wantEqual("members with a claim", keys(c.claims()), keys(c.pods()))
	}
}

// wantSpread checks that a shard's copies are in different zones, and that primaries are even.
func (c *cluster) wantSpread() {
	c.t.Helper()
	primaries, taken := map[string]int{}, map[[2]string]bool{}
	for _, zone := range lab.Zones {
		primaries[zone] = 0
	}
	for _, m := range c.members() {
		var node corev1.Node
		c.must(c.Client.Get(c.ctx(), client.ObjectKey{Name: m.Node}, &node))
		c.wantEqual("the zone of the node of "+m.Name, node.Labels[corev1.LabelTopologyZone], m.Zone)
		place := [2]string{m.Shard, m.Zone}
		if taken[place] {
			c.t.Fatalf("shard %s has two members in zone %s", m.Shard, m.Zone)
		}
		taken[place] = true
		if m.Role == "primary" {
			primaries[m.Zone]++
		}
	}
	if counts := slices.Collect(maps.Values(primaries)); slices.Max(counts)-slices.Min(counts) > 1 {
		c.t.Fatalf("the primaries are uneven: %v", primaries)
	}
}
