package controller

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/internal/plan"
)

// followCredentials adds to the verdict what the credentials wait for.
func (p *pass) followCredentials(ctx context.Context) {
	wait := p.session.lasting.problem
	if !p.session.lasting.credentials.Delivered {
		if undelivered := p.deliver(ctx); wait == nil {
			wait = undelivered
		}
	}
	p.addWait(wait)
}

// deliver asks the agents what their servers have. A member without a process gets the latest when it starts.
func (p *pass) deliver(ctx context.Context) *plan.Wait {
	edition := p.session.lasting.credentials.Edition
	members := plan.Filter(p.cluster.Members, func(m *plan.Member) bool { return m.In(plan.Starting, plan.Running) })
	waits := make([]*plan.Wait, len(members))
	var asking errgroup.Group
	asking.SetLimit(cmp.Or(p.ParallelWrites, defaultParallelWrites))
	for i, m := range members {
		asking.Go(func() error {
			waits[i] = p.deliverTo(ctx, m, edition)
			return nil
		})
	}
	_ = asking.Wait()
	var worst *plan.Wait
	for _, wait := range waits {
		if wait != nil && (worst == nil || wait.Kind > worst.Kind) {
			worst = wait
		}
	}
	if worst != nil {
		return worst
	}
	p.session.delivered, p.session.lasting.readAt = edition, time.Time{}
	return plan.Await("handing new credentials to clients").Wait
}

func (p *pass) deliverTo(ctx context.Context, m *plan.Member, edition string) *plan.Wait {
	if m.Pod.IP == "" {
		return plan.Await(m.Name + " has yet to start with its credentials").Wait
	}
	receipt, err := p.session.driver.Receipt(ctx, m)
	switch {
	case err != nil:
	case receipt.Edition != edition:
		// A kubelet refreshes a pod's Secrets when the pod changes, and otherwise only every minute or so.
		err = client.IgnoreNotFound(p.annotate(ctx, p.inventory.Pods[m.Name], map[string]string{kube.AnnotationCredentials: edition}))
	case receipt.Refused != "":
		return plan.Block(plan.ReasonBadSecret, m.Name+" refused "+receipt.Refused).Wait
	default:
		return nil
	}
	if err != nil && !isStale(err) {
		return plan.WaitFor(plan.Trouble, reasonStepFailed, fmt.Sprintf("giving %s new credentials: %v", m.Name, err)).Wait
	}
	return plan.Await(m.Name + " has yet to get new credentials from its kubelet").Wait
}
