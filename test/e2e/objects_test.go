//go:build e2e

package e2e

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/kube"
)

func (c *cluster) resource() v1alpha1.Cluster {
	c.t.Helper()
	resource := c.engine.New()
	c.must(c.Client.Get(c.ctx(), c.Key(name), resource))
	return resource
}

// condition is empty unless it is there and speaks of the current spec.
func (c *cluster) condition(kind string) metav1.Condition {
	c.t.Helper()
	resource := c.resource()
	found := meta.FindStatusCondition(resource.CommonStatus().Conditions, kind)
	if found == nil || found.ObservedGeneration != resource.GetGeneration() {
		return metav1.Condition{}
	}
	return *found
}

// awaitCondition waits for a condition to give the reason, with a message that has the words.
func (c *cluster) awaitCondition(kind, reason, words string) {
	c.t.Helper()
	c.await(kind+" to say "+reason+": "+words, func() bool {
		condition := c.condition(kind)
		return condition.Reason == reason && strings.Contains(condition.Message, words)
	})
}

func (c *cluster) awaitWarning(reason, words string) {
	c.t.Helper()
	c.await("a warning "+reason+": "+words, func() bool {
		var events corev1.EventList
		c.must(c.Client.List(c.ctx(), &events, client.InNamespace(c.Namespace),
			client.MatchingFields{"involvedObject.kind": c.engine.Kind(), "type": corev1.EventTypeWarning, "reason": reason}))
		return slices.ContainsFunc(events.Items, func(e corev1.Event) bool { return strings.Contains(e.Message, words) })
	})
}

func (c *cluster) awaitStep(what string, is func(v1alpha1.StepStatus) bool) {
	c.t.Helper()
	c.await(what, func() bool { return slices.ContainsFunc(c.resource().CommonStatus().Steps, is) })
}

func (c *cluster) listOfMembers(list client.ObjectList) {
	c.t.Helper()
	c.must(c.Client.List(c.ctx(), list, client.InNamespace(c.Namespace), client.MatchingLabels{kube.LabelRole: kube.RoleMember}))
}

// pods are keyed by member, as are the other maps here.
func (c *cluster) pods() map[string]corev1.Pod {
	c.t.Helper()
	var list corev1.PodList
	c.listOfMembers(&list)
	pods := map[string]corev1.Pod{}
	for _, pod := range list.Items {
		pods[pod.Labels[kube.LabelMember]] = pod
	}
	return pods
}

func (c *cluster) claims() map[string]corev1.PersistentVolumeClaim {
	c.t.Helper()
	var list corev1.PersistentVolumeClaimList
	c.listOfMembers(&list)
	claims := map[string]corev1.PersistentVolumeClaim{}
	for _, claim := range list.Items {
		claims[claim.Labels[kube.LabelMember]] = claim
	}
	return claims
}

func (c *cluster) podUIDs() map[string]types.UID {
	c.t.Helper()
	uids := map[string]types.UID{}
	for member, pod := range c.pods() {
		uids[member] = pod.UID
	}
	return uids
}

func (c *cluster) claimUIDs() map[string]types.UID {
	c.t.Helper()
	uids := map[string]types.UID{}
	for member, claim := range c.claims() {
		uids[member] = claim.UID
	}
	return uids
}

// running lists the members whose pods have the image.
func (c *cluster) running(image string) []string {
	c.t.Helper()
	pods := c.pods()
	maps.DeleteFunc(pods, func(_ string, pod corev1.Pod) bool {
		return !slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Image == image })
	})
	return keys(pods)
}

// deletePod returns once the member has a new pod that is Ready.
func (c *cluster) deletePod(member string) {
	c.t.Helper()
	pod := c.pods()[member]
	c.must(c.Client.Delete(c.ctx(), &pod))
	c.awaitNewPod(member, pod.UID)
}

func (c *cluster) awaitNewPod(member string, old types.UID) {
	c.t.Helper()
	c.await("a new pod of "+member, func() bool {
		pod := c.pods()[member]
		return pod.UID != old && isReady(pod)
	})
}

func isReady(pod corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(condition corev1.PodCondition) bool {
		return condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
	})
}

func keys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// kept counts the entries that are the same in both.
func kept(before, after map[string]types.UID) int {
	same := maps.Clone(before)
	maps.DeleteFunc(same, func(member string, uid types.UID) bool { return after[member] != uid })
	return len(same)
}
