package kube_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine/redis"
	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/test/apiserver"
)

func decode[T any](t *testing.T, document string) *T {
	t.Helper()
	value := new(T)
	must(t, yaml.UnmarshalStrict([]byte(document), value))
	return value
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func scope(t *testing.T, spec string) kube.Scope {
	return kube.Scope{Engine: redis.Engine{}, ID: "id", Cluster: &v1alpha1.RedisCluster{
		ObjectMeta: metav1.ObjectMeta{Name: "cache", Namespace: "shop", UID: "uid"},
		Spec:       *decode[v1alpha1.RedisClusterSpec](t, spec),
	}}
}

func member() *plan.Member { return &plan.Member{Name: "cache-7", Number: 7, Group: "3", Zone: "b"} }

func render(t *testing.T, s kube.Scope) *corev1.Pod {
	pod, err := s.Pod(member(), s.Pods().Template(s.Cluster, "3"), true, "theseus:1")
	must(t, err)
	return pod
}

func TestTheUsersTemplateIsMergedAndTheZoneStillPinned(t *testing.T) {
	pod := render(t, scope(t, `
image: redis:8
podTemplate:
  metadata: {labels: {team: shop}}
  spec:
    containers: [{name: exporter, image: "exporter:1"}, {name: redis, env: [{name: TZ, value: UTC}]}]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms: [{matchExpressions: [{key: x, operator: Exists}]}, {matchExpressions: [{key: z, operator: Exists}]}]
`))
	server := pod.Spec.Containers[slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == "redis" })]
	if pod.Labels["team"] != "shop" || pod.Labels[kube.LabelGroup] != "3" || len(pod.Spec.Containers) != 2 || len(server.Env) != 3 || server.Image != "redis:8" {
		t.Errorf("labels %v, containers %+v", pod.Labels, pod.Spec.Containers)
	}
	for _, term := range pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
		if len(term.MatchExpressions) != 2 || !slices.Equal(term.MatchExpressions[1].Values, []string{"b"}) {
			t.Errorf("the term %+v is not the user's, narrowed to zone b", term)
		}
	}
}

func TestWhatAPodsStatusMeans(t *testing.T) {
	s, now := scope(t, `{image: "redis:8"}`), time.Now()
	const unschedulable = `{conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: no room}]}`
	for _, c := range []struct {
		status string
		age    time.Duration
		want   string
	}{
		{`{}`, time.Hour, "Starting"},
		{unschedulable, time.Second, "Starting"},
		{unschedulable, time.Minute, "Stuck Unschedulable: no room"},
		{`{containerStatuses: [{name: redis, state: {running: {}}, lastState: {terminated: {exitCode: 1}}}]}`, 0, "Running"},
		{`{containerStatuses: [{name: redis, state: {waiting: {reason: ErrImagePull, message: not found}}}]}`, 0, "Stuck ErrImagePull: not found"},
		{`{initContainerStatuses: [{name: theseus-agent, state: {waiting: {reason: ErrImagePull, message: denied}}}]}`, 0, "Stuck ErrImagePull: denied"},
		{`{initContainerStatuses: [{name: theseus-agent, state: {terminated: {exitCode: 0}}}]}`, 0, "Starting"},
		{
			`{containerStatuses: [{name: redis, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 1, reason: Error, message: "bad\nline"}}}]}`,
			0, "Stuck redis exited with status 1 (Error) bad line",
		},
		{`{containerStatuses: [{name: redis, state: {terminated: {exitCode: 75, message: data is gone}}}]}`, 0, "Ended data is gone"},
		{`{phase: Failed, message: node is short of memory}`, 0, "Ended Failed node is short of memory"},
	} {
		pod := render(t, s)
		pod.Status, pod.CreationTimestamp = *decode[corev1.PodStatus](t, c.status), metav1.NewTime(now.Add(-c.age))
		got := s.Members(kube.Inventory{Pods: map[string]*corev1.Pod{"cache-7": pod}}, now).Members[0].Pod
		if summary := strings.TrimSpace(string(got.Phase) + " " + got.Problem); summary != c.want {
			t.Errorf("%s: got %q, want %q", c.status, summary, c.want)
		}
	}
}

func TestOnlyThisClustersHostnamesAreOurs(t *testing.T) {
	access := scope(t, `{}`).Access("", credentials.Set{})
	if name, ours := access.MemberAt(access.Hostname(member())); !ours || name != "cache-7" {
		t.Errorf("got %q, %v", name, ours)
	}
	for _, hostname := range []string{"", "cache-redis-7", "cache-redis-7.cache-redis-members.other.svc", "x-7.cache-redis-members.shop.svc"} {
		if _, ours := access.MemberAt(hostname); ours {
			t.Errorf("%q counts as ours", hostname)
		}
	}
}

func TestOnARealAPIServer(t *testing.T) {
	api, err := client.New(apiserver.Start(t), client.Options{})
	must(t, err)
	must(t, api.Create(t.Context(), decode[corev1.Namespace](t, `{metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: restricted}}}`)))

	t.Run("pods pass restricted Pod Security", func(t *testing.T) {
		s := scope(t, `{image: "redis:8", resources: {limits: {memory: 8Mi}}}`)
		trial, err := s.TrialPod(s.Pods().Template(s.Cluster, "0"), "theseus:1")
		must(t, err)
		must(t, api.Create(t.Context(), trial, client.DryRunAll))
		must(t, api.Create(t.Context(), render(t, s), client.DryRunAll))
	})

	t.Run("so does a staged image", func(t *testing.T) { checkStaging(t, api) })
	t.Run("the longest name of a FoundationDBCluster fits every object", func(t *testing.T) { checkLongestName(t, api) })

	// This is the first stored format. Every later release must find the member in it.
	t.Run("a kept claim is a member", func(t *testing.T) {
		must(t, api.Create(t.Context(), decode[corev1.PersistentVolumeClaim](t, `
metadata:
  name: cache-redis-7
  namespace: shop
  labels:
    theseus.dev/engine: redis
    theseus.dev/cluster: cache
    theseus.dev/cluster-id: id
    theseus.dev/role: member
    theseus.dev/member: cache-7
    theseus.dev/group: "3"
    theseus.dev/zone: b
  annotations: {theseus.dev/leaving: "true", theseus.dev/stands-for: cache-2}
spec: {accessModes: [ReadWriteOnce], volumeName: pv, resources: {requests: {storage: 1Ki}}}
`)))
		s := scope(t, `{}`)
		got, err := kube.ReadCluster(t.Context(), api, redis.Engine{}, s.Cluster)
		must(t, err)
		want := member()
		want.Leaving, want.StandsFor = true, "cache-2"
		want.Claim = &plan.Claim{Volume: plan.Volume{Bytes: 1024}, Bound: true, UID: got.Members[0].Claim.UID}
		if diff := cmp.Diff(&plan.Cluster{Name: "cache", Time: got.Time, NextNumber: 8, Members: []*plan.Member{want}}, got); diff != "" {
			t.Error(diff)
		}
	})

	t.Run("zones are those that the pods may run in", func(t *testing.T) {
		for _, node := range []string{
			`{metadata: {name: plain, labels: {topology.kubernetes.io/zone: a}}}`,
			`{metadata: {name: cordoned, labels: {topology.kubernetes.io/zone: b, disk: nvme}}, spec: {taints: [{key: node.kubernetes.io/unschedulable, effect: NoSchedule}]}}`,
			`{metadata: {name: reserved, labels: {topology.kubernetes.io/zone: c, disk: nvme}}, spec: {taints: [{key: gpu, effect: NoSchedule}]}}`,
			`{metadata: {name: nowhere}}`,
		} {
			must(t, api.Create(t.Context(), decode[corev1.Node](t, node)))
		}
		for spec, want := range map[string][]string{
			`{}`: {"a", "b"},
			`{podTemplate: {spec: {nodeSelector: {disk: nvme}, tolerations: [{key: gpu, operator: Exists}]}}}`: {"b", "c"},
		} {
			if got, err := kube.ReadZones(t.Context(), api, scope(t, spec).Cluster); err != nil || !slices.Equal(got, want) {
				t.Errorf("%s: got %v, %v, want %v", spec, got, err, want)
			}
		}
	})
}
