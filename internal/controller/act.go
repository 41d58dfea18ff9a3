package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/internal/plan"
)

const defaultParallelWrites = 16

// isSharedStep tells the steps that work on Kubernetes objects from those that a driver starts.
func isSharedStep(step plan.Step) bool {
	switch step.(type) {
	case plan.Add, plan.Restart, plan.PutBack, plan.Evict, plan.Remove, plan.Halt, plan.Expand, plan.Configure, plan.Try, plan.Stage, plan.EndAdoption:
		return true
	default:
		return false
	}
}

// act starts the verdict's steps. One that fails does not keep the others from starting.
func (p *pass) act(ctx context.Context) error {
	if err := errors.Join(
		p.keepNextNumber(ctx), p.markLeaving(ctx), p.markIdentities(ctx), p.withdrawEvictions(ctx), p.wardOffAutoscalers(ctx), p.publishObserved(ctx),
	); err != nil {
		return err
	}
	steps := slices.Concat(p.verdict.Upkeep, p.verdict.Steps)
	errs := make([]error, len(steps))
	var writes errgroup.Group
	writes.SetLimit(cmp.Or(p.ParallelWrites, defaultParallelWrites))
	for i, step := range steps {
		writes.Go(func() error {
			errs[i] = p.startOnPod(ctx, step)
			return nil
		})
	}
	errs = append(slices.Clip(errs), writes.Wait(), p.configureAll(ctx), p.dropTrial(ctx))
	if own := slices.DeleteFunc(steps, isSharedStep); len(own) > 0 {
		errs = append(errs, p.session.driver.Start(ctx, own))
	}
	return errors.Join(errs...)
}

func (p *pass) startOnPod(ctx context.Context, step plan.Step) error {
	var err error
	switch s := step.(type) {
	case plan.Add:
		err = p.createMember(ctx, s.Member, p.recordedTemplate(s.Member))
	case plan.PutBack:
		err = p.putBack(ctx, s.Member)
	case plan.Restart:
		err = p.restart(ctx, s.Member)
	case plan.Evict:
		err = p.allowEviction(ctx, s.Member)
	case plan.Remove:
		err = p.remove(ctx, s.Member)
	case plan.Halt:
		err = p.deleteAsSeen(ctx, p.inventory.Pods[s.Member.Name])
	case plan.Expand:
		err = p.expand(ctx, s)
	case plan.Stage:
		err = p.stage(ctx, s)
	case plan.Try:
		err = p.try(ctx, s.Group.Name)
	case plan.EndAdoption:
		err = p.endAdoption(ctx)
	}
	if err != nil {
		summary := step.Summary()
		return fmt.Errorf("%s: %w", strings.TrimSpace(summary.Action+" "+summary.Member), err)
	}
	return nil
}

// markLeaving copies the mark from status to the objects, where it outlives status.
func (p *pass) markLeaving(ctx context.Context) error {
	for _, m := range plan.Filter(p.cluster.Members, func(m *plan.Member) bool { return m.Leaving }) {
		for _, object := range p.inventory.Objects(m.Name) {
			if object.GetDeletionTimestamp() != nil && !m.Lingers() {
				continue
			}
			if err := p.annotate(ctx, object, map[string]string{kube.AnnotationLeaving: "true"}); err != nil {
				return fmt.Errorf("marking %s as leaving: %w", m.Name, err)
			}
		}
	}
	return nil
}

// markIdentities copies them to the claims. A dead member can no longer be asked for its own.
func (p *pass) markIdentities(ctx context.Context) error {
	for _, m := range p.cluster.Members {
		if m.Claim == nil || m.Claim.Terminating {
			continue
		}
		if err := p.annotate(ctx, p.inventory.Claims[m.Name], map[string]string{kube.AnnotationIdentity: m.Identity}); err != nil {
			return fmt.Errorf("noting the identity of %s: %w", m.Name, err)
		}
	}
	return nil
}

// configureAll goes member by member, so that a setting that is refused reaches only the first.
func (p *pass) configureAll(ctx context.Context) error {
	for _, step := range p.verdict.Steps {
		if s, ok := step.(plan.Configure); ok {
			if err := p.configure(ctx, s); err != nil {
				return err
			}
		}
	}
	return nil
}

// configure notes the keys on the pod first. If the operator dies and the spec is reverted,
// that note is all that shows that the server may differ from it.
func (p *pass) configure(ctx context.Context, step plan.Configure) error {
	pod := p.inventory.Pods[step.Member.Name]
	before := map[string]string{kube.AnnotationUnsettled: pod.Annotations[kube.AnnotationUnsettled]}
	if err := p.annotate(ctx, pod, map[string]string{kube.AnnotationUnsettled: strings.Join(step.Keys, " ")}); err != nil {
		return err
	}
	err := p.session.driver.Start(ctx, []plan.Step{step})
	if isRefusal(err) {
		return errors.Join(err, p.annotate(ctx, pod, before))
	}
	if err != nil {
		return err
	}
	done := kube.SettingsAnnotations(p.wantedTemplate(step.Member.Group))
	done[kube.AnnotationUnsettled] = ""
	return p.annotate(ctx, pod, done)
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[*plan.RefusedError](err)
	return refused
}
