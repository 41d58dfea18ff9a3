package sim

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/internal/kube"
)

const (
	crashBackOff = 10 * time.Second
	// hostIP serves for every node, since nothing dials it.
	hostIP = "192.0.2.1"
)

// sandbox is what a kubelet keeps of one pod.
type sandbox struct {
	world   *world
	machine *machine
	name    string
	uid     string
	// volume is empty for a pod without a claim.
	volume string
	ip     string
	server Server

	startAt, stopAt time.Duration
	// actual is the container's state, which the pod's status follows by reportAt.
	actual, reported containerState
	reportAt         time.Duration
}

type containerState struct {
	ip                   string
	running, ready, done bool
	waiting              string
	exit                 *Exit
	staged               stagedState
}

func (w *world) admit(pod *corev1.Pod, m *machine, volume string) {
	w.sandboxes = append(w.sandboxes, &sandbox{
		world: w, machine: m, name: pod.Name, uid: string(pod.UID), volume: volume,
		startAt: w.Within(Pick(w.Env, time.Second, time.Second, 6*time.Second)), stopAt: never, reportAt: never,
	})
}

// sandboxOf returns nil for anything but a pod that has a node.
func (w *world) sandboxOf(object client.Object) *sandbox {
	if i := slices.IndexFunc(w.sandboxes, func(s *sandbox) bool { return s.uid == string(object.GetUID()) }); i >= 0 {
		return w.sandboxes[i]
	}
	return nil
}

func (s *sandbox) pod() *corev1.Pod { return s.world.store.pod(s.name) }

func (s *sandbox) step() {
	w := s.world
	switch {
	case s.machine.dead:
		return
	case s.pod().DeletionTimestamp != nil:
		s.terminate()
		return
	case s.server != nil && s.server.Ended() != nil:
		exit := *s.server.Ended()
		w.Logf("%s exits: %s", s.name, exit.Message)
		s.kill()
		s.exited(exit, w.Within(crashBackOff)+2*time.Second)
	case s.server != nil:
		s.actual.ready = s.server.Ready()
	case w.Time >= s.startAt:
		s.start()
	}
	s.stage()
	s.report()
}

func (s *sandbox) terminate() {
	w := s.world
	if s.stopAt == never {
		s.stopAt = w.Within(Pick(w.Env, 0, time.Second, 3*time.Second))
	}
	if w.Time < s.stopAt {
		return
	}
	s.end()
}

// abandon is the rest of a forced deletion, which waits for no kubelet.
func (w *world) abandon(pod client.Object) {
	if s := w.sandboxOf(pod); s != nil && s.machine.gone {
		s.end()
	}
}

func (s *sandbox) end() {
	w := s.world
	w.Logf("pod %s is gone", s.name)
	s.kill()
	w.model.Erase(s.uid)
	w.freeAddress(s.name, s.ip)
	w.store.drop(s.pod())
	w.sandboxes = slices.DeleteFunc(w.sandboxes, func(other *sandbox) bool { return other == s })
}

func (s *sandbox) start() {
	w, pod := s.world, s.pod()
	if s.ip == "" {
		s.ip = w.takeAddress(s.name)
	}
	s.actual.ip, s.startAt = s.ip, never
	switch site := s.site(pod); {
	case site.Image == NoSuchImage:
		s.actual.waiting = "ImagePullBackOff"
	case pod.Spec.RestartPolicy == corev1.RestartPolicyNever:
		s.actual.exit, s.actual.done = new(w.model.Try(site)), true
	default:
		s.boot(site)
	}
}

func (s *sandbox) boot(site Site) {
	server, exit := s.world.model.Boot(site)
	if exit != nil {
		s.world.Logf("%s exits: %s", s.name, exit.Message)
		s.exited(*exit, s.world.Time+crashBackOff)
		return
	}
	s.world.Logf("%s runs %s at %s on %s", s.name, site.Image, s.ip, s.machine.node.Name)
	s.server, s.actual.running, s.actual.waiting = server, true, ""
}

// site reads the settings afresh, as the downward API does at each start.
func (s *sandbox) site(pod *corev1.Pod) Site {
	site := Site{
		Member: pod.Labels[kube.LabelMember], Group: pod.Labels[kube.LabelGroup], IP: s.ip, Image: pod.Spec.Containers[0].Image,
		Command: pod.Spec.Containers[0].Command, Disk: cmp.Or(s.volume, s.uid), Persistent: s.volume != "", Node: s.machine.node.Name,
	}
	if err := json.Unmarshal([]byte(pod.Annotations[kube.AnnotationSettings]), &site.Settings); err != nil {
		s.world.Failf("the settings of %s: %v", s.name, err)
	}
	return site
}

func (s *sandbox) kill() {
	if s.server != nil {
		s.server.Stop()
		s.server = nil
	}
}

// crash ends the container, which starts again in the same pod.
func (s *sandbox) crash(restartAt time.Duration) {
	s.kill()
	s.exited(Exit{Code: 137}, restartAt)
}

// blackOut is a crash in which its peers see no connection close.
func (s *sandbox) blackOut(restartAt time.Duration) {
	s.server.Freeze(true)
	s.crash(restartAt)
}

func (s *sandbox) dropAddress() {
	s.world.freeAddress(s.name, s.ip)
	s.ip = ""
}

func (s *sandbox) exited(exit Exit, restartAt time.Duration) {
	s.actual = containerState{ip: s.actual.ip, waiting: "CrashLoopBackOff", exit: &exit, staged: s.actual.staged}
	s.startAt = restartAt
}

// report comes late, so a server may answer before its pod says so, and the reverse.
func (s *sandbox) report() {
	w := s.world
	if s.actual != s.reported && s.reportAt == never {
		s.reportAt = w.Within(time.Second)
	}
	if w.Time >= s.reportAt {
		s.reported, s.reportAt = s.actual, never
		pod := *s.pod()
		pod.Status = s.actual.status(w.container)
		w.store.put(&pod)
	}
}

func (c containerState) status(container string) corev1.PodStatus {
	status := corev1.PodStatus{Phase: corev1.PodRunning, PodIP: c.ip, HostIP: hostIP, EphemeralContainerStatuses: c.staged.statuses()}
	state, last := corev1.ContainerState{}, corev1.ContainerState{}
	if c.exit != nil {
		last.Terminated = &corev1.ContainerStateTerminated{ExitCode: c.exit.Code, Message: c.exit.Message}
	}
	switch {
	case c.done && c.exit.Code == 0:
		status.Phase, state, last = corev1.PodSucceeded, last, state
	case c.done:
		status.Phase, state, last = corev1.PodFailed, last, state
	case c.running:
		state.Running = &corev1.ContainerStateRunning{}
	default:
		state.Waiting = &corev1.ContainerStateWaiting{Reason: c.waiting}
	}
	status.ContainerStatuses = []corev1.ContainerStatus{{Name: container, State: state, LastTerminationState: last}}
	if c.ready {
		status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	}
	return status
}
