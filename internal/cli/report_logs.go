package cli

import (
	"context"
	"errors"
	"path"
	"slices"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
)

// parallelLogs keeps the time-outs of a dead node from adding up.
const parallelLogs = 16

func (g *gatherer) gatherLogs(ctx context.Context) {
	if g.options.logLines == 0 {
		return
	}
	if g.unchecked && !g.options.uncheckedLogs {
		g.had("logs", errors.New("left out, since they could not be checked for passwords: --unchecked-logs takes them anyway"))
		return
	}
	var readers errgroup.Group
	readers.SetLimit(parallelLogs)
	for folder, pods := range g.pods {
		for _, pod := range pods {
			for file, options := range logsOf(&pod) {
				readers.Go(func() error {
					g.gatherLog(ctx, path.Join(folder, "logs", pod.Name, file), &pod, options)
					return nil
				})
			}
		}
	}
	_ = readers.Wait()
}

// logsOf returns, by file name, the logs that a pod's containers have.
func logsOf(pod *corev1.Pod) map[string]corev1.PodLogOptions {
	logs := map[string]corev1.PodLogOptions{}
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if container.State.Waiting == nil {
			logs[container.Name+".log"] = corev1.PodLogOptions{Container: container.Name}
		}
		if container.LastTerminationState.Terminated != nil {
			logs[container.Name+".previous.log"] = corev1.PodLogOptions{Container: container.Name, Previous: true}
		}
	}
	return logs
}

// gatherLog limits lines and not bytes, since half of a password would not be recognised.
func (g *gatherer) gatherLog(ctx context.Context, file string, pod *corev1.Pod, options corev1.PodLogOptions) {
	options.TailLines, options.Timestamps = &g.options.logLines, true
	result := g.core.Pods(pod.Namespace).GetLogs(pod.Name, &options).Do(ctx)
	if text, _ := result.Raw(); g.had(file, result.Error()) {
		g.archive.addText(file, string(text))
	}
}
