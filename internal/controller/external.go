package controller

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/internal/plan"
)

const reasonBadExternalAccess plan.Reason = "BadExternalAccess"

// keepExternal returns as a problem what the user may have to mend, since the members are looked after in spite of it.
func (p *pass) keepExternal(ctx context.Context) (*plan.Wait, error) {
	err := p.matchExternal(ctx)
	p.status().ExternalAddress = p.scope.ExternalAddress(p.cluster.Members, p.inventory)
	switch entrance := p.inventory.External[p.scope.EntranceName()]; {
	case isStale(err):
		return nil, err
	case err != nil:
		return plan.Block(reasonBadExternalAccess, "spec.externalAccess: "+firstLine(err)).Wait, nil
	case entrance != nil && p.scope.Pods().Security(p.scope.Cluster).ExternalAccess != nil && p.status().ExternalAddress == "" && len(p.inventory.Pods) > 0:
		return plan.Await("Service " + entrance.Name + " has no address yet").Wait, nil
	default:
		return nil, nil
	}
}

func (p *pass) matchExternal(ctx context.Context) error {
	if p.inventory.External == nil {
		if err := p.findLeftovers(ctx); err != nil || p.inventory.External == nil {
			return err
		}
	}
	var errs []error
	unwanted, held := maps.Clone(p.inventory.External), p.holdsStill()
	for _, wanted := range p.scope.ExternalServices(p.cluster.Members, p.inventory, p.restoration().closes()) {
		delete(unwanted, wanted.Name)
		if err := p.matchService(ctx, wanted, held); err != nil {
			errs = append(errs, fmt.Errorf("the Service %s: %w", wanted.Name, err))
		}
	}
	for _, m := range plan.Filter(p.cluster.Members, func(m *plan.Member) bool { return m.In(plan.Starting, plan.Stuck) }) {
		pod := p.inventory.Pods[m.Name]
		errs = append(errs, client.IgnoreNotFound(p.edit(ctx, pod, func() { p.scope.Announce(pod, p.inventory.External[pod.Name]) })))
	}
	return errors.Join(append(errs, p.dropServices(ctx, unwanted, held))...)
}

// matchService still puts back, during a pause, a Service that a pod announces.
func (p *pass) matchService(ctx context.Context, wanted *corev1.Service, held bool) error {
	switch service := p.inventory.External[wanted.Name]; {
	case held && (service != nil || !p.inventory.Announces(wanted)):
		return nil
	case service != nil:
		return p.edit(ctx, service, func() { p.scope.MatchExternal(service, wanted) })
	}
	if found, err := p.findOwn(ctx, p.API, "Service", wanted, &corev1.Service{}); found || err != nil {
		return err
	}
	return p.Client.Create(ctx, wanted)
}

// findLeftovers goes by the entrance, which is deleted last, so that other clusters need list nothing.
func (p *pass) findLeftovers(ctx context.Context) (err error) {
	key := p.scope.Key(p.scope.EntranceName())
	if err := p.Client.Get(ctx, key, &corev1.Service{}); err != nil {
		return client.IgnoreNotFound(err)
	}
	p.inventory.External, err = p.scope.ListExternal(ctx, p.reader)
	return err
}

// dropServices takes them in order of name, in which the entrance follows the members.
func (p *pass) dropServices(ctx context.Context, services map[string]*corev1.Service, held bool) error {
	for _, name := range slices.Sorted(maps.Keys(services)) {
		switch {
		case services[name].DeletionTimestamp != nil || held:
		case p.reader != p.API:
			return errCached
		default:
			if err := p.deleteAsSeen(ctx, services[name]); err != nil {
				return fmt.Errorf("deleting Service %s: %w", name, err)
			}
		}
	}
	return nil
}
