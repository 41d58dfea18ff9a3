//go:build e2e

package e2e

import (
	"context"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/test/lab"
	"theseus.dev/theseus/test/scene"
)

func TestRedisPodTemplate(t *testing.T) {
	t.Parallel()
	spec := onVolumes(valkey90, 1, 1)
	spec.PodTemplate = &v1alpha1.PodTemplate{
		Metadata: v1alpha1.PodMetadata{Labels: map[string]string{"team": "checkout"}},
		Spec: v1alpha1.PodSpec{
			NodeSelector: map[string]string{corev1.LabelTopologyZone: "b"},
			Containers: []corev1.Container{{
				Name: "sidecar", Image: lab.ShellImage, SecurityContext: scene.Restricted(),
				Command: []string{"sh", "-c", "trap exit TERM; sleep 3600 & wait"},
			}},
		},
	}
	c := create(t, spec)
	c.spec.Image = valkey91
	c.apply("update within one zone")
	c.wantAsSpecified()

	for member, pod := range c.pods() {
		c.wantEqual("the label of "+member, pod.Labels["team"], "checkout")
		c.wantEqual("the node of "+member, pod.Spec.NodeName, "worker-b")
		c.wantEqual("the sidecar of "+member, c.kubectl("exec", pod.Name, "-c", "sidecar", "--", "id", "-u"), "1000")
	}
	spread := c.condition(v1alpha1.ConditionSpread)
	c.wantEqual("Spread", string(spread.Status), "False")
	c.wantText("Spread", spread.Message, "share node worker-b")
}

// It runs alone, since it takes the zones from every test.
func TestRedisNodesWithoutZones(t *testing.T) {
	removeZoneLabels(t)
	c := create(t, onVolumes(valkey90, 2, 1))
	c.spec.Image = valkey91
	c.apply("update")
	c.wantAsSpecified()

	replicas := c.withRole("replica")
	for i, primary := range c.withRole("primary") {
		if primary.Node == replicas[i].Node {
			t.Errorf("both members of shard %s are on %s", primary.Shard, primary.Node)
		}
	}
	c.wantText("Spread", c.condition(v1alpha1.ConditionSpread).Message, "no zones")
}

func removeZoneLabels(t *testing.T) {
	t.Helper()
	skipIfItNeedsTheLab(t)
	l, err := lab.Open()
	if err != nil {
		t.Fatal(err)
	}
	label := func(zone, change string) {
		if _, err := l.Kubectl(context.Background(), "label", "--overwrite", "node", "worker-"+zone, corev1.LabelTopologyZone+change); err != nil {
			t.Fatal(err)
		}
	}
	for _, zone := range lab.Zones {
		t.Cleanup(func() { label(zone, "="+zone) })
		label(zone, "-")
	}
}
