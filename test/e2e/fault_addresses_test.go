//go:build e2e

package e2e

import (
	"net/netip"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestFaultNewAddresses(t *testing.T) {
	t.Parallel()
	runTrials(t, onVolumes(redis88, 2, 1), trial{"every pod comes back on another", func(c *cluster) {
		c.expectCrashes()
		before, claims := c.pods(), c.claimUIDs()
		c.withoutPods(keys(before), func() {})
		c.awaitWhole()
		for member, pod := range c.pods() {
			c.wantEqual(member+" has its old address", pod.Status.PodIP == before[member].Status.PodIP, false)
		}
		c.wantEqual("claims", c.claimUIDs(), claims)
	}})
}

// It runs alone, since another test's pod could take the address.
func TestFaultAddressTaken(t *testing.T) {
	other := create(t, onVolumes(redis74, 1, 1))
	runTrials(t, onVolumes(redis74, 1, 1), trial{"by another cluster's primary", func(c *cluster) {
		other.t = c.t
		defer func() { other.t = t }()
		s, stranger := c.shards()[0], other.shards()[0].primary
		pod, id := c.pods()[s.primary], c.nodeID(s.primary)
		c.wantEqual("the stranger's node", other.pods()[stranger].Spec.NodeName, pod.Spec.NodeName)
		c.withoutPods([]string{s.primary}, func() {
			copied := c.info(s.replicas[0], "db0")
			c.giveNext(pod.Spec.NodeName, pod.Status.PodIP)
			other.deletePod(stranger)
			c.wantEqual("the stranger's address", other.pods()[stranger].Status.PodIP, pod.Status.PodIP)
			other.awaitWhole()
			c.await("the replica to have met the stranger", func() bool { return slices.Contains(c.peersOf(s.replicas[0])[id].flags, "noaddr") })
			c.wantEqual("the replica's keys", c.info(s.replicas[0], "db0"), copied)
		})
	}})
	other.awaitWhole()
}

// withoutPods deletes pods, and lets none be put back until do has returned.
func (c *cluster) withoutPods(members []string, do func()) {
	c.t.Helper()
	quota := &corev1.ResourceQuota{
		ObjectMeta: metav1.ObjectMeta{Name: "no-pods", Namespace: c.Namespace},
		Spec:       corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{corev1.ResourcePods: resource.MustParse("0")}},
	}
	c.must(c.Client.Create(c.ctx(), quota))
	c.await("the quota to hold", func() bool {
		c.must(c.Client.Get(c.ctx(), c.Key(quota.Name), quota))
		return len(quota.Status.Used) > 0
	})
	pods := c.pods()
	for _, member := range members {
		c.must(c.Client.Delete(c.ctx(), new(pods[member])))
	}
	c.await("the pods to go", func() bool { return len(c.pods()) == len(pods)-len(members) })
	do()
	c.must(c.Client.Delete(c.ctx(), quota))
}

// giveNext has the node's next pod get a free address. Its CNI plugin hands them out in order.
func (c *cluster) giveNext(node, address string) {
	c.t.Helper()
	machine, err := c.Lab.Machine(node)
	c.must(err)
	_, err = machine.Run(c.ctx(), "sh", "-c", `printf %s "$0" >/var/lib/cni/networks/lab/last_reserved_ip.0`, netip.MustParseAddr(address).Prev().String())
	c.must(err)
}
