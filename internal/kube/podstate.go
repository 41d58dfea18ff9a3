package kube

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/plan"
)

// schedulingGrace is how long a pod may be unschedulable and still count as starting.
// The scheduler often sees a new pod before its claim.
const schedulingGrace = 5 * time.Second

// signalExits is the status above which a process was ended by a signal.
const signalExits = 128

// maxProblem bounds what is quoted from a kubelet or a server, in runes.
const maxProblem = 500

func (s Scope) readPod(pod *corev1.Pod, now time.Time) *plan.Pod {
	p := &plan.Pod{
		UID:       string(pod.UID),
		Revision:  pod.Annotations[AnnotationRevision],
		Image:     pod.Annotations[AnnotationImage],
		Unsettled: strings.Fields(pod.Annotations[AnnotationUnsettled]),
		Node:      pod.Spec.NodeName,
		IP:        pod.Status.PodIP,
		Ready:     podCondition(pod, corev1.PodReady).Status == corev1.ConditionTrue,
		Created:   pod.CreationTimestamp.Unix(),
		Staged:    readStaged(pod),
		Announced: pod.Annotations[annotationAnnouncedHost],
	}
	if err := json.Unmarshal([]byte(pod.Annotations[AnnotationSettings]), &p.Settings); err != nil {
		p.Revision = "" // only a new pod gives certainty
	}
	p.Phase, p.Problem = s.phase(pod, now)
	return p
}

func (s Scope) phase(pod *corev1.Pod, now time.Time) (phase plan.PodPhase, problem string) {
	server := containerStatus(pod, s.Engine.Name())
	exit := lastExit(server)
	switch {
	case pod.DeletionTimestamp != nil:
		return plan.Terminating, whatHolds(pod, now)
	case pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded:
		return plan.Ended, oneLine(string(pod.Status.Phase) + " " + pod.Status.Message)
	case server.State.Running != nil:
		return plan.Running, ""
	case awaitsAddress(pod):
		return awaitingAddress(pod, now)
	case exit != nil && exit.ExitCode == agent.ExitNeedsNewPod:
		return plan.Ended, oneLine(exit.Message)
	}
	if scheduled := podCondition(pod, corev1.PodScheduled); scheduled.Status == corev1.ConditionFalse &&
		now.Sub(pod.CreationTimestamp.Time) > schedulingGrace {
		return plan.Stuck, oneLine(scheduled.Reason + ": " + scheduled.Message)
	}
	for _, container := range append(slices.Clone(pod.Status.InitContainerStatuses), server) {
		if problem := containerProblem(container, container.Name == server.Name); problem != "" {
			return plan.Stuck, oneLine(problem)
		}
	}
	return plan.Starting, ""
}

// containerProblem says why a container does not run, unless that is as it should be.
func containerProblem(c corev1.ContainerStatus, mustRun bool) string {
	exit, waiting := lastExit(c), c.State.Waiting
	switch {
	case c.State.Running != nil:
		return ""
	case waiting != nil && (waiting.Reason == "ContainerCreating" || waiting.Reason == "PodInitializing"):
		return ""
	case exit != nil && (mustRun || exit.ExitCode != 0):
		return fmt.Sprintf("%s exited with status %d (%s) %s", c.Name, exit.ExitCode, exit.Reason, exit.Message)
	case waiting != nil:
		return waiting.Reason + ": " + waiting.Message
	default:
		return ""
	}
}

func (s Scope) readTrial(pod *corev1.Pod, now time.Time) *plan.Trial {
	if pod == nil {
		return nil
	}
	trial := &plan.Trial{Template: pod.Annotations[AnnotationTemplate]}
	switch exit := containerStatus(pod, s.Engine.Name()).State.Terminated; {
	case exit != nil && exit.ExitCode == 0:
		trial.Report = exit.Message
	case pod.DeletionTimestamp != nil || pod.Status.Reason != "" || (exit != nil && exit.ExitCode > signalExits && exit.Reason != "OOMKilled"):
		trial.Template = "" // it was evicted or killed, which says nothing of the inputs
	case exit != nil:
		trial.Failed, trial.Problem = true, oneLine(exit.Reason+": "+exit.Message)
	default:
		_, trial.Problem = s.phase(pod, now)
	}
	return trial
}

func containerStatus(pod *corev1.Pod, name string) corev1.ContainerStatus {
	for _, status := range pod.Status.ContainerStatuses {
		if status.Name == name {
			return status
		}
	}
	return corev1.ContainerStatus{}
}

func lastExit(c corev1.ContainerStatus) *corev1.ContainerStateTerminated {
	if c.State.Terminated != nil {
		return c.State.Terminated
	}
	return c.LastTerminationState.Terminated
}

func podCondition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return corev1.PodCondition{}
}

// oneLine keeps both ends of a long text: the kubelet says what matters first, and a server last.
func oneLine(text string) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) <= maxProblem {
		return string(runes)
	}
	return string(runes[:maxProblem/2]) + " ... " + string(runes[len(runes)-maxProblem/2:])
}
