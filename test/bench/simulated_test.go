//go:build e2e

package bench

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine/redis/wire"
)

// simulated is the six servers of one cluster. They speak the protocol over TCP, hold no keys, and are formed from the start.
type simulated struct {
	number     int
	configured atomic.Int64
	// hung makes the last of them take commands and answer none.
	hung atomic.Bool
}

func (f *fleet) simulated(number int) *simulated {
	found, _ := f.servers.LoadOrStore(number, &simulated{number: number})
	return found.(*simulated)
}

// runKubelets starts a server for each new pod, and reports the pod as running.
func (f *fleet) runKubelets() {
	ctx := f.b.Context()
	var running sync.WaitGroup
	f.b.Cleanup(running.Wait)
	running.Go(func() {
		// A watch that is ended begins again with every pod.
		for started := map[types.UID]bool{}; ctx.Err() == nil; {
			pods, err := f.client.Watch(ctx, &corev1.PodList{})
			if err != nil {
				continue
			}
			for event := range pods.ResultChan() {
				if pod, ok := event.Object.(*corev1.Pod); ok && !started[pod.UID] {
					started[pod.UID] = true
					running.Go(func() {
						if err := f.start(ctx, pod); err != nil && ctx.Err() == nil {
							f.b.Error(err)
						}
					})
				}
			}
		}
	})
}

func (f *fleet) start(ctx context.Context, pod *corev1.Pod) error {
	var number, member int
	if _, err := fmt.Sscanf(pod.Name, "c%d-redis-%d", &number, &member); err != nil {
		return err
	}
	s := f.simulated(number)
	listener, err := net.Listen("tcp", net.JoinHostPort(s.ip(member), strconv.Itoa(wire.Port)))
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go s.serve(conn, member)
		}
	}()
	if err := f.serveAgent(ctx, s, member); err != nil {
		return err
	}
	before := pod.DeepCopy()
	pod.Status = runningStatus(pod, s.ip(member))
	return f.client.Status().Patch(ctx, pod, client.MergeFrom(before))
}

// serveAgent gives the catalog of settings. Only the first member has one, which keeps the open files few.
func (f *fleet) serveAgent(ctx context.Context, s *simulated, member int) error {
	if member > 0 {
		return nil
	}
	stop, err := agent.Listen(net.JoinHostPort(s.ip(member), strconv.Itoa(agent.Port)), agent.JSON(func(context.Context) (wire.Catalog, error) {
		return wire.Catalog{Fixed: []string{"databases"}}, nil
	}))
	if err == nil {
		context.AfterFunc(ctx, stop)
	}
	return err
}

// runningStatus has about as much as a kubelet writes.
func runningStatus(pod *corev1.Pod, ip string) corev1.PodStatus {
	now := metav1.Now()
	status := corev1.PodStatus{Phase: corev1.PodRunning, PodIP: ip, PodIPs: []corev1.PodIP{{IP: ip}}, HostIP: ip, StartTime: &now, QOSClass: pod.Status.QOSClass}
	for _, kind := range []corev1.PodConditionType{corev1.PodReadyToStartContainers, corev1.PodInitialized, corev1.PodReady, corev1.ContainersReady, corev1.PodScheduled} {
		status.Conditions = append(status.Conditions, corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, LastTransitionTime: now})
	}
	of := func(c corev1.Container, state corev1.ContainerState) []corev1.ContainerStatus {
		id := fmt.Sprintf("containerd://%064x", pod.UID[:32])
		container := corev1.ContainerStatus{Name: c.Name, Image: c.Image, ImageID: id, ContainerID: id, Ready: true, State: state}
		for _, mount := range c.VolumeMounts {
			container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMountStatus{Name: mount.Name, MountPath: mount.MountPath})
		}
		return []corev1.ContainerStatus{container}
	}
	status.InitContainerStatuses = of(pod.Spec.InitContainers[0], corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Completed"}})
	status.ContainerStatuses = of(pod.Spec.Containers[0], corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: now}})
	return status
}

func (s *simulated) ip(member int) string {
	return fmt.Sprintf("127.%d.%d.%d", 250+s.number/250, s.number%250, member+1)
}

func (s *simulated) id(member int) string { return fmt.Sprintf("%039d%d", s.number, member) }

func (s *simulated) serve(conn net.Conn, member int) {
	defer conn.Close()
	for in, out := bufio.NewReaderSize(conn, 512), bufio.NewWriter(conn); ; {
		command, err := readCommand(in)
		if err != nil {
			return
		}
		if member == 5 && s.hung.Load() {
			continue
		}
		_, _ = out.WriteString(s.answer(member, command)) // a failure shows at the next read
		if in.Buffered() == 0 {
			_ = out.Flush()
		}
	}
}

// readCommand takes each argument for one line, as all that the operator sends here are.
func readCommand(in *bufio.Reader) (command []string, err error) {
	header, err := in.ReadString('\n')
	count, _ := strconv.Atoi(strings.Trim(header, "*\r\n"))
	for i := 0; i < 2*count && err == nil; i++ {
		var line string
		if line, err = in.ReadString('\n'); i%2 == 1 {
			command = append(command, strings.TrimSpace(line))
		}
	}
	return command, err
}

func (s *simulated) answer(member int, command []string) string {
	text := func(text string) string { return fmt.Sprintf("$%d\r\n%s\r\n", len(text), text) }
	switch words := strings.Join(command[:min(2, len(command))], " "); {
	case words == "CLUSTER MYSHARDID":
		return text(s.id(member % 3))
	case words == "CLUSTER NODES":
		return text(s.nodes(member))
	case words == "CLUSTER INFO":
		return text("cluster_state:ok\r\ncluster_known_nodes:6\r\ncluster_current_epoch:3\r\n" + filler(20))
	case command[0] == "INFO":
		role := []string{"master", "slave"}[member/3]
		return text(fmt.Sprintf("redis_version:7.4.7\r\nrun_id:%s\r\nrole:%s\r\nmaster_link_status:up\r\nmaster_sync_in_progress:0\r\nmaster_replid:%s\r\n"+
			"master_repl_offset:1\r\nused_memory:1\r\nmaxmemory:0\r\n%s", s.id(member), role, s.id(member%3), filler(120)))
	case words == "FUNCTION DUMP":
		return text("\x0c\x00checksum")
	case words == "COMMAND INFO":
		return "*2\r\n$-1\r\n$-1\r\n"
	case command[0] == "HELLO":
		return "*2\r\n" + text("proto") + ":2\r\n"
	case words == "CONFIG SET":
		s.configured.Add(1)
	}
	return "+OK\r\n"
}

// filler brings a reply to about the length of a real one.
func filler(lines int) string { return strings.Repeat("another_figure_of_the_server:0\r\n", lines) }

func (s *simulated) nodes(asked int) (table string) {
	key := keyOf(s.number)
	for member := range 6 {
		flags, slots := "master -", " "+[]string{"0-5461", "5462-10922", "10923-16383"}[member%3]
		if member >= 3 {
			flags, slots = "slave "+s.id(member-3), ""
		}
		if member == asked {
			flags = "myself," + flags
		}
		table += fmt.Sprintf("%s %s:6379@16379,%s-redis-%d.%[3]s-redis-members.%[5]s.svc %s 0 0 %d connected%s\n", s.id(member), s.ip(member), key.Name, member, key.Namespace, flags, member%3+1, slots)
	}
	return table
}
