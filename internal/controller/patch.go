package controller

import (
	"context"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// edit changes an object, if the change makes a difference and the object is still as it was read.
func (p *pass) edit(ctx context.Context, object client.Object, change func()) error {
	before := clone(object)
	change()
	if equality.Semantic.DeepEqual(before, object) {
		return nil
	}
	if p.scope.Owns(object) && !p.scope.Owns(before) && p.scope.Cluster.GetDeletionTimestamp() == nil {
		if err := p.checkNotDeleted(ctx); err != nil {
			return err
		}
	}
	return p.Client.Patch(ctx, object, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

// checkNotDeleted comes before an orphan is taken back. It may have been orphaned just now, so as to outlive the resource.
func (p *pass) checkNotDeleted(ctx context.Context) error {
	now := p.Engine.New()
	if err := p.API.Get(ctx, client.ObjectKeyFromObject(p.scope.Cluster), now); client.IgnoreNotFound(err) != nil {
		return err
	}
	if now.GetUID() != p.scope.Cluster.GetUID() || now.GetDeletionTimestamp() != nil {
		return errCached
	}
	return nil
}

// annotate sets annotations, and removes those whose value is empty.
func (p *pass) annotate(ctx context.Context, object client.Object, values map[string]string) error {
	annotations := map[string]string{}
	maps.Copy(annotations, object.GetAnnotations())
	for key, value := range values {
		if annotations[key] = value; value == "" {
			delete(annotations, key)
		}
	}
	if maps.Equal(annotations, object.GetAnnotations()) {
		return nil
	}
	return p.edit(ctx, object, func() { object.SetAnnotations(annotations) })
}

// deleteAsSeen deletes the object only if it is still exactly what the decision was based on.
func (p *pass) deleteAsSeen(ctx context.Context, object client.Object) error {
	if object.GetDeletionTimestamp() != nil {
		return nil
	}
	return client.IgnoreNotFound(p.Client.Delete(ctx, object, asSeen(object)))
}

func asSeen(object client.Object) client.Preconditions {
	return client.Preconditions{UID: new(object.GetUID()), ResourceVersion: new(object.GetResourceVersion())}
}

// storeData sets values of a Secret. Of its other keys, it removes only those to drop.
func (p *pass) storeData(ctx context.Context, secret *corev1.Secret, data map[string][]byte, drop ...string) error {
	if err := p.edit(ctx, secret, func() {
		if secret.Data == nil {
			secret.Data = map[string][]byte{}
		}
		for _, key := range drop {
			delete(secret.Data, key)
		}
		maps.Copy(secret.Data, data)
	}); err != nil {
		return fmt.Errorf("writing Secret %s: %w", secret.Name, err)
	}
	return nil
}
