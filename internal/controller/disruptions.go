package controller

import (
	"context"
	"fmt"
	"slices"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/internal/plan"
)

// ensureBudget keeps the backstop closed unless the cluster is whole and could lose any member.
// It is not closed for good, since some drainers never start on a closed budget.
func (p *pass) ensureBudget(ctx context.Context) (justClosed bool, err error) {
	members := len(p.cluster.Members)
	for _, step := range p.verdict.Steps {
		if _, adds := step.(plan.Add); adds {
			members++
		}
	}
	wanted, budget := p.scope.Budget(count32(members), p.verdict.Resilient), &policyv1.PodDisruptionBudget{}
	found, err := p.findOwn(ctx, sureOfAbsence{p.reader, p.API}, "PodDisruptionBudget", wanted, budget)
	if err != nil {
		return false, err
	}
	if !found {
		return false, p.Client.Create(ctx, wanted)
	}
	if p.scope.Owns(budget) && equality.Semantic.DeepEqual(budget.Spec, wanted.Spec) {
		return false, nil
	}
	if p.reader != p.API {
		return false, errCached
	}
	wasOpen := budget.Spec.MinAvailable == nil || budget.Spec.MinAvailable.IntValue() < len(p.cluster.Members)
	return wasOpen && !p.verdict.Resilient, p.edit(ctx, budget, func() {
		p.scope.Own(budget)
		budget.Spec = wanted.Spec
	})
}

// allowEviction opens the way, now that the grant is stored.
func (p *pass) allowEviction(ctx context.Context, m *plan.Member) error {
	pod := p.inventory.Pods[m.Name]
	return p.edit(ctx, pod, func() { pod.Labels[kube.LabelEvictable] = "true" })
}

// withdrawEvictions closes the way for each pod that the gate no longer lets go. Its grant stays
// until no eviction can still be on its way.
func (p *pass) withdrawEvictions(ctx context.Context) error {
	for _, m := range p.cluster.Members {
		pod := p.inventory.Pods[m.Name]
		if pod == nil || pod.Labels[kube.LabelEvictable] == "" || pod.DeletionTimestamp != nil || p.evicts(m) {
			continue
		}
		err := p.edit(ctx, pod, func() {
			delete(pod.Labels, kube.LabelEvictable)
			metav1.SetMetaDataAnnotation(&pod.ObjectMeta, kube.AnnotationWithdrawn, kube.Stamp(p.now))
		})
		if client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("withdrawing the eviction of %s: %w", m.Name, err)
		}
	}
	return nil
}

func (p *pass) evicts(m *plan.Member) bool {
	return slices.ContainsFunc(p.verdict.Steps, func(step plan.Step) bool {
		evict, ok := step.(plan.Evict)
		return ok && evict.Member == m
	})
}

// wardOffAutoscalers marks the pods whose volume turned out to be local. The user's own values stay.
func (p *pass) wardOffAutoscalers(ctx context.Context) error {
	for _, m := range p.cluster.Members {
		if m.Claim == nil || !m.Claim.Local || !m.In(plan.Running) {
			continue
		}
		pod, missing := p.inventory.Pods[m.Name], kube.AutoscalerAnnotations()
		for key := range pod.Annotations {
			delete(missing, key)
		}
		if len(missing) == 0 {
			continue
		}
		if err := p.annotate(ctx, pod, missing); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("annotating the pod of %s: %w", m.Name, err)
		}
	}
	return nil
}
