package sim

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/kube"
)

// Story is a run whose faults are scripted, so that it outlasts changes that send seeds another way.
type Story struct{ w *world }

// NewStory creates a cluster without volumes. The seed decides only the layout and the timing.
func NewStory(seed uint64, subject Subject, edit func(v1alpha1.Cluster)) Story {
	s := Story{newWorld(seed, subject, Options{OnlyEdits: true})}
	s.Edit(func(c v1alpha1.Cluster) {
		s.w.user.ServerSpec(c).Storage, c.CommonSpec().Updates = nil, v1alpha1.Updates{Batch: v1alpha1.BatchZone}
		edit(c)
	})
	return s
}

func (s Story) Edit(edit func(v1alpha1.Cluster)) { s.w.change(edit) }

// Settle requires that the cluster converges.
func (s Story) Settle() Result {
	s.w.converge()
	return s.Result()
}

// RetireAllForAWhile has pods made while there is no node that they may use.
func (s Story) RetireAllForAWhile() {
	annotate := func(annotations map[string]string) {
		for _, m := range s.w.machines {
			s.w.editNode(m, func(node *corev1.Node) { node.Annotations = annotations })
		}
	}
	annotate(map[string]string{kube.AnnotationRetire: "true"})
	s.Run("a pod", func() bool { return len(s.w.store.table(kindPod).objects) > 0 })
	annotate(nil)
}

// CrashBetweenGrantAndEviction leaves a member that may be evicted with the only copy.
func (s Story) CrashBetweenGrantAndEviction() {
	w := s.w
	spare := w.sandboxes[slices.IndexFunc(w.sandboxes, func(s *sandbox) bool { return s.server.Needed(false, w.Time) == "" })]
	w.evict(spare)
	s.Run("a grant", func() bool { return spare.pod().Labels[kube.LabelEvictable] != "" })
	for _, other := range w.sandboxes {
		if other != spare && other.pod().Labels[kube.LabelGroup] == spare.pod().Labels[kube.LabelGroup] {
			w.strike(other)
			other.crash(w.Time + time.Second)
		}
	}
	w.evict(spare)
}

// DeleteNewcomerUnseen deletes the next new pod as it becomes ready for data, behind the cache's back.
func (s Story) DeleteNewcomerUnseen() {
	const unseenFor = 30 * time.Second
	w, before := s.w, len(s.w.sandboxes)
	for w.failure == "" && len(w.running()) == before {
		w.tick()
	}
	newcomer := w.sandboxes[before]
	newcomer.server.Hide(true)
	s.Run("a running pod", func() bool { return newcomer.reported.running })
	w.runUntil(w.Time + time.Second)
	pods := w.operators[0].cache.kinds[kindPod]
	pods.lag = unseenFor
	w.after(w.Time+unseenFor, func() { pods.lag = 0 })
	w.delete(newcomer.pod())
	newcomer.stopAt = w.Time + unseenFor
	newcomer.server.Hide(false)
}

// SwapAddresses has two pods come back from a reboot with each other's.
func (s Story) SwapAddresses() { s.w.swapAddresses() }

// DeleteAllPods leaves no pod Ready.
func (s Story) DeleteAllPods() {
	for _, sandbox := range s.w.sandboxes {
		s.w.strike(sandbox)
		s.w.delete(sandbox.pod())
	}
}

// RecreateBehindTheCache has the operator learn late that the resource was deleted, and made anew under its name.
func (s Story) RecreateBehindTheCache() {
	const unseenFor = 30 * time.Second
	w := s.w
	resources := w.operators[0].cache.kinds[w.kind]
	resources.lag = unseenFor
	w.recreateResource()
	w.runUntil(w.Time + 2*unseenFor)
	resources.lag = 0
}

// Claims lists the UIDs of the claims.
func (s Story) Claims() (uids []string) {
	for _, name := range s.w.store.table(kindClaim).objects.names() {
		uids = append(uids, string(s.w.store.claim(name).UID))
	}
	return uids
}

// DieAfter kills the operator at its nth write or command from now. It returns how many it has made so far.
func (s Story) DieAfter(n int) (made int) {
	s.w.options.DieAfter = s.w.commands + n
	return s.w.commands
}

// Run lets time pass until done, which is asked after each Tick. It fails the story after ten minutes.
func (s Story) Run(what string, done func() bool) {
	w := s.w
	for end := w.Time + 10*time.Minute; w.failure == "" && !done(); w.tick() {
		if w.Time > end {
			w.Failf("the story never got as far as %s", what)
		}
	}
}

// Wait lets time pass.
func (s Story) Wait(d time.Duration) { s.w.runUntil(s.w.Time + d) }

// Result is the story so far.
func (s Story) Result() Result {
	return Result{Failure: s.w.failure, Trace: s.w.trace, State: s.w.model.Describe()}
}

// Servers is for what only the engine knows.
func (s Story) Servers() Model { return s.w.model }

// Resource returns the stored one.
func (s Story) Resource() v1alpha1.Cluster { return s.w.resource() }

// Pod returns a member's, or an empty one.
func (s Story) Pod(member string) *corev1.Pod {
	pods := s.w.store.table(kindPod).objects
	for _, name := range pods.names() {
		if pods[name].GetLabels()[kube.LabelMember] == member {
			return s.w.store.pod(name)
		}
	}
	return &corev1.Pod{}
}

// DeletePod has somebody else delete a member's.
func (s Story) DeletePod(member string) {
	s.w.strike(s.w.sandboxOf(s.Pod(member)))
	s.w.delete(s.Pod(member))
}

// Cordon closes the node of a member's pod, and returns what takes that back.
func (s Story) Cordon(member string) (uncordon func()) {
	m := s.w.sandboxOf(s.Pod(member)).machine
	s.w.editNode(m, func(node *corev1.Node) { node.Spec.Unschedulable = true })
	return func() { s.w.editNode(m, func(node *corev1.Node) { node.Spec.Unschedulable = false }) }
}

// RebootAll brings every pod back at a new address.
func (s Story) RebootAll() { s.w.powerOff("every node", func(*machine) bool { return true }) }

// WipeStatus leaves the objects as all that is on record.
func (s Story) WipeStatus() { s.w.wipeStatus() }

// Zones counts those of the machines.
func (s Story) Zones() int { return len(s.w.zones()) }

// DieAfterDeleting runs until the operator has deleted so many members' pods. It dies there, even in
// the middle of a pass, and the next is late.
func (s Story) DieAfterDeleting(pods int, late time.Duration) {
	w := s.w
	w.onDeletion = func(object client.Object, by *operator) {
		if object.GetLabels()[kube.LabelRole] != kube.RoleMember {
			return
		}
		if pods--; pods == 0 {
			_ = by.die("after deleting " + object.GetName())
			w.startOperator(w.Time + late)
		}
	}
	s.Run("the deletions", func() bool { return pods <= 0 })
	w.onDeletion = nil
}
