package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/internal/plan"
)

// pass is one turn of the loop over one cluster.
type pass struct {
	*Reconciler
	session *session
	now     time.Time
	scope   kube.Scope
	// stored is the resource as the API server has it. scope.Cluster has the status to be written.
	stored v1alpha1.Cluster

	// reader is what the look went by.
	reader    client.Reader
	nodes     kube.Nodes
	inventory kube.Inventory
	cluster   *plan.Cluster
	// A look gives a model of pods, or a sight of machines.
	model   engine.Model
	sight   *engine.Sight
	verdict plan.Verdict
	// begun lists the verdict's steps that were not running before.
	begun []plan.Summary

	// closed is true if the pass began with a restore under way.
	closed  bool
	archive archive
	// employed names the workers' pods that are to stay.
	employed map[string]bool
}

func (r *Reconciler) newPass(c v1alpha1.Cluster, s *session, reader client.Reader) *pass {
	return &pass{Reconciler: r, session: s, now: r.Clock.Now(), scope: kube.Scope{Engine: r.Engine, Cluster: c}, stored: clone(c), reader: reader}
}

func (p *pass) hasObserved() bool { return p.model != nil || p.sight != nil }

// look observes, plans and gates. With an error it returns a pass too, if status can show it.
func (r *Reconciler) look(ctx context.Context, key client.ObjectKey, s *session, reader client.Reader) (*pass, error) {
	c, err := r.get(ctx, key, s, reader)
	if err != nil {
		return nil, err
	}
	p := r.newPass(c, s, reader)
	if c.GetDeletionTimestamp() != nil {
		return nil, p.finalize(ctx)
	}
	s.follow(c, p.now)
	if p.inventory, err = p.scope.List(ctx, reader); err != nil {
		return p, err
	}
	if err := p.layFoundation(ctx); err != nil {
		return p, err
	}
	if reader == r.API {
		if err := p.revokeUnusedGrants(ctx); err != nil {
			return p, err
		}
	}
	p.cluster = p.scope.Members(p.inventory, p.now)
	p.cluster.NextNumber = max(p.cluster.NextNumber, s.lasting.nextNumber)
	p.cluster.Adopted = s.lasting.adoption.ignoresSpec(p.scope)
	if p.nodes, err = r.locate(ctx, c, p.cluster, p.inventory); err != nil {
		return p, err
	}
	if err := p.readBackups(ctx); err != nil {
		return p, err
	}
	unreachable, err := p.keepExternal(ctx)
	if err != nil {
		return p, err
	}
	p.endBarredPods()
	p.decide(ctx)
	p.followCredentials(ctx)
	p.addWait(unreachable)
	return p, nil
}

// locate adds to a cluster what nodes, storage classes and Operations say of it.
func (r *Reconciler) locate(ctx context.Context, c v1alpha1.Cluster, cluster *plan.Cluster, inventory kube.Inventory) (kube.Nodes, error) {
	nodes, err := kube.ReadNodes(ctx, r.Client, r.RetireTaints)
	if err != nil {
		return nodes, err
	}
	cluster.Zones = nodes.Zones(c)
	if err := errors.Join(kube.ReadClasses(ctx, r.Client, cluster), kube.ReadOrders(ctx, r.Client, c, cluster)); err != nil {
		return nodes, err
	}
	return nodes, nodes.Locate(ctx, sureOfAbsence{r.Client, r.API}, cluster, inventory, r.Clock.Now())
}

// decide treats a spec that it cannot follow as paused, so that missing pods are still put back.
func (p *pass) decide(ctx context.Context) {
	c := p.scope.Cluster
	invalid := p.validate()
	if invalid != nil {
		c = clone(c)
		c.CommonSpec().Paused = true
	}
	if !p.restoration().closes() { // it has no clients to spare
		p.cluster.NextWindow = engine.NextWindow(c.CommonSpec().Updates.Windows, p.now)
	}
	p.model = p.observe(ctx, c)
	p.cluster.Hold = p.hold(func() ([]v1alpha1.BackupSource, *plan.Wait) { return plan.Sources(p.cluster, p.model) })
	p.verdict = plan.Next(p.cluster, p.model)
	if p.hasLostAdoption() {
		// The planner would take the old servers for lost members, and have a stale copy take over.
		p.verdict.Steps, p.verdict.Upkeep = slices.DeleteFunc(p.verdict.Steps, func(step plan.Step) bool { return !isSharedStep(step) }), nil
	}
	p.queueForTurn()
	if invalid != nil {
		p.verdict.Wait = plan.Block(plan.ReasonInvalidSpec, firstLine(invalid)).Wait
	}
}

// observe only glances if the pass goes by the cache, since it then looks again before any step.
// A backup's sources are chosen with no second look.
func (p *pass) observe(ctx context.Context, c v1alpha1.Cluster) engine.Model {
	if glancer, can := p.session.driver.(engine.Glancer); can && p.session.settled && p.reader != p.API && !p.archive.awaitsSources() {
		return glancer.Glance(ctx, c, p.cluster)
	}
	return p.session.driver.Observe(ctx, c, p.cluster)
}

// validate also judges the spec by what the cluster has been.
func (p *pass) validate() error { return cmp.Or(p.Engine.Validate(p.scope.Cluster), p.checkAdoption()) }

// holdsStill tells that the spec is not to be followed.
func (p *pass) holdsStill() bool { return p.scope.Cluster.CommonSpec().Paused || p.validate() != nil }

// isConsequential tells that the pass would change which members there are, touch their pods, or
// give one a role or data: the cache may not show yet that its pod is being deleted.
func (p *pass) isConsequential() bool {
	sameName := func(m *plan.Member, record v1alpha1.MemberStatus) bool { return m.Name == record.Name }
	return len(p.verdict.Steps) > 0 || slices.ContainsFunc(p.verdict.Upkeep, isSharedStep) ||
		len(p.verdict.Leaving) > 0 || p.restoration().closes() ||
		len(p.unusedGrants()) > 0 ||
		!slices.EqualFunc(p.cluster.Members, p.status().Members, sameName)
}

// unusedGrants lists the grants whose pod has not been deleted, and which no drainer may delete.
func (p *pass) unusedGrants() []v1alpha1.Grant {
	return slices.DeleteFunc(slices.Clone(p.status().Grants), func(grant v1alpha1.Grant) bool {
		pod := p.inventory.Pods[grant.Member]
		return pod == nil || string(pod.UID) != grant.PodUID || pod.DeletionTimestamp != nil || kube.MayBeEvicted(pod, p.now)
	})
}

// revokeUnusedGrants has the gate judge afresh what an operator granted and then did not do.
// Deletions name the pod's resourceVersion, so writing to the pod first voids one that is late.
func (p *pass) revokeUnusedGrants(ctx context.Context) error {
	for _, grant := range p.unusedGrants() {
		pod := p.inventory.Pods[grant.Member]
		if err := p.annotate(ctx, pod, map[string]string{kube.AnnotationRevoked: pod.ResourceVersion}); err != nil {
			return fmt.Errorf("revoking the grant of %s: %w", grant.Member, err)
		}
		p.status().Grants = slices.DeleteFunc(p.status().Grants, func(g v1alpha1.Grant) bool { return g == grant })
	}
	return nil
}

func (p *pass) status() *v1alpha1.ClusterStatus { return p.scope.Cluster.CommonStatus() }

func clone[T client.Object](object T) T {
	return object.DeepCopyObject().(T) //nolint:forcetypeassert // a copy has its original's type
}
