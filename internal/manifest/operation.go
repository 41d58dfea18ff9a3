package manifest

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"theseus.dev/theseus/api/v1alpha1"
)

const kindOperation = "Operation"

// IsOperation tells an Operation from a cluster.
func (r *Resource) IsOperation() bool { return r.Object.GetKind() == kindOperation }

// AdmitOperation is Admit for an Operation.
func (r *Resource) AdmitOperation(old *Resource) (*v1alpha1.Operation, error) {
	stored, err := r.admitted(old)
	if err != nil {
		return nil, err
	}
	return r.TypedOperation(stored)
}

// TypedOperation is Typed for an Operation.
func (r *Resource) TypedOperation(stored *unstructured.Unstructured) (*v1alpha1.Operation, error) {
	operation := &v1alpha1.Operation{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(stored.Object, operation); err != nil {
		return nil, r.Refuse(err)
	}
	return operation, nil
}
