package sim

import (
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
)

// Trial is a run in which nothing happens but what a test asks for. The same calls give the same run.
type Trial struct {
	*Env
	w *world
}

// NewTrial creates the cluster on machines in the zones a, b and c.
func NewTrial(subject Subject, c v1alpha1.Cluster) Trial {
	w := newStore(NewEnv(1)).newWorld(subject, climate{})
	w.archive = &archive{endAt: map[string]time.Duration{}, loaded: map[int]bool{}, calm: true, leastWork: 4 * time.Second}
	w.addMachines([]string{"a", "b", "c"}, 3)
	w.store.add(&storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{Name: storageClass}, AllowVolumeExpansion: new(true)})
	t := Trial{w.Env, w}
	c.SetName(key.Name)
	t.Add(c)
	return t
}

// Add stores a copy of the object.
func (t Trial) Add(object client.Object) {
	object = clone(object)
	object.SetNamespace(key.Namespace)
	t.w.store.add(object)
}

// Remove is the inverse of Add.
func (t Trial) Remove(object client.Object) { t.w.store.drop(object) }

// Apply gives the resource this one's spec.
func (t Trial) Apply(wanted v1alpha1.Cluster) {
	t.w.change(func(c v1alpha1.Cluster) { field(c, "Spec").Set(field(clone(wanted), "Spec")) })
}

// Run lets time pass.
func (t Trial) Run(d time.Duration) { t.runWhile(d, func() bool { return true }) }

// Settle requires that the cluster converges with no help.
func (t Trial) Settle() {
	since := t.Time
	t.runWhile(t.w.traits.Patience, func() bool {
		if t.w.unmet() != "" {
			since = t.Time
		}
		return t.Time < since+steady
	})
	if t.Time < since+steady {
		t.Failf("no convergence: %s", t.w.unmet())
	}
}

func (t Trial) runWhile(limit time.Duration, busy func() bool) {
	t.w.runWhile(limit, func() bool {
		t.addressServices()
		return busy()
	})
}

// addressServices stands in for the API server's node ports, and for a cloud's load balancers.
func (t Trial) addressServices() {
	store := t.w.store
	for _, name := range t.w.own("Service") {
		service, _ := store.table("Service").objects[name].(*corev1.Service)
		lacksPort := service.Spec.Type != "" && service.Spec.Ports[0].NodePort == 0
		isBalanced := service.Spec.Type == corev1.ServiceTypeLoadBalancer
		if !lacksPort && isBalanced == (service.Status.LoadBalancer.Ingress != nil) {
			continue
		}
		if service = clone(service); lacksPort {
			service.Spec.Ports[0].NodePort = int32(30000 + store.version)
		}
		if service.Status.LoadBalancer.Ingress = nil; isBalanced {
			service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{IP: fmt.Sprint("198.51.100.", store.version%256)}}
		}
		store.put(service)
	}
}

// Outage takes the power from the newest member's node for a while.
func (t Trial) Outage(d time.Duration) {
	w, end := t.w, t.Time+d
	down := []*machine{w.sandboxes[len(w.sandboxes)-1].machine}
	for _, s := range w.running() {
		if s.machine == down[0] {
			w.strike(s)
			s.blackOut(end)
		}
	}
	w.setDead(down, true)
	w.after(end, func() { w.setDead(down, false) })
}

// Evict asks once for the eviction of the newest member.
func (t Trial) Evict() { t.w.evict(t.w.sandboxes[len(t.w.sandboxes)-1]) }

// Objects lists all that the namespace holds.
func (t Trial) Objects() (all []client.Object) {
	for _, table := range t.w.store.tables {
		all = slices.AppendSeq(all, maps.Values(table.objects))
	}
	return Filter(all, func(object client.Object) bool { return object.GetNamespace() != "" })
}

// Workers lists the pods other than members that were made from that time on, even if they are gone.
func (t Trial) Workers(since time.Duration) (all []client.Object) {
	for _, r := range t.w.store.table(kindPod).history {
		if r.object != nil && isWorker(r.object) && !r.object.GetCreationTimestamp().Time.Before(epoch.Add(since)) {
			all = append(all, r.object)
		}
	}
	return all
}

// Servers describes what no object shows. That each server has its pod's settings is a part of settling.
func (t Trial) Servers() []string {
	if model, is := t.w.model.(Configured); is {
		return []string{model.Configuration()}
	}
	return nil
}
