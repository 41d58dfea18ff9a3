package kube

import (
	corev1 "k8s.io/api/core/v1"
)

// Slim takes from a pod all that is not read from a cache, where pods are most of the operator's memory.
// A pod that is to be written whole must come from the API server.
func Slim(pod *corev1.Pod) {
	spec, status := pod.Spec, pod.Status
	pod.ManagedFields = nil
	pod.Spec = corev1.PodSpec{NodeName: spec.NodeName, SchedulingGates: spec.SchedulingGates, EphemeralContainers: spec.EphemeralContainers}
	pod.Status = corev1.PodStatus{
		Phase: status.Phase, Reason: status.Reason, Message: status.Message, PodIP: status.PodIP, HostIP: status.HostIP,
		Conditions:            []corev1.PodCondition{podCondition(pod, corev1.PodReady), podCondition(pod, corev1.PodScheduled)},
		InitContainerStatuses: statesOf(status.InitContainerStatuses), ContainerStatuses: statesOf(status.ContainerStatuses),
		EphemeralContainerStatuses: statesOf(status.EphemeralContainerStatuses),
	}
}

func statesOf(statuses []corev1.ContainerStatus) (states []corev1.ContainerStatus) {
	for _, s := range statuses {
		states = append(states, corev1.ContainerStatus{Name: s.Name, State: s.State, LastTerminationState: s.LastTerminationState})
	}
	return states
}
