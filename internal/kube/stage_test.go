package kube_test

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine/fdb"
	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/internal/plan"
)

func storageMember(t *testing.T, name, spec string, number int) (kube.Scope, *plan.Member, *corev1.Pod) {
	s := kube.Scope{Engine: fdb.Engine{}, ID: "id", Cluster: &v1alpha1.FoundationDBCluster{
		ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: "shop", UID: "uid"},
		Spec:       *decode[v1alpha1.FoundationDBClusterSpec](t, spec),
	}}
	m := &plan.Member{Name: plan.MemberName(name, number), Number: number, Group: "storage", Zone: "b"}
	pod, err := s.Pod(m, s.Pods().Template(s.Cluster, m.Group), true, "theseus:1")
	must(t, err)
	return s, m, pod
}

func staged(s kube.Scope, m *plan.Member, pod *corev1.Pod) plan.Staged {
	return s.Members(kube.Inventory{Pods: map[string]*corev1.Pod{m.Name: pod}}, time.Now()).Members[0].Pod.Staged
}

func checkStaging(t *testing.T, api client.Client) {
	s, m, pod := storageMember(t, "db", `{image: "fdb:1", podTemplate: {spec: {containers: [
		{name: sidecar, image: other, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}},
		{name: foundationdb, imagePullPolicy: Never, securityContext: {runAsUser: 4059}}]}}}`, 0)
	must(t, api.Create(t.Context(), pod))
	for i, image := range []string{"fdb:2", "fdb:3", "fdb:2"} {
		s.Stage(pod, image)
		must(t, api.SubResource("ephemeralcontainers").Update(t.Context(), pod))
		if got := staged(s, m, pod); got != (plan.Staged{Image: image}) {
			t.Errorf("got %+v, want %s to be on its way", got, image)
		}
		if added := pod.Spec.EphemeralContainers[i]; added.ImagePullPolicy != corev1.PullNever || *added.SecurityContext.RunAsUser != 4059 {
			t.Errorf("%+v is not pulled and run as the server is", added)
		}
	}
}

func checkLongestName(t *testing.T, api client.Client) {
	for length, fits := range map[int]bool{42: true, 43: false} {
		s, m, pod := storageMember(t, strings.Repeat("a", length), `{image: "fdb:1", storage: {size: 1Gi}}`, 9_999_999)
		template := s.Pods().Template(s.Cluster, m.Group)
		trial, err := s.TrialPod(template, "theseus:1")
		must(t, err)
		var refusal error
		for _, object := range []client.Object{
			pod, trial, s.Claim(m, template.Storage), s.Services(false)[0], s.Services(false)[1], s.ClientSecret("", ""), s.ControlSecret("x"),
			s.Budget(3, true), s.NetworkPolicy(v1alpha1.NetworkPolicy{}, "operators", nil),
		} {
			if err := api.Create(t.Context(), object, client.DryRunAll); err != nil {
				refusal = err
			}
		}
		if (refusal == nil) != fits {
			t.Errorf("with a name of %d characters: %v", length, refusal)
		}
	}
}

func TestWhatAStagedImagesStatusMeans(t *testing.T) {
	s, m, pod := storageMember(t, "db", `{image: "fdb:1"}`, 0)
	s.Stage(pod, "fdb:2")
	s.Stage(pod, "fdb:3")
	pod.Spec.EphemeralContainers = append(pod.Spec.EphemeralContainers, *decode[corev1.EphemeralContainer](t, `{name: debugger, image: busybox}`))
	for state, want := range map[string]plan.Staged{
		`{waiting: {reason: ContainerCreating}}`:                         {},
		`{running: {}}`:                                                  {},
		`{terminated: {exitCode: 0}}`:                                    {Ready: true},
		`{waiting: {reason: ErrImagePull, message: not found}}`:          {Problem: "ErrImagePull: not found"},
		`{terminated: {exitCode: 1, reason: Error, message: no server}}`: {Problem: "theseus-stage-1 exited with status 1 (Error) no server"},
	} {
		pod.Status = *decode[corev1.PodStatus](t, `{ephemeralContainerStatuses: [{name: theseus-stage-1, state: `+state+`},
			{name: theseus-stage-0, state: {terminated: {exitCode: 0}}}, {name: debugger, state: {terminated: {exitCode: 0}}}]}`)
		want.Image = "fdb:3"
		if got := staged(s, m, pod); got != want {
			t.Errorf("%s: got %+v, want %+v", state, got, want)
		}
	}
	pod.Status.EphemeralContainerStatuses[0].State = *decode[corev1.ContainerState](t, `{terminated: {exitCode: 137}}`)
	if got := staged(s, m, pod); got != (plan.Staged{}) {
		t.Errorf("one that was killed gives %+v, and would not be tried again", got)
	}
}
