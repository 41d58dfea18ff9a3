package controller

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/internal/plan"
)

// createMember makes the member's claim, if it needs one, and then its pod.
func (p *pass) createMember(ctx context.Context, m *plan.Member, t engine.Template) error {
	if m.Claim == nil && t.Storage != nil {
		if err := p.create(ctx, "claim", p.scope.Claim(m, t.Storage), &corev1.PersistentVolumeClaim{}); err != nil {
			return err
		}
	}
	pod, err := p.scope.Pod(m, t, m.Claim != nil || t.Storage != nil, p.AgentImage)
	if err != nil {
		return err
	}
	if m.Claim == nil || !m.Claim.Local {
		kube.KeepOff(pod, p.nodesToAvoid(m))
	}
	return p.create(ctx, "pod", pod, &corev1.Pod{})
}

// nodesToAvoid lists the retiring nodes, and the one from which the member's original is being evicted.
func (p *pass) nodesToAvoid(m *plan.Member) []string {
	nodes := p.nodes.Retiring()
	for _, original := range p.cluster.Members {
		if original.Name == m.StandsFor && original.Pod != nil && original.Pod.Evicting {
			nodes = append(nodes, original.Node.Name)
		}
	}
	return nodes
}

// endBarredPods has a pod made again if it finds no node while it keeps off one that is no longer
// to be avoided, as when a retirement is called off. A pod's affinity cannot change.
func (p *pass) endBarredPods() {
	for _, m := range plan.Filter(p.cluster.Members, func(m *plan.Member) bool { return m.In(plan.Stuck) && m.Pod.Node == "" }) {
		for _, node := range kube.KeptOff(p.inventory.Pods[m.Name]) {
			if !slices.Contains(p.nodesToAvoid(m), node) {
				m.Pod.Phase, m.Pod.Problem = plan.Ended, "it keeps off node "+node+", which it may now use"
			}
		}
	}
}

// create is content with an object that is already there, provided that it is ours.
func (p *pass) create(ctx context.Context, kind string, object, existing client.Object) error {
	err := p.Client.Create(ctx, object)
	if apierrors.IsAlreadyExists(err) {
		_, err = p.findOwn(ctx, p.API, kind, object, existing)
	}
	return asRefusal(err)
}

// asRefusal marks what validation or admission rejected. A full quota may pass, so it is no refusal.
func asRefusal(err error) error {
	if apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || (apierrors.IsForbidden(err) && !isOverQuota(err)) {
		return &plan.RefusedError{Reason: reasonPodRefused, Message: err.Error()}
	}
	return err
}

func isOverQuota(err error) bool {
	return apierrors.IsForbidden(err) && strings.Contains(err.Error(), "exceeded quota")
}

// putBack uses the inputs on record. If those are rejected, the spec may have been mended since,
// but a new image is for the planner to let in.
func (p *pass) putBack(ctx context.Context, m *plan.Member) error {
	if ended := p.inventory.Pods[m.Name]; ended != nil {
		return p.deleteAsSeen(ctx, ended)
	}
	recorded, wanted := p.recordedTemplate(m), p.wantedTemplate(m.Group)
	err := p.createMember(ctx, m, recorded)
	if wanted.Image = recorded.Image; (isRefusal(err) || isOverQuota(err)) && recorded.Name() != wanted.Name() && !p.holdsStill() {
		return p.createMember(ctx, m, wanted)
	}
	return err
}

// restart deletes the pod, once a dry run shows that its successor will be let in.
// A later pass finds the pod missing and puts it back.
func (p *pass) restart(ctx context.Context, m *plan.Member) error {
	next, err := p.scope.Pod(m, p.wantedTemplate(m.Group), m.Claim != nil, p.AgentImage)
	if err != nil {
		return err
	}
	// Validation and admission come before the check of the name, and the old pod frees its quota.
	err = p.Client.Create(ctx, next, client.DryRunAll)
	if err != nil && !apierrors.IsAlreadyExists(err) && !isOverQuota(err) {
		return asRefusal(err)
	}
	return p.deleteAsSeen(ctx, p.inventory.Pods[m.Name])
}

// remove deletes the claim last: until then, the member can be put back.
func (p *pass) remove(ctx context.Context, m *plan.Member) error {
	if pod := p.inventory.Pods[m.Name]; pod != nil {
		if err := p.removePod(ctx, m, pod); err != nil {
			return err
		}
	}
	if claim := p.inventory.Claims[m.Name]; claim != nil {
		return p.deleteAsSeen(ctx, claim)
	}
	return nil
}

// removePod does not wait for a kubelet that is gone or stuck. The gate has found that the member is not
// needed, and its name is never used again, so it does no harm if it still runs somewhere.
func (p *pass) removePod(ctx context.Context, m *plan.Member, pod *corev1.Pod) error {
	if !m.Node.Lost && !m.Lingers() {
		return p.deleteAsSeen(ctx, pod)
	}
	return p.deleteAtOnce(ctx, pod)
}

// deleteAtOnce needs no word from the pod's kubelet.
func (p *pass) deleteAtOnce(ctx context.Context, pod *corev1.Pod) error {
	return client.IgnoreNotFound(p.Client.Delete(ctx, pod, asSeen(pod), client.GracePeriodSeconds(0)))
}

func (p *pass) expand(ctx context.Context, step plan.Expand) error {
	claim := p.inventory.Claims[step.Member.Name]
	return p.edit(ctx, claim, func() {
		claim.Spec.Resources.Requests[corev1.ResourceStorage] = *resource.NewQuantity(step.Bytes, resource.BinarySI)
	})
}

func (p *pass) stage(ctx context.Context, step plan.Stage) error {
	pod := p.inventory.Pods[step.Member.Name].DeepCopy()
	p.scope.Stage(pod, step.Image)
	return asRefusal(p.Client.SubResource("ephemeralcontainers").Update(ctx, pod))
}

// try starts a trial, or clears away one of other inputs so that the next pass can.
func (p *pass) try(ctx context.Context, group string) error {
	if p.inventory.Trial != nil {
		return p.deleteAtOnce(ctx, p.inventory.Trial)
	}
	pod, err := p.scope.TrialPod(p.wantedTemplate(group), p.AgentImage)
	if err != nil {
		return fmt.Errorf("rendering the scratch pod: %w", err)
	}
	return p.create(ctx, "pod", pod, &corev1.Pod{})
}

// dropTrial deletes the scratch pod when the cluster has settled.
func (p *pass) dropTrial(ctx context.Context) error {
	if p.inventory.Trial == nil || !p.verdict.Idle() {
		return nil
	}
	return p.deleteAtOnce(ctx, p.inventory.Trial)
}
