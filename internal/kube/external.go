package kube

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/plan"
)

// annotationKeys lists those of a Service's annotations that came from the spec. A cloud adds its own.
const annotationKeys = "theseus.dev/annotations"

// EntranceName is that of the Service at which outside clients begin. It leads to any member.
func (s Scope) EntranceName() string { return s.BaseName() + "-external" }

func (s Scope) listExternalIfUsed(ctx context.Context, reader client.Reader, pods map[string]*corev1.Pod) (services map[string]*corev1.Service, err error) {
	used := s.external() != nil
	for _, pod := range pods {
		used = used || externalType(pod) != ""
	}
	if used {
		services, err = s.ListExternal(ctx, reader)
	}
	return services, err
}

// ListExternal returns, by name, the Services for outside clients.
func (s Scope) ListExternal(ctx context.Context, reader client.Reader) (map[string]*corev1.Service, error) {
	var list corev1.ServiceList
	if err := reader.List(ctx, &list, client.InNamespace(s.Cluster.GetNamespace()), client.MatchingLabels(s.selectorOf(RoleExternal))); err != nil {
		return nil, fmt.Errorf("listing the Services of %s: %w", s.Cluster.GetName(), err)
	}
	services := map[string]*corev1.Service{}
	for i := range list.Items {
		if service := &list.Items[i]; !s.IsRemnant(service) {
			services[service.Name] = service
		}
	}
	return services, nil
}

// ExternalServices renders them, with the entrance first. A member keeps its own for as long as its pod announces it.
func (s Scope) ExternalServices(members []*plan.Member, inv Inventory, closed bool) []*corev1.Service {
	wanted := cmp.Or(s.external(), &v1alpha1.ExternalAccess{})
	entrance := s.clientService(s.EntranceName(), closed)
	entrance.Spec.Type = serviceType(wanted.Type)
	services := []*corev1.Service{entrance}
	for _, m := range members {
		pod, service := inv.Pods[m.Name], s.service(s.ObjectName(m))
		announced := externalType(pod)
		if kept := inv.External[service.Name]; pod == nil && kept != nil {
			announced = v1alpha1.ExternalType(kept.Spec.Type) // it may be put back as it was
		}
		service.Spec.Type = serviceType(wanted.Type, announced)
		entrance.Spec.Type = serviceType(v1alpha1.ExternalType(entrance.Spec.Type), announced)
		// A server answers for itself whether it is ready, and a redirect must not wait for its kubelet.
		service.Spec.Selector[LabelMember], service.Spec.PublishNotReadyAddresses = m.Name, true
		if port := announcedPort(pod); port != 0 {
			service.Spec.Ports[0].NodePort, service.Spec.Ports[0].TargetPort = port, intstr.FromInt32(port)
		}
		if m.Pod != nil && !s.Pods().Needs().AnnouncesIP {
			service.Annotations[annotationDNSName] = m.Pod.Announced
		}
		services = append(services, service)
	}
	return slices.DeleteFunc(services, func(service *corev1.Service) bool { return !s.annotateExternal(service, wanted, inv) })
}

// serviceType serves all the ways, since a load balancer has a node port too. It is empty if none needs a Service.
func serviceType(ways ...v1alpha1.ExternalType) corev1.ServiceType {
	for _, way := range []v1alpha1.ExternalType{v1alpha1.ExternalLoadBalancer, v1alpha1.ExternalNodePort} {
		if slices.Contains(ways, way) {
			return corev1.ServiceType(way)
		}
	}
	return ""
}

// annotateExternal returns false for a Service that is not to be. A balancer that the spec no longer has keeps the
// annotations that the entrance has had, since without them it might turn public.
func (s Scope) annotateExternal(service *corev1.Service, access *v1alpha1.ExternalAccess, inv Inventory) bool {
	given := access.Annotations
	if service.Spec.Type == corev1.ServiceTypeLoadBalancer && access.Type != v1alpha1.ExternalLoadBalancer {
		model := cmp.Or(inv.External[service.Name], inv.External[s.EntranceName()])
		if model == nil {
			return false
		}
		given = map[string]string{}
		for key := range strings.FieldsSeq(model.Annotations[annotationKeys]) {
			given[key] = model.Annotations[key]
		}
		if model.Name != service.Name {
			delete(given, annotationDNSName)
		}
	}
	names := slices.Compact(strings.Fields(service.Annotations[annotationDNSName] + " " + s.outsideName(service.Name, access)))
	service.Labels[LabelRole], service.Annotations = RoleExternal, map[string]string{}
	if len(names) > 0 {
		service.Annotations[annotationDNSName] = strings.Join(names, ",")
	}
	maps.Copy(service.Annotations, given)
	service.Annotations[annotationKeys] = strings.Join(slices.Sorted(maps.Keys(service.Annotations)), " ")
	return service.Spec.Type != ""
}

// MatchExternal makes a Service like the wanted one, and leaves what Kubernetes and the cloud have put there.
func (s Scope) MatchExternal(service, wanted *corev1.Service) {
	s.Own(service)
	service.Spec.Type, service.Spec.Selector = wanted.Spec.Type, wanted.Spec.Selector
	service.Spec.Ports[0].TargetPort = wanted.Spec.Ports[0].TargetPort
	for key := range strings.FieldsSeq(service.Annotations[annotationKeys]) {
		delete(service.Annotations, key)
	}
	service.Annotations = engine.Overlay(service.Annotations, wanted.Annotations)
}

// Announces tells that a pod sends clients to the Service, or waits to.
func (inv Inventory) Announces(service *corev1.Service) bool {
	return serviceType(externalType(inv.Pods[service.Spec.Selector[LabelMember]])) != ""
}

func balancerHost(service *corev1.Service) string {
	if service == nil || len(service.Status.LoadBalancer.Ingress) == 0 {
		return ""
	}
	first := service.Status.LoadBalancer.Ingress[0]
	return cmp.Or(first.IP, first.Hostname)
}

// Exposure is where outside clients reach the members. Their certificate and their network policy follow it.
type Exposure struct {
	Hosts []string
	Ports []int32
}

// Equal tells that neither has anything that the other lacks.
func (e Exposure) Equal(other Exposure) bool {
	return slices.Equal(e.Hosts, other.Hosts) && slices.Equal(e.Ports, other.Ports)
}

// Exposure takes in what pods still announce that the spec no longer has.
func (s Scope) Exposure(inv Inventory) (e Exposure) {
	byIP := s.Pods().Needs().AnnouncesIP
	for _, pod := range inv.Pods {
		host := pod.Annotations[annotationAnnouncedHost]
		if _, domain, named := strings.Cut(host, "."); named && !byIP {
			host = "*." + domain
		} else if way := externalType(pod); byIP && way != "" && way != v1alpha1.ExternalLoadBalancer {
			host = pod.Status.HostIP
		}
		e.Hosts, e.Ports = append(e.Hosts, host), append(e.Ports, announcedPort(pod))
	}
	for _, service := range inv.External {
		if byIP {
			e.Hosts = append(e.Hosts, balancerHost(service))
		}
	}
	return Exposure{distinct(e.Hosts), distinct(e.Ports)}
}

// CertifiedNames are all the names and addresses by which a client may know a member.
func (s Scope) CertifiedNames(inv Inventory) []string {
	return distinct(append(s.DNSNames(), s.Exposure(inv).Hosts...))
}

// distinct sorts, and leaves out the zero value.
func distinct[T cmp.Ordered](values []T) []T {
	var zero T
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(values))), func(v T) bool { return v == zero })
}

// ExternalAddress is where an outside client begins. It is empty while there is no such place.
func (s Scope) ExternalAddress(members []*plan.Member, inv Inventory) string {
	access, entrance := s.external(), inv.External[s.EntranceName()]
	ready := plan.Filter(members, func(m *plan.Member) bool { return m.Pod != nil && m.Pod.Ready && externalType(inv.Pods[m.Name]) != "" })
	if access == nil || len(ready) == 0 {
		return ""
	}
	first := inv.Pods[ready[0].Name]
	name, address, port := s.outsideName(s.EntranceName(), access), first.Status.HostIP, s.clientPort().ContainerPort
	switch {
	case access.Type == v1alpha1.ExternalHostNetwork:
		name = s.outsideName(first.Name, access)
	case entrance == nil:
		return ""
	case access.Type == v1alpha1.ExternalNodePort:
		port = entrance.Spec.Ports[0].NodePort
	default:
		address = balancerHost(entrance)
	}
	if address == "" {
		return ""
	}
	return net.JoinHostPort(cmp.Or(name, address), strconv.Itoa(int(port)))
}
