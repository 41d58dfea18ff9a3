package kube

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/plan"
)

// envStaged marks an ephemeral container as ours, and has the image as the user wrote it.
const envStaged = "THESEUS_STAGED"

// Stage adds a container that tries the image beside the pod's server, and exits. That is the one
// way to have a node pull an image that needs no room there, and leaves nothing to clean up.
// The pod must be whole, and not one that Slim has stripped.
func (s Scope) Stage(pod *corev1.Pod, image string) {
	// What admission demands of the server's container, it demands of this one.
	server := pod.Spec.Containers[slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == s.Engine.Name() })]
	pod.Spec.EphemeralContainers = append(pod.Spec.EphemeralContainers, corev1.EphemeralContainer{EphemeralContainerCommon: corev1.EphemeralContainerCommon{
		Name:                     "theseus-stage-" + strconv.Itoa(len(pod.Spec.EphemeralContainers)),
		Image:                    image,
		ImagePullPolicy:          server.ImagePullPolicy,
		Command:                  s.Pods().Container(engine.Site{Trial: true}).Command,
		Env:                      []corev1.EnvVar{{Name: envStaged, Value: image}},
		VolumeMounts:             []corev1.VolumeMount{{Name: binVolume, MountPath: agent.BinDir, ReadOnly: true}},
		SecurityContext:          server.SecurityContext,
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
	}})
}

// mostStagings bounds the tries, since a pod keeps every ephemeral container.
const mostStagings = 5

func readStaged(pod *corev1.Pod) plan.Staged {
	for _, container := range slices.Backward(pod.Spec.EphemeralContainers) {
		i := slices.IndexFunc(container.Env, func(v corev1.EnvVar) bool { return v.Name == envStaged })
		if i < 0 {
			continue
		}
		staged := plan.Staged{Image: container.Env[i].Value}
		for _, status := range pod.Status.EphemeralContainerStatuses {
			if exit := status.State.Terminated; status.Name == container.Name {
				staged.Ready, staged.Problem = exit != nil && exit.ExitCode == 0, oneLine(containerProblem(status, false))
				if exit != nil && exit.ExitCode > signalExits && len(pod.Spec.EphemeralContainers) < mostStagings {
					return plan.Staged{} // it was killed, which says nothing of the image
				}
			}
		}
		return staged
	}
	return plan.Staged{}
}
