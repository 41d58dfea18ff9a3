package controller

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/internal/plan"
)

const reasonBadNetworkPolicy plan.Reason = "BadNetworkPolicy"

// keepNetworkPolicy returns as a problem what the user must mend. Members that run are looked
// after in spite of it, but the first are not started unprotected.
func (p *pass) keepNetworkPolicy(ctx context.Context, control *corev1.Secret) (*plan.Wait, error) {
	err := p.matchNetworkPolicy(ctx, control)
	if apierrors.IsInvalid(err) || apierrors.IsForbidden(err) {
		err = &plan.RefusedError{Reason: reasonBadNetworkPolicy, Message: "spec.networkPolicy: " + err.Error()}
	}
	if refused, ok := errors.AsType[*plan.RefusedError](err); ok && len(p.inventory.Pods)+len(p.inventory.Claims) > 0 {
		return plan.Block(refused.Reason, refused.Message).Wait, nil
	}
	return nil, err
}

// matchNetworkPolicy first notes on the Secret that there may be one, so that other clusters need not look.
func (p *pass) matchNetworkPolicy(ctx context.Context, control *corev1.Secret) error {
	spec := p.scope.Pods().Security(p.scope.Cluster).NetworkPolicy
	if spec == nil && control.Annotations[kube.AnnotationNetworkPolicy] == "" || p.isHeld() {
		return nil
	}
	if spec == nil {
		return p.dropNetworkPolicy(ctx, control)
	}
	wanted, policy := p.scope.NetworkPolicy(*spec, p.Namespace, p.scope.Exposure(p.inventory).Ports), &networkingv1.NetworkPolicy{}
	found, err := p.findOwn(ctx, p.API, "NetworkPolicy", wanted, policy)
	if err == nil {
		err = p.annotate(ctx, control, map[string]string{kube.AnnotationNetworkPolicy: "true"})
	}
	switch {
	case err != nil:
		return err
	case !found:
		return p.Client.Create(ctx, wanted)
	default:
		return p.edit(ctx, policy, func() {
			p.scope.Own(policy)
			policy.Spec = wanted.Spec
		})
	}
}

func (p *pass) dropNetworkPolicy(ctx context.Context, control *corev1.Secret) error {
	policy := &networkingv1.NetworkPolicy{}
	found, err := p.findOwn(ctx, p.API, "NetworkPolicy", p.scope.NetworkPolicy(v1alpha1.NetworkPolicy{}, p.Namespace, nil), policy)
	if found {
		err = p.deleteAsSeen(ctx, policy)
	}
	if err != nil && !isRefusal(err) { // Somebody else's is not ours to drop.
		return err
	}
	return p.annotate(ctx, control, map[string]string{kube.AnnotationNetworkPolicy: ""})
}
