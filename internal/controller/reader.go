package controller

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"theseus.dev/theseus/internal/plan"
)

// sureOfAbsence believes that an object is missing only from the API server: the cache lags,
// and holds only what is ours.
type sureOfAbsence struct {
	client.Reader
	api client.Reader
}

func (r sureOfAbsence) Get(ctx context.Context, key client.ObjectKey, into client.Object, opts ...client.GetOption) error {
	err := r.Reader.Get(ctx, key, into, opts...)
	if apierrors.IsNotFound(err) && r.Reader != r.api {
		return r.api.Get(ctx, key, into, opts...)
	}
	return err
}

// findOwn reads the object that has wanted's name, and refuses one that is somebody else's.
func (p *pass) findOwn(ctx context.Context, reader client.Reader, kind string, wanted, into client.Object) (bool, error) {
	switch err := reader.Get(ctx, client.ObjectKeyFromObject(wanted), into); {
	case apierrors.IsNotFound(err):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("reading %s %s: %w", kind, wanted.GetName(), err)
	case !p.scope.Includes(into):
		return false, &plan.RefusedError{Reason: reasonNameTaken, Message: fmt.Sprintf(
			"%s %s exists and is not Theseus's: delete it, or give the cluster another name", kind, into.GetName())}
	case p.scope.IsRemnant(into):
		return false, remnantError(kind + " " + into.GetName())
	default:
		return true, nil
	}
}
