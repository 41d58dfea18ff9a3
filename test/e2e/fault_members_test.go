//go:build e2e

package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestFaultMembership(t *testing.T) {
	t.Parallel()
	runTrials(t, onVolumes(redis74, 2, 2),
		trial{"ghost", leaveAGhost},
		trial{"handshake", leaveAHandshake},
		trial{"replica of another shard", followAnotherShard},
		trial{"replica of a replica", followAReplica},
		trial{"spare pod", addASparePod},
	)
}

// leaveAGhost takes a replica's volume, and with it the node that its peers know.
func leaveAGhost(c *cluster) {
	s := c.shards()[0]
	ghost, claim := c.nodeID(s.replicas[0]), c.claims()[s.replicas[0]]
	c.must(c.Client.Delete(c.ctx(), &claim))
	c.must(c.Client.Delete(c.ctx(), new(c.pods()[s.replicas[0]])))
	c.await("the ghost to be forgotten", func() bool { return c.peersOf(s.primary)[ghost].id == "" })
}

func leaveAHandshake(c *cluster) {
	s := c.shards()[0]
	c.ask(s.primary, "cluster", "meet", c.pods()[s.replicas[0]].Status.PodIP, "7000") // a port that is closed
	c.wantText("the primary's table", c.text(s.primary, "cluster", "nodes"), "handshake")
}

func followAnotherShard(c *cluster) {
	shards := c.shards()
	c.whilePaused(func() { c.ask(shards[0].replicas[0], "cluster", "replicate", c.nodeID(shards[1].primary)) })
}

// followAReplica edits the server's file, since CLUSTER REPLICATE refuses to do this.
func followAReplica(c *cluster) {
	s := c.shards()[1]
	member, other := s.replicas[0], s.replicas[1]
	edit := "/myself/s/" + c.nodeID(s.primary) + "/" + c.nodeID(other) + "/"
	pod, signal := c.pods()[member], c.signaller(member)
	signal("STOP")
	c.kubectl("exec", pod.Name, "--", "sed", "-i", edit, "/data/nodes.conf")
	c.wantText("nodes.conf", c.kubectl("exec", pod.Name, "--", "grep", "myself", "/data/nodes.conf"), c.nodeID(other))
	signal("KILL")
}

// addASparePod copies a member's pod, as a restore of old objects might, and lets it join.
func addASparePod(c *cluster) {
	const spare = name + "-20"
	s, pods := c.shards()[0], c.podUIDs()
	original := c.pods()[s.replicas[0]]
	text, err := json.Marshal(corev1.Pod{Spec: original.Spec, ObjectMeta: metav1.ObjectMeta{
		Name: original.Name, Namespace: c.Namespace, Labels: original.Labels, Annotations: original.Annotations, OwnerReferences: original.OwnerReferences,
	}})
	c.must(err)
	var pod corev1.Pod
	c.decode(strings.NewReplacer(original.Name, base+"-20", s.replicas[0], spare).Replace(string(text)), &pod)
	data := slices.IndexFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil })
	pod.Spec.Volumes[data].VolumeSource = corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}

	c.whilePaused(func() {
		c.must(c.Client.Create(c.ctx(), &pod))
		c.awaitNewPod(spare, "")
	})
	c.awaitWhole()
	c.wantEqual("the primary's pod", c.podUIDs()[s.primary], pods[s.primary])
}

func TestFaultLostQuorum(t *testing.T) {
	t.Parallel()
	spec := onVolumes(valkey91, 3, 1)
	spec.Storage = nil
	runTrials(t, spec, trial{"two of three primaries crash", func(c *cluster) {
		c.expectCrashes()
		shards := c.shards()
		signals := []func(string){c.signaller(shards[0].primary), c.signaller(shards[1].primary)}
		// Both stop before either is seen to be dead, so that no election can be won in between.
		for _, signal := range []string{"STOP", "KILL"} {
			for _, send := range signals {
				send(signal)
			}
		}
	}})
}

// TestFaultBadSpec has nothing but the spec changed back.
func TestFaultBadSpec(t *testing.T) {
	t.Parallel()
	good := onVolumes(valkey91, 2, 1)
	revert := func(c *cluster) {
		c.spec = good
		c.submit()
	}
	runTrials(t, good,
		trial{"an image without a server", func(c *cluster) {
			pods := c.podUIDs()
			c.spec.Image = "busybox:lab"
			c.submit()
			c.wantStalled("IncompatibleImage", "neither valkey-server nor redis-server")
			revert(c)
			c.awaitWhole()
			c.wantEqual("pods", c.podUIDs(), pods)
		}},
		trial{"an unschedulable size, while growing", func(c *cluster) {
			c.spec.Shards, c.spec.Resources.Limits = 3, memory("100Ti")
			c.submit()
			c.wantStuck("Insufficient memory")
			revert(c)
		}},
	)
}
