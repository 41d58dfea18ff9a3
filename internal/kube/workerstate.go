package kube

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"theseus.dev/theseus/internal/backup"
)

// startPatience is how long a worker may wait for a node, a volume or an image.
const startPatience = 10 * time.Minute

// WorkerState is how a worker stands. The zero value is one that is on its way or at work.
type WorkerState struct {
	// Result is set once it has succeeded.
	Result *backup.Result
	// Failure says why it never will, and Ended since when.
	Failure string
	Ended   time.Time
	// Problem says why it has not started yet.
	Problem string
}

// ReadWorker goes by the worker's container, since an injected sidecar may keep its pod running.
func ReadWorker(pod *corev1.Pod, now time.Time) WorkerState {
	worker := containerStatus(pod, workerContainer)
	failed := func(why string) WorkerState {
		return WorkerState{Failure: oneLine(why), Ended: pod.CreationTimestamp.Time}
	}
	switch exit := worker.State.Terminated; {
	case exit != nil:
		return readExit(pod.Name, exit)
	case pod.Status.Phase == corev1.PodFailed:
		return failed("pod " + pod.Name + " failed: " + cmp.Or(pod.Status.Message, startProblem(pod, worker)))
	case pod.DeletionTimestamp != nil:
		return failed("pod " + pod.Name + " was deleted")
	case worker.State.Running != nil:
		return WorkerState{}
	case now.Sub(pod.CreationTimestamp.Time) > startPatience:
		return failed("pod " + pod.Name + " has not started: " + cmp.Or(startProblem(pod, worker), "see its events"))
	default:
		return WorkerState{Problem: oneLine(startProblem(pod, worker))}
	}
}

func readExit(pod string, exit *corev1.ContainerStateTerminated) WorkerState {
	state, result := WorkerState{Ended: exit.FinishedAt.Time}, &backup.Result{}
	switch {
	case exit.ExitCode == 0 && json.Unmarshal([]byte(exit.Message), result) == nil:
		state.Result = result
	case exit.ExitCode == 1 && exit.Message != "":
		state.Failure = oneLine(exit.Message)
	default:
		state.Failure = oneLine(fmt.Sprintf("pod %s ended with status %d (%s) %s", pod, exit.ExitCode, exit.Reason, exit.Message))
	}
	return state
}

func startProblem(pod *corev1.Pod, worker corev1.ContainerStatus) string {
	if scheduled := podCondition(pod, corev1.PodScheduled); scheduled.Status == corev1.ConditionFalse {
		return scheduled.Message
	}
	problem := ""
	for _, c := range append(slices.Clone(pod.Status.InitContainerStatuses), worker) {
		problem = cmp.Or(problem, containerProblem(c, false))
	}
	return problem
}
