package engine

import (
	"errors"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"theseus.dev/theseus/api/v1alpha1"
)

// ExternalInput is the part of spec.externalAccess that only a new pod can deliver.
func ExternalInput(spec *v1alpha1.ExternalAccess) *v1alpha1.ExternalAccess {
	if spec == nil {
		return nil
	}
	return &v1alpha1.ExternalAccess{Type: spec.Type, Domain: spec.Domain}
}

// ValidateExternal finds what is wrong with spec.externalAccess that the schema cannot tell.
func ValidateExternal(spec *v1alpha1.ExternalAccess) error {
	if spec == nil {
		return nil
	}
	if spec.Type == v1alpha1.ExternalHostNetwork && len(spec.Annotations) > 0 {
		return errors.New("spec.externalAccess.annotations: HostNetwork makes no Services: move them to spec.podTemplate, or remove them")
	}
	path := field.NewPath("spec", "externalAccess", "annotations")
	return append(apivalidation.ValidateAnnotations(spec.Annotations, path), reservedKeys(spec.Annotations, path)...).ToAggregate()
}
