package cli

import (
	"context"
	"errors"
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/internal/manifest"
)

const fieldManager = "theseus"

// fileManagers are the names under which kubectl stores a whole file. We inherit their fields,
// or a key that has since left the file would stay for ever.
var fileManagers = sets.New("kubectl-client-side-apply", "kubectl-create", "kubectl-replace", "kubectl")

var errChangedMeanwhile = errors.New("was changed after the plan was made: apply again for a fresh plan")

// stored returns nil if the resource does not exist.
func (c *connection) stored(ctx context.Context, r *manifest.Resource) (*unstructured.Unstructured, error) {
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(r.Object.GroupVersionKind())
	if err := c.client.Get(ctx, client.ObjectKeyFromObject(r.Object), live); err != nil {
		return nil, ignoreMissingObject(err)
	}
	if live.GetDeletionTimestamp() != nil {
		return nil, r.Refuse(errors.New("is being deleted: wait until it is gone"))
	}
	return live, nil
}

// dryRun returns the resource as store would leave it.
func (c *connection) dryRun(ctx context.Context, r *manifest.Resource, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	heir, err := inherit(live)
	if err != nil {
		return nil, err
	}
	if heir == nil {
		object := r.Object.DeepCopy()
		return outcome(r, object, c.apply(ctx, object, fieldManager, client.DryRunAll))
	}
	// Inheriting is a write of its own, and a dry run cannot follow another. So the merge is made here.
	merged, err := r.AppliedTo(heir, fieldManager)
	if err != nil {
		return nil, err
	}
	return outcome(r, merged, c.client.Patch(ctx, merged, client.MergeFrom(live), client.DryRunAll))
}

// store applies a change, unless the spec that it was planned from is gone.
func (c *connection) store(ctx context.Context, ch change) (*unstructured.Unstructured, error) {
	r := ch.resource
	err := retry.RetryOnConflict(retry.DefaultBackoff, func() error { return c.takeOver(ctx, ch) })
	if err != nil {
		return nil, err
	}
	object := r.Object.DeepCopy()
	return outcome(r, object, c.apply(ctx, object, fieldManager))
}

func (c *connection) takeOver(ctx context.Context, ch change) error {
	live, err := c.stored(ctx, ch.resource)
	if err != nil {
		return err
	}
	if !sameGeneration(live, ch.live) {
		return ch.resource.Refuse(errChangedMeanwhile)
	}
	heir, err := inherit(live)
	if err != nil || heir == nil {
		return err
	}
	return c.client.Patch(ctx, heir, client.MergeFromWithOptions(live, client.MergeFromWithOptimisticLock{}))
}

func sameGeneration(a, b *unstructured.Unstructured) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.GetUID() == b.GetUID() && a.GetGeneration() == b.GetGeneration()
}

// inherit returns a copy in which we own the fields of fileManagers, or nil if they own none.
func inherit(live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if live == nil {
		return nil, nil
	}
	heir, owners := live.DeepCopy(), live.GetManagedFields()
	for i, owner := range owners {
		// csaupgrade looks only at updates, and `kubectl apply --server-side` makes none.
		if fileManagers.Has(owner.Manager) && owner.Subresource == "" {
			owners[i].Operation = metav1.ManagedFieldsOperationUpdate
		}
	}
	heir.SetManagedFields(owners)
	err := csaupgrade.UpgradeManagedFields(heir, fileManagers, fieldManager)
	if err != nil || reflect.DeepEqual(heir.GetManagedFields(), live.GetManagedFields()) {
		return nil, err
	}
	return heir, nil
}

// apply overwrites the object with the server's answer.
func (c *connection) apply(ctx context.Context, object *unstructured.Unstructured, manager string, options ...client.ApplyOption) error {
	options = append(options, client.FieldOwner(manager), client.ForceOwnership)
	return c.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), options...)
}

// outcome reads the server's answer to a write, naming the file if the fault lies there.
func outcome(r *manifest.Resource, answer *unstructured.Unstructured, err error) (*unstructured.Unstructured, error) {
	if apierrors.IsInvalid(err) || apierrors.IsNotFound(err) || apierrors.IsBadRequest(err) {
		return nil, r.Refuse(fieldProblems(err))
	}
	return answer, err
}
