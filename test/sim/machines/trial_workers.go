package machines

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/kube"
)

// workTime is how long a worker takes.
const workTime = 6 * time.Second

// archivist is an apiClient that also knows Backups and their workers. Those move no data, and always succeed.
type archivist struct {
	apiClient
	// pods are all that have been made.
	pods []client.Object
}

func isWorker(object client.Object) bool {
	return object.GetLabels()[kube.LabelRole] == kube.RoleWorker
}

func (a *archivist) List(ctx context.Context, into client.ObjectList, opts ...client.ListOption) error {
	for _, object := range a.world.store.objects {
		switch list := into.(type) {
		case *v1alpha1.BackupList:
			if b, is := object.(*v1alpha1.Backup); is {
				list.Items = append(list.Items, *b)
			}
		case *corev1.PodList:
			if pod, is := object.(*corev1.Pod); is && isWorker(pod) {
				list.Items = append(list.Items, *pod.DeepCopy())
			}
		}
	}
	return a.apiClient.List(ctx, into, opts...)
}

func (a *archivist) Create(ctx context.Context, object client.Object, opts ...client.CreateOption) error {
	w := a.world
	pod, isPod := object.(*corev1.Pod)
	if isPod {
		pod.CreationTimestamp = metav1.NewTime(w.Now())
		a.pods = append(a.pods, pod.DeepCopy())
	}
	if !isWorker(object) {
		return a.apiClient.Create(ctx, object, opts...)
	}
	pod.UID = types.UID(pod.Name)
	w.put(pod)
	w.timers = append(w.timers, timer{w.Time + workTime, func() {
		if pod := stored[corev1.Pod](w, pod.Name); pod != nil {
			end := &corev1.ContainerStateTerminated{Message: "{}", FinishedAt: metav1.NewTime(w.Now())}
			pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: pod.Spec.Containers[0].Name, State: corev1.ContainerState{Terminated: end}}}
		}
	}})
	return nil
}
