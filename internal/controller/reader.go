package controller

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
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
