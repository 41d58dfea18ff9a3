//go:build e2e

package bench

import (
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine/redis/wire"
	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/test/lab"
	"theseus.dev/theseus/test/scene"
	"theseus.dev/theseus/test/writes"
)

const labPoll = 25 * time.Millisecond

// site is a namespace of the lab, with one cluster.
type site struct {
	*scene.Scene
	b       *testing.B
	cluster *v1alpha1.RedisCluster
}

func openSite(b *testing.B, shards int32) *site {
	s, err := scene.Open(b.Context(), "bench")
	if err != nil {
		b.Fatalf("this needs the lab, which `make bench` starts: %v", err)
	}
	opened := &site{Scene: s, b: b, cluster: cache("redis:8.8.0", shards)}
	opened.cluster.Namespace = s.Namespace
	return opened
}

// close waits for the pods to go, so that they take no time from what is measured next.
func (s *site) close() {
	must(s.b, s.Close(s.b.Context()))
	await(s.b, "the pods to go", time.Second, func() bool { return len(s.pods()) == 0 })
}

func (s *site) pods() []corev1.Pod {
	var pods corev1.PodList
	must(s.b, s.Client.List(s.b.Context(), &pods, client.InNamespace(s.Namespace)))
	return pods.Items
}

func (s *site) create() time.Duration {
	return timed(func() {
		must(s.b, s.Client.Create(s.b.Context(), s.cluster))
		s.awaitReady()
	})
}

func (s *site) patch(spec string) {
	must(s.b, s.Client.Patch(s.b.Context(), s.cluster, client.RawPatch(types.MergePatchType, []byte(`{"spec": `+spec+`}`))))
}

func (s *site) change(spec string) time.Duration {
	return timed(func() {
		s.patch(spec)
		s.awaitReady()
	})
}

func (s *site) awaitReady() {
	await(s.b, "the cluster to be Ready", labPoll, func() bool {
		must(s.b, s.Client.Get(s.b.Context(), s.Key("cache"), s.cluster))
		return isReady(s.cluster)
	})
}

// startByHand starts copies of the pods, each with a new claim. They have no probe, since they join no cluster.
func (s *site) startByHand(originals []corev1.Pod) time.Duration {
	ctx, copies := s.b.Context(), client.MatchingLabels{"by": "hand"}
	took := timed(func() {
		for _, original := range originals {
			claim := &corev1.PersistentVolumeClaim{}
			must(s.b, s.Client.Get(ctx, s.Key(original.Name), claim))
			object := metav1.ObjectMeta{Name: "hand-" + original.Name, Namespace: s.Namespace, Labels: copies}
			claim, pod := &corev1.PersistentVolumeClaim{ObjectMeta: object, Spec: claim.Spec}, &corev1.Pod{ObjectMeta: object, Spec: *original.Spec.DeepCopy()}
			claim.Spec.VolumeName, pod.Spec.NodeName, pod.Spec.Containers[0].ReadinessProbe = "", "", nil
			pod.Spec.Volumes[0].PersistentVolumeClaim.ClaimName = claim.Name
			must(s.b, errors.Join(s.Client.Create(ctx, claim), s.Client.Create(ctx, pod)))
		}
		await(s.b, "the pods to be Ready", labPoll, func() bool {
			return !slices.ContainsFunc(s.pods(), func(pod corev1.Pod) bool {
				return len(pod.Status.ContainerStatuses) == 0 || !pod.Status.ContainerStatuses[0].Ready
			})
		})
	})
	left := len(s.pods()) - len(originals)
	for _, kind := range []client.Object{&corev1.Pod{}, &corev1.PersistentVolumeClaim{}} {
		must(s.b, s.Client.DeleteAllOf(ctx, kind, client.InNamespace(s.Namespace), copies))
	}
	await(s.b, "the pods to go", time.Second, func() bool { return len(s.pods()) == left })
	return took
}

func BenchmarkLabCreate(b *testing.B) {
	var s *site
	ours, byHand := inTurn(3, func() time.Duration {
		s = openSite(b, 3)
		return s.create()
	}, func() time.Duration {
		defer s.close()
		return s.startByHand(s.pods())
	})
	within("Create 3 shards with replicas, from apply to Ready", ours, "the same pods by hand", byHand, 1.5)
}

func BenchmarkLabGrow(b *testing.B) {
	s := openSite(b, 3)
	defer s.close()
	s.create()
	store, err := s.Redis(b.Context(), "cache")
	must(b, err)
	defer store.Close()
	checker := writes.New(store)
	must(b, checker.Fill(b.Context(), *keys, 100))
	ours := s.change(`{"shards": 4}`)

	s.patch(`{"paused": true}`)
	byHand := s.startByHand(slices.DeleteFunc(s.pods(), func(pod corev1.Pod) bool { return pod.Labels[kube.LabelGroup] != "3" }))
	primaries := s.primaries()
	// The last slot stays, or the emptied primary would turn into a replica.
	moved := [][2]string{quarter[0], quarter[1], {quarter[2][0], "12286"}}
	for i, slots := range moved {
		importSlots(b, primaries[strconv.Itoa(i)], slots)
	}
	bare := timed(func() {
		for _, slots := range moved {
			importSlots(b, primaries["3"], slots)
		}
	})
	if report, err := checker.Verify(b.Context()); err != nil || report.Missing > 0 {
		b.Fatal(report, err)
	}
	within(fmt.Sprintf("Grow from 3 shards to 4, %d keys, from apply to Ready", *keys), ours, "its pods by hand, and the bare move", byHand+bare, 1.5)
}

// primaries are by shard.
func (s *site) primaries() map[string]*wire.Conn {
	secret, primaries := &corev1.Secret{}, map[string]*wire.Conn{}
	must(s.b, s.Client.Get(s.b.Context(), s.Key("cache-redis"), secret))
	for _, pod := range s.pods() {
		conn := dial(s.b, wire.Login{Address: net.JoinHostPort(pod.Status.PodIP, "6379"), Password: string(secret.Data["password"])})
		if info, _ := conn.Do(s.b.Context(), "INFO", "replication").Info(); info["role"] == "master" {
			primaries[pod.Labels[kube.LabelGroup]] = conn
		}
	}
	return primaries
}

func BenchmarkLabUpdate(b *testing.B) {
	s := openSite(b, 12)
	defer s.close()
	s.cluster.Spec.Image = "valkey/valkey:9.1.0"
	s.create()
	byZone := s.change(`{"config": {"tcp-backlog": 500}}`)
	byMember := s.change(`{"config": {"tcp-backlog": 400}, "updates": {"batch": "Member"}}`)
	faster("Rolling update of 12 shards with replicas", byZone, "batch: Member", byMember, 3)
	under("From a restarted member's sync to the next step, median", median(s.gapsAfterSync()).Seconds()*1000, 250, "ms")

	status, err := s.Command(b.Context(), "kubectl", "exec", s.pods()[0].Name, "--", "cat", "/proc/1/status").Output()
	must(b, err)
	under("Redis's agent at rest, resident", mebibytes(string(status), "VmRSS"), 15, "MiB")
}

// gapsAfterSync goes by the servers' own logs and the operator's, which have one clock.
func (s *site) gapsAfterSync() (gaps []time.Duration) {
	var operators corev1.PodList
	must(s.b, s.Client.List(s.b.Context(), &operators, client.InNamespace(lab.Namespace)))
	var starts []time.Time
	for _, pod := range operators.Items {
		starts = append(starts, s.timesOf(pod, "step started.*"+s.Namespace)...)
	}
	slices.SortFunc(starts, time.Time.Compare)
	for _, pod := range s.pods() {
		synced := s.timesOf(pod, "sync: (Finished with success|Primary accepted a Partial)")
		if len(synced) == 0 {
			s.b.Fatal(pod.Name + " has logged no sync")
		}
		if next := slices.IndexFunc(starts, synced[0].Before); next >= 0 {
			gaps = append(gaps, starts[next].Sub(synced[0]))
		}
	}
	return gaps
}

func (s *site) timesOf(pod corev1.Pod, pattern string) (times []time.Time) {
	api, err := kubernetes.NewForConfig(s.Config)
	must(s.b, err)
	log, err := api.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{Timestamps: true}).DoRaw(s.b.Context())
	must(s.b, err)
	for _, match := range regexp.MustCompile(`(?m)^(\S+) .*`+pattern).FindAllSubmatch(log, -1) {
		at, err := time.Parse(time.RFC3339Nano, string(match[1]))
		must(s.b, err)
		times = append(times, at)
	}
	return times
}
