package kube

import (
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/plan"
)

// What a pod tells outside clients. These are a stored format.
const (
	annotationExternal      = "theseus.dev/external"
	annotationAnnouncedHost = "theseus.dev/announced-host"
	annotationAnnouncedPort = "theseus.dev/announced-port"
	// addressGate keeps a pod from being scheduled until its Service has an address.
	addressGate = "theseus.dev/address"
	// annotationDNSName has ExternalDNS publish a name, where that is installed.
	annotationDNSName = "external-dns.alpha.kubernetes.io/hostname"
)

// balancerPatience is how long a cloud may take over a load balancer and need no look.
const balancerPatience = 5 * time.Minute

func (s Scope) external() *v1alpha1.ExternalAccess {
	if pods, has := s.Engine.(engine.Engine); has {
		return pods.Security(s.Cluster).ExternalAccess
	}
	return nil
}

// outsideName is empty without a domain.
func (s Scope) outsideName(label string, access *v1alpha1.ExternalAccess) string {
	if access == nil || access.Domain == "" {
		return ""
	}
	return label + "." + s.Cluster.GetNamespace() + "." + access.Domain
}

// expose has the server's variables refer to annotations, which can still be set once the pod exists.
func (s Scope) expose(pod *corev1.Pod, access *v1alpha1.ExternalAccess) {
	if access == nil {
		return
	}
	pod.Annotations[annotationExternal] = string(access.Type)
	host := fromAnnotation(agent.EnvAnnouncedHost, annotationAnnouncedHost)
	switch name := s.outsideName(pod.Name, access); {
	case !s.Pods().Needs().AnnouncesIP && name != "":
		pod.Annotations[annotationAnnouncedHost] = name
	case s.Pods().Needs().AnnouncesIP && access.Type != v1alpha1.ExternalLoadBalancer:
		host = fromField(agent.EnvAnnouncedHost, "status.hostIP")
	}
	server := &pod.Spec.Containers[0]
	server.Env = append(server.Env, host, fromAnnotation(agent.EnvAnnouncedPort, annotationAnnouncedPort))
	if access.Type != v1alpha1.ExternalHostNetwork {
		pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: addressGate}}
		return
	}
	pod.Spec.HostNetwork, pod.Spec.DNSPolicy = true, corev1.DNSClusterFirstWithHostNet
	if name := s.outsideName(pod.Name, access); name != "" {
		pod.Annotations[annotationDNSName] = name
	}
}

func externalType(pod *corev1.Pod) v1alpha1.ExternalType {
	if pod == nil {
		return ""
	}
	return v1alpha1.ExternalType(pod.Annotations[annotationExternal])
}

func isAddressGate(gate corev1.PodSchedulingGate) bool { return gate.Name == addressGate }

func awaitsAddress(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Spec.SchedulingGates, isAddressGate)
}

func awaitingAddress(pod *corev1.Pod, now time.Time) (phase plan.PodPhase, problem string) {
	if now.Sub(pod.CreationTimestamp.Time) < balancerPatience {
		return plan.Starting, ""
	}
	return plan.Stuck, "Service " + pod.Name + " has been given no address: see its events"
}

// announcement returns the annotation that the pod is to get from its Service, if any. It returns false while that has no address.
func (s Scope) announcement(pod *corev1.Pod, service *corev1.Service) (key, value string, known bool) {
	switch {
	case service == nil:
		return "", "", false
	case externalType(pod) == v1alpha1.ExternalNodePort:
		port := service.Spec.Ports[0].NodePort
		return annotationAnnouncedPort, strconv.Itoa(int(port)), port != 0
	case externalType(pod) == v1alpha1.ExternalLoadBalancer && s.Pods().Needs().AnnouncesIP:
		return annotationAnnouncedHost, balancerHost(service), balancerHost(service) != ""
	default:
		return "", "", balancerHost(service) != ""
	}
}

// Announce gives a waiting pod the address of its Service, if that has one, and lets it start.
func (s Scope) Announce(pod *corev1.Pod, service *corev1.Service) {
	if key, value, known := s.announcement(pod, service); known && awaitsAddress(pod) {
		if key != "" {
			pod.Annotations[key] = value
		}
		pod.Spec.SchedulingGates = slices.DeleteFunc(pod.Spec.SchedulingGates, isAddressGate)
	}
}

// announcesOldAddress tells a pod whose Service has got another since.
func (s Scope) announcesOldAddress(pod *corev1.Pod, inv Inventory) bool {
	key, value, known := s.announcement(pod, inv.External[pod.Name])
	return known && !awaitsAddress(pod) && pod.Annotations[key] != value
}

// announcedPort is 0 for a server that listens on the usual one.
func announcedPort(pod *corev1.Pod) int32 {
	if pod == nil {
		return 0
	}
	port, _ := strconv.ParseInt(pod.Annotations[annotationAnnouncedPort], 10, 32)
	return int32(port)
}
