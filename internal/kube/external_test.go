package kube_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine/redis"
	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/internal/plan"
)

func TestAPrivateBalancerNeverTurnsPublic(t *testing.T) {
	for name, next := range map[string]*v1alpha1.ExternalAccess{
		"removed": nil, "node port": {Type: v1alpha1.ExternalNodePort, Domain: "example.com"}, "host network": {Type: v1alpha1.ExternalHostNetwork},
	} {
		c := &v1alpha1.RedisCluster{ObjectMeta: metav1.ObjectMeta{Name: "cache", Namespace: "shop"}}
		c.Spec.ExternalAccess = &v1alpha1.ExternalAccess{Type: v1alpha1.ExternalLoadBalancer, Domain: "example.com", Annotations: map[string]string{"scheme": "internal"}}
		scope, members := kube.Scope{Engine: redis.Engine{}, Cluster: c}, []*plan.Member{{Name: "cache-0"}, {Name: "cache-1", Number: 1}}
		pod, err := scope.Pod(members[0], redis.Engine{}.Template(c, "0"), false, "agent")
		if err != nil {
			t.Fatal(err)
		}
		// The first member has lost its Service, and the second its pod.
		inventory := kube.Inventory{Pods: map[string]*corev1.Pod{"cache-0": pod}, External: map[string]*corev1.Service{}}
		for _, service := range scope.ExternalServices(members[1:], inventory, false) {
			inventory.External[service.Name] = service
		}

		c.Spec.ExternalAccess = next
		services := scope.ExternalServices(members, inventory, false)
		if len(services) != 3 {
			t.Errorf("%s: %d Services are left, of 3", name, len(services))
		}
		for _, service := range services {
			if service.Spec.Type != corev1.ServiceTypeLoadBalancer || service.Annotations["scheme"] != "internal" {
				t.Errorf("%s: %s is a %s with %v", name, service.Name, service.Spec.Type, service.Annotations)
			}
		}
	}
}
