package machines

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/test/sim"
)

// Trial is a sim.Trial for a KubernetesCluster.
type Trial struct {
	*sim.Env
	w   *world
	api *archivist
}

// NewTrial creates the cluster. Its spec may list the hosts 10.0.0.1 to 10.0.0.9.
func NewTrial(c v1alpha1.Cluster) Trial {
	w := newWorld(1)
	t := Trial{w.Env, w, &archivist{apiClient: apiClient{world: w}}}
	w.operator.reconciler.Client, w.operator.reconciler.API = t.api, t.api
	w.blanks(9)
	s := t.follow(c)
	w.ownNetwork = s.Network.CNI == v1alpha1.CNINone
	w.create(s)
	return t
}

// follow puts the listed hosts in the zones that the spec says, since the judges know a host by both.
func (t Trial) follow(c v1alpha1.Cluster) spec {
	s := *c.(*v1alpha1.KubernetesCluster).Spec.DeepCopy() //nolint:forcetypeassert // it is given only its own kind
	for _, pool := range s.Pools {
		for _, listed := range pool.Hosts {
			t.w.host(listed.Address).zone = listed.Zone
		}
	}
	return s
}

// Add stores a copy of the object.
func (t Trial) Add(object client.Object) {
	object, _ = object.DeepCopyObject().(client.Object)
	object.SetNamespace(key.Namespace)
	t.w.put(object)
}

// Remove is the inverse of Add.
func (t Trial) Remove(object client.Object) { delete(t.w.store.objects, slotOf(object)) }

// Apply gives the resource this one's spec.
func (t Trial) Apply(wanted v1alpha1.Cluster) { t.w.edit(func(s *spec) { *s = t.follow(wanted) }) }

// Run lets time pass.
func (t Trial) Run(d time.Duration) { t.w.runFor(d) }

// Settle requires that the cluster becomes ready with no help.
func (t Trial) Settle() {
	if !t.w.runUntil(20*time.Minute, func() bool { return t.w.isReady() && len(t.w.timers) == 0 }) {
		t.Failf("no convergence: %s", t.w.operator.said)
	}
}

// Outage takes the power from the newest host for a while.
func (t Trial) Outage(d time.Duration) {
	w := t.w
	claimed := where(w.hosts, func(h *host) bool { return h.claimed })
	h := claimed[len(claimed)-1]
	w.trouble(h, "loses power")
	w.powerOff(h)
	w.timers = append(w.timers, timer{t.Time + d, func() { w.powerOn(h) }})
}

// Objects leaves out the Secrets, which hold the way by which the cluster came to be.
func (t Trial) Objects() []client.Object {
	return where(slices.Collect(maps.Values(t.w.store.objects)), func(object client.Object) bool { return slotOf(object).kind.Elem().Name() != "Secret" })
}

// Workers lists the pods that were made from that time on, even if they are gone.
func (t Trial) Workers(since time.Duration) []client.Object {
	from := t.Now().Add(since - t.Time)
	return where(t.api.pods, func(pod client.Object) bool { return !pod.GetCreationTimestamp().Time.Before(from) })
}

// Servers describes the cluster, and each host that is in use.
func (t Trial) Servers() (lines []string) {
	if c := t.w.cluster; c != nil {
		lines = append(lines, fmt.Sprintf("%s at %s with %d voters, network %q, Theseus %q", c.version, t.w.store.endpoint, len(c.members), c.network, c.theseus))
	}
	for _, h := range where(t.w.hosts, func(h *host) bool { return h.claimed || isMade(h) }) {
		lines = append(lines, t.describe(h))
	}
	return lines
}

func (t Trial) describe(h *host) string {
	line := h.address
	if isMade(h) {
		line = fmt.Sprintf("a machine of %s %s in zone %q", h.made.Module, h.made.Inputs, h.zone)
	}
	line += fmt.Sprintf(": %s, settings %q, registry %q, endpoint %q", h.marks.Role, h.marks.Settings, h.marks.Registry, h.endpoint)
	if h.haproxy != nil {
		line += fmt.Sprintf(", balances %+v", *h.haproxy)
	}
	if h.control != nil {
		// Its certificate serves for its own address, whether or not that is listed.
		line += fmt.Sprintf(", API server %s for %v", h.control.version, where(h.control.names, func(name string) bool { return name != h.address }))
	}
	if n := t.w.nodeOf(h); n != nil {
		line += fmt.Sprintf(", Node %s %+v", n.Version, n.Dress)
	}
	return line
}
