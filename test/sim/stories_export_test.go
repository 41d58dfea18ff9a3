package sim

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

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
	return Result{Failure: s.w.failure, Trace: s.w.trace, State: s.w.model.Describe()}
}

func (s Story) await(what string, done func() bool) {
	if s.w.runWhile(time.Minute, func() bool { return !done() }); !done() {
		s.w.Failf("the story never got as far as %s", what)
	}
}

// RetireAllForAWhile has pods made while there is no node that they may use.
func (s Story) RetireAllForAWhile() {
	annotate := func(annotations map[string]string) {
		for _, m := range s.w.machines {
			s.w.editNode(m, func(node *corev1.Node) { node.Annotations = annotations })
		}
	}
	annotate(map[string]string{kube.AnnotationRetire: "true"})
	s.await("a pod", func() bool { return len(s.w.store.table(kindPod).objects) > 0 })
	annotate(nil)
}

// CrashBetweenGrantAndEviction leaves a member that may be evicted with the only copy.
func (s Story) CrashBetweenGrantAndEviction() {
	w := s.w
	spare := w.sandboxes[slices.IndexFunc(w.sandboxes, func(s *sandbox) bool { return s.server.Needed(false, w.Time) == "" })]
	w.evict(spare)
	s.await("a grant", func() bool { return spare.pod().Labels[kube.LabelEvictable] != "" })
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
	s.await("a running pod", func() bool { return newcomer.reported.running })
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
