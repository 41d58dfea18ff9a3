//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/test/lab"
	"theseus.dev/theseus/test/writes"
)

const outsideDomain = "db.example.com"

// balance stands in for a cloud, which gives each Service of type LoadBalancer an address. kube-proxy does the rest.
func (c *cluster) balance(first int) {
	ctx, cancel := context.WithCancel(c.ctx())
	var running sync.WaitGroup
	c.t.Cleanup(func() {
		cancel()
		running.Wait()
	})
	running.Go(func() {
		for next := first; ctx.Err() == nil; time.Sleep(time.Second) {
			var services corev1.ServiceList
			_ = c.Client.List(ctx, &services, client.InNamespace(c.Namespace)) // the next round tries again
			for _, service := range services.Items {
				if service.Spec.Type == corev1.ServiceTypeLoadBalancer && len(service.Status.LoadBalancer.Ingress) == 0 {
					service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{IP: lab.BalancerIP(next)}}
					if c.Client.Status().Update(ctx, &service) == nil {
						next++
					}
				}
			}
		}
	})
}

// resolveOutside stands in for ExternalDNS: it knows only the names that Services and pods ask it to publish.
func (c *cluster) resolveOutside(ctx context.Context, host string) (string, error) {
	var services corev1.ServiceList
	var pods corev1.PodList
	if err := errors.Join(c.Client.List(ctx, &services, client.InNamespace(c.Namespace)), c.Client.List(ctx, &pods, client.InNamespace(c.Namespace))); err != nil {
		return "", err
	}
	publishes := func(object metav1.ObjectMeta) bool {
		return slices.Contains(strings.Split(object.Annotations["external-dns.alpha.kubernetes.io/hostname"], ","), host)
	}
	for _, service := range services.Items {
		switch balancers := service.Status.LoadBalancer.Ingress; {
		case !publishes(service.ObjectMeta):
		case len(balancers) > 0:
			return balancers[0].IP, nil
		case service.Spec.Type == corev1.ServiceTypeNodePort:
			node, err := c.Lab.Machine(lab.ControlPlane)
			return node.IP(), err
		}
	}
	if i := slices.IndexFunc(pods.Items, func(pod corev1.Pod) bool { return publishes(pod.ObjectMeta) }); i >= 0 {
		return pods.Items[i].Status.HostIP, nil
	}
	return "", fmt.Errorf("%s is not published", host)
}

func (c *cluster) externalAddress() string { return c.resource().CommonStatus().ExternalAddress }

// loadFromOutside has a client with no route to pods, which verifies each server by the name that it was sent to.
func (c *cluster) loadFromOutside() {
	c.t.Helper()
	login := c.Login(c.secret(base))
	login.Resolve, login.Route = c.resolveOutside, lab.DialFromOutside
	store := writes.NewRedis(writes.At(c.externalAddress()), "")
	store.Reconnect(login)
	c.load = loadOn(c, store, writes.Load{Rate: 50})
}

func (c *cluster) wantNoRouteToPods() {
	c.t.Helper()
	for _, pod := range c.pods() {
		if _, err := lab.DialFromOutside(c.ctx(), "tcp", net.JoinHostPort(pod.Status.PodIP, "7400")); !errors.Is(err, syscall.ENETUNREACH) {
			c.t.Fatalf("dialling %s from outside: %v", pod.Name, err)
		}
	}
}

func (c *cluster) externalServices() []string {
	return strings.Fields(c.kubectl("get", "services", "-l", kube.LabelRole+"="+kube.RoleExternal, "-o", "jsonpath={.items[*].metadata.name}"))
}

func (c *cluster) replaceAPrimary() {
	c.t.Helper()
	primary := c.withRole("primary")[0].Name
	c.stage("replace a primary", func() { c.theseus("replace", name, "--member", primary, "--timeout", patience.String()) })
	c.awaitReady()
}

func TestExternalRedis(t *testing.T) {
	// Redis 7.4 moves slots key by key, and Valkey by a job between the servers.
	for way, image := range map[v1alpha1.ExternalType]string{v1alpha1.ExternalNodePort: redis74, v1alpha1.ExternalLoadBalancer: valkey91} {
		t.Run(string(way), func(t *testing.T) {
			c := prepare(t, onVolumes(image, 2, 1))
			c.balance(1)
			c.spec.TLS = &v1alpha1.TLS{}
			c.spec.ExternalAccess = &v1alpha1.ExternalAccess{Type: way, Domain: outsideDomain, Annotations: map[string]string{"example.com/tier": "gold"}}
			c.apply("create")
			c.wantNoRouteToPods()
			c.loadFromOutside()

			c.spec.Shards = 3
			c.apply("add a shard")
			c.replaceAPrimary()
			c.wantAsSpecified()
			c.await("a Service for each member, and one for all", func() bool { return len(c.externalServices()) == 7 })

			c.spec.ExternalAccess.Annotations = map[string]string{"example.com/team": "shop"}
			c.wantEqual("waves for new annotations", len(c.apply("change the annotations").Waves), 0)
			annotations := c.kubectl("get", "services", "-o", "jsonpath={..annotations}")
			c.wantEqual("the old and the new annotation", []int{strings.Count(annotations, `"gold"`), strings.Count(annotations, `"shop"`)}, []int{0, 7})
		})
	}
}

func TestExternalTurnedOnAndOff(t *testing.T) {
	c := prepare(t, onVolumes(redis88, 1, 1))
	c.spec.TLS = &v1alpha1.TLS{}
	c.apply("create")
	c.spec.ExternalAccess = &v1alpha1.ExternalAccess{Type: v1alpha1.ExternalNodePort, Domain: outsideDomain}
	c.apply("turn it on")
	c.loadFromOutside()
	c.spec.Shards = 2
	c.apply("add a shard")
	c.stage("lose a Service", func() {
		c.kubectl("delete", "service", base+"-0")
		c.await("the Service to come back", func() bool { return len(c.externalServices()) == 5 })
	})
	c.load.stop()

	c.spec.ExternalAccess = nil
	c.follow()
	c.await("the Services to go", func() bool { return len(c.externalServices()) == 0 })
	c.wantEqual("status.externalAddress", c.externalAddress(), "")
	inside, err := c.Redis(c.ctx(), name)
	c.must(err)
	c.wantRestored(c.load.checkers, inside)
	c.dropLoad()
}

func TestExternalHostNetwork(t *testing.T) {
	c := prepare(t, onVolumes(valkey91, 1, 0))
	c.kubectl("label", "namespace", c.Namespace, "pod-security.kubernetes.io/enforce-")
	c.spec.TLS, c.spec.ExternalAccess = &v1alpha1.TLS{}, &v1alpha1.ExternalAccess{Type: v1alpha1.ExternalHostNetwork, Domain: outsideDomain}
	c.apply("create")
	c.loadFromOutside()
	c.spec.Shards = 2
	c.apply("add a shard")
	c.spec.Config = config(map[string]any{"tcp-backlog": 256})
	c.spec.Updates.AllowDowntime, c.spec.Updates.Batch = true, v1alpha1.BatchAll
	c.apply("restart")
	c.wantAsSpecified()
	c.wantEqual("Services", len(c.externalServices()), 0)
}

func TestExternalCassandra(t *testing.T) {
	for i, way := range []v1alpha1.ExternalType{v1alpha1.ExternalNodePort, v1alpha1.ExternalLoadBalancer} {
		t.Run(string(way), func(t *testing.T) {
			b := newBucket(t)
			r := prepareRing(t, []string{cassandra41, cassandra50}[i], 1, 1)
			r.balance(100)
			r.spec.TLS, r.spec.ExternalAccess, r.spec.Backup = &v1alpha1.TLS{}, &v1alpha1.ExternalAccess{Type: way}, r.policyFor(b)
			r.apply("create")
			r.wantNoRouteToPods()
			login, err := r.CassandraLogin(r.ctx(), name, "dc1")
			r.must(err)
			login.Address, login.ServerName, login.Route = r.externalAddress(), "", lab.DialFromOutside
			r.store, err = writes.DialCassandra(login)
			r.must(err)
			r.must(r.store.Replicate(r.ctx(), "'dc1': 2"))
			r.load = loadOn(r.cluster, r.store, writes.Load{Rate: 20, Timeout: 15 * time.Second})

			r.stage("replace a member", func() { r.theseus("replace", name, "--member", name+"-1", "--timeout", r.patience().String()) })
			r.awaitReady()
			r.wantAsSpecified()
			r.wantEveryMemberReached(login)
			r.backUp()
		})
	}
}

// wantEveryMemberReached has a new client find and verify them all, from the one address that it is given.
func (r *ring) wantEveryMemberReached(login writes.CassandraLogin) {
	r.t.Helper()
	// The driver takes that address for the member that answered first, and its next connection there may reach another.
	r.await("one client to reach each member", func() bool {
		store, err := writes.DialCassandra(login)
		r.must(err)
		defer store.Close()
		reached := map[string]bool{}
		for range 2 * len(r.pods()) {
			address, err := store.Text(r.ctx(), "SELECT listen_address FROM system.local")
			r.must(err)
			reached[address] = true
		}
		return len(reached) == len(r.pods())
	})
}
