package controller

import (
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"theseus.dev/theseus/api/v1alpha1"
)

// finalizer is set only while the spec says that the data goes with the resource. Standing owner
// references would not do: they would delete the data even if the spec's last word was Retain.
const finalizer = "theseus.dev/delete-data"

func (p *pass) disposable() bool { return p.scope.Cluster.CommonSpec().WhenDeleted == v1alpha1.Delete }

func (p *pass) ensureFinalizer(ctx context.Context) error { return p.setFinalizer(ctx, p.disposable()) }

func (p *pass) setFinalizer(ctx context.Context, wanted bool) error {
	c, change := p.scope.Cluster, controllerutil.RemoveFinalizer
	if controllerutil.ContainsFinalizer(c, finalizer) == wanted {
		return nil
	}
	if wanted {
		change = controllerutil.AddFinalizer
	}
	if err := p.edit(ctx, c, func() { change(c, finalizer) }); err != nil {
		return fmt.Errorf("applying spec.whenDeleted: %w", err)
	}
	p.stored = clone(c)
	return nil
}

// finalize hands the data to the garbage collector, and lets the deleted resource go.
// It returns errDeleted when that is done.
func (p *pass) finalize(ctx context.Context) error {
	if controllerutil.ContainsFinalizer(p.scope.Cluster, finalizer) && p.disposable() {
		data, err := p.listData(ctx)
		if err != nil {
			return err
		}
		for _, object := range data {
			if err := p.edit(ctx, object, func() { p.scope.Own(object) }); client.IgnoreNotFound(err) != nil {
				return fmt.Errorf("applying spec.whenDeleted to %s: %w", object.GetName(), err)
			}
		}
	}
	if err := p.setFinalizer(ctx, false); client.IgnoreNotFound(err) != nil {
		return err
	}
	return errDeleted
}

// listData returns the claims and Secrets, or none if the pods were orphaned so as to keep running.
func (p *pass) listData(ctx context.Context) ([]client.Object, error) {
	inventory, err := p.scope.List(ctx, p.API)
	orphaned := slices.Contains(p.scope.Cluster.GetFinalizers(), metav1.FinalizerOrphanDependents) ||
		slices.ContainsFunc(slices.Collect(maps.Values(inventory.Pods)), func(pod *corev1.Pod) bool { return !p.scope.Owns(pod) })
	if err != nil || orphaned {
		return nil, err
	}
	var data []client.Object
	for _, name := range slices.Sorted(maps.Keys(inventory.Claims)) {
		data = append(data, inventory.Claims[name])
	}
	for _, name := range []string{p.scope.BaseName(), p.scope.ControlSecretName()} {
		secret := &corev1.Secret{}
		if err := p.API.Get(ctx, p.scope.Key(name), secret); client.IgnoreNotFound(err) != nil {
			return nil, err
		}
		if p.scope.Includes(secret) {
			data = append(data, secret)
		}
	}
	return data, nil
}
