package manifest

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// AppliedTo returns what a forced server-side apply of the resource would make of live, before
// defaults. Unlike a dry run, it can start from field owners that the server has not stored yet.
func (r *Resource) AppliedTo(live *unstructured.Unstructured, manager string) (*unstructured.Unstructured, error) {
	fields, err := r.fieldManager()
	if err != nil {
		return nil, err
	}
	merged, err := fields.Apply(live.DeepCopy(), r.Object.DeepCopy(), manager, true)
	if err != nil {
		return nil, err
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(merged)
	return &unstructured.Unstructured{Object: content}, err
}

func (r *Resource) fieldManager() (*managedfields.FieldManager, error) {
	kind := r.Object.GroupVersionKind()
	model := r.schema.structural.ToKubeOpenAPI()
	model.Properties["metadata"] = spec.Schema{}
	model.AddExtension("x-kubernetes-group-version-kind", []any{
		map[string]any{"group": kind.Group, "version": kind.Version, "kind": kind.Kind},
	})
	types, err := managedfields.NewTypeConverter(map[string]*spec.Schema{kind.Kind: model}, true)
	if err != nil {
		return nil, err
	}
	scheme := runtime.NewScheme()
	scheme.AddKnownTypeWithName(kind, &unstructured.Unstructured{})
	return managedfields.NewDefaultCRDFieldManager(types, scheme, scheme, scheme, kind, kind.GroupVersion(), "", nil)
}
