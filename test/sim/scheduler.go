package sim

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"theseus.dev/theseus/internal/kube"
)

// machineMemory is the largest request that fits.
var machineMemory = resource.MustParse("64Gi")

const storageClass = "local"

// machine is a node. Its volumes are local disks.
type machine struct {
	node *corev1.Node
	zone string
	// A machine that is gone is dead for good.
	dead, gone bool
	// shown is what Databases was last told of it.
	shown Node
}

func (w *world) addMachines(zones []string, each int) {
	for _, zone := range zones {
		for range each {
			node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("node%d%s", len(w.machines)+w.machinesLost, zone)}}
			if zone != "" {
				node.Labels = map[string]string{corev1.LabelTopologyZone: zone}
			}
			node.Status.Conditions = readiness(true)
			w.store.add(node)
			w.machines = append(w.machines, &machine{node: node, zone: zone})
		}
	}
}

func (w *world) schedule() {
	if w.scheduled == w.store.version {
		return
	}
	for _, name := range w.own(kindPod) {
		if pod := w.store.pod(name); pod.Spec.NodeName == "" && len(pod.Spec.SchedulingGates) == 0 {
			w.place(pod)
		}
	}
	w.scheduled = w.store.version
}

func (w *world) place(pod *corev1.Pod) {
	fitting := slices.DeleteFunc(slices.Clone(w.machines), func(m *machine) bool { return !w.fits(pod, m) })
	if len(fitting) == 0 {
		w.markUnschedulable(pod)
		return
	}
	w.Shuffle(len(fitting), func(i, j int) { fitting[i], fitting[j] = fitting[j], fitting[i] })
	m := slices.MinFunc(fitting, func(a, b *machine) int { return w.siblingsOn(a, pod) - w.siblingsOn(b, pod) })
	bound := clone(pod)
	bound.Spec.NodeName, bound.Status = m.node.Name, corev1.PodStatus{Phase: corev1.PodPending}
	w.store.put(bound)
	w.admit(bound, m, w.bindClaim(pod, m))
}

func (w *world) fits(pod *corev1.Pod, m *machine) bool {
	if name := claimName(pod); name != "" {
		claim := w.store.claim(name)
		if claim == nil || claim.DeletionTimestamp != nil {
			return false
		}
		if home := w.volumes[string(claim.UID)]; home != nil && home != m {
			return false
		}
	}
	suits, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(m.node)
	return suits && kube.IsReady(m.node) && !m.node.Spec.Unschedulable && pod.Spec.Containers[0].Resources.Requests.Memory().Cmp(machineMemory) <= 0
}

func (w *world) siblingsOn(m *machine, pod *corev1.Pod) int {
	count := 0
	for _, s := range w.sandboxes {
		if s.machine == m && s.pod().Labels[kube.LabelGroup] == pod.Labels[kube.LabelGroup] {
			count++
		}
	}
	return count
}

func (w *world) markUnschedulable(pod *corev1.Pod) {
	if len(pod.Status.Conditions) > 0 {
		return
	}
	marked := clone(pod)
	marked.Status = corev1.PodStatus{Phase: corev1.PodPending, Conditions: []corev1.PodCondition{
		{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: "Unschedulable", Message: "no node fits"},
	}}
	w.store.put(marked)
}

// bindClaim returns the name of the pod's volume, if it has one, and makes it on first use.
func (w *world) bindClaim(pod *corev1.Pod, m *machine) string {
	claim := w.store.claim(claimName(pod))
	if claim == nil {
		return ""
	}
	volume := string(claim.UID)
	if w.volumes[volume] == nil {
		w.volumes[volume] = m
		w.store.add(localDisk(volume, m))
		bound := clone(claim)
		bound.Spec.VolumeName, bound.Spec.StorageClassName = volume, cmp.Or(claim.Spec.StorageClassName, new(storageClass))
		w.store.put(bound)
	}
	return volume
}

func claimName(pod *corev1.Pod) string {
	for _, volume := range pod.Spec.Volumes {
		if volume.PersistentVolumeClaim != nil {
			return volume.PersistentVolumeClaim.ClaimName
		}
	}
	return ""
}
