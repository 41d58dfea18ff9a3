package sim

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// stagedState is that of a pod's last ephemeral container. Without an exit, its image cannot be pulled.
type stagedState struct {
	name string
	exit *Exit
}

// stage runs a new ephemeral container to its end, after the time that a pull takes.
func (s *sandbox) stage() {
	w, all := s.world, s.pod().Spec.EphemeralContainers
	if len(all) == 0 || all[len(all)-1].Name == s.actual.staged.name || !w.Chance(float64(Tick)/float64(2*time.Second)) {
		return
	}
	last := all[len(all)-1]
	if s.actual.staged = (stagedState{name: last.Name}); last.Image != NoSuchImage {
		s.actual.staged.exit = new(w.model.Try(Site{Image: last.Image, Command: last.Command}))
	}
}

func (s stagedState) statuses() []corev1.ContainerStatus {
	switch {
	case s.name == "":
		return nil
	case s.exit == nil:
		return []corev1.ContainerStatus{{Name: s.name, State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}}}}
	default:
		return []corev1.ContainerStatus{{Name: s.name, State: corev1.ContainerState{
			Terminated: &corev1.ContainerStateTerminated{ExitCode: s.exit.Code, Message: s.exit.Message},
		}}}
	}
}

// SubResource knows only a pod's ephemeral containers.
func (c apiClient) SubResource(name string) client.SubResourceClient {
	if name != "ephemeralcontainers" {
		panic("the subresource " + name + " is not simulated")
	}
	return ephemeralWriter{client: c}
}

type ephemeralWriter struct {
	client.SubResourceClient
	client apiClient
}

func (e ephemeralWriter) Update(_ context.Context, object client.Object, _ ...client.SubResourceUpdateOption) error {
	return e.client.write("stage in", object, func() (client.Object, error) {
		stored, err := e.client.current(object, object.GetResourceVersion())
		if err != nil {
			return nil, err
		}
		const containers = "EphemeralContainers"
		updated := clone(stored)
		field(updated, "Spec").FieldByName(containers).Set(field(clone(object), "Spec").FieldByName(containers))
		e.client.world.store.put(updated)
		return updated, nil
	})
}
