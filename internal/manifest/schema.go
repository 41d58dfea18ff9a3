package manifest

import (
	"fmt"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/api/v1alpha1/crds"
)

// schema is a kind's definition, compiled by the API server's own code.
type schema struct {
	structural *structuralschema.Structural
	openAPI    validation.SchemaValidator
	rules      *cel.Validator
}

// schemas compiles a kind only when it is first met.
var schemas = sync.OnceValues(func() (map[string]func() (*schema, error), error) {
	definitions, err := crds.All()
	byKind := map[string]func() (*schema, error){}
	for _, crd := range definitions {
		byKind[crd.Spec.Names.Kind] = sync.OnceValues(func() (*schema, error) { return compile(crd) })
	}
	return byKind, err
})

func hasSchema(kind string) bool {
	byKind, _ := schemas()
	return byKind[kind] != nil
}

func schemaOf(kind string) (*schema, error) {
	byKind, err := schemas()
	if err != nil {
		return nil, err
	}
	if byKind[kind] == nil {
		return nil, fmt.Errorf("this build has no definition of %s", kind)
	}
	return byKind[kind]()
}

func compile(crd *apiextensionsv1.CustomResourceDefinition) (*schema, error) {
	props, err := internalProps(crd)
	if err != nil {
		return nil, err
	}
	structural, err := structuralschema.NewStructural(props)
	if err != nil {
		return nil, err
	}
	openAPI, _, err := validation.NewSchemaValidator(props)
	if err != nil {
		return nil, err
	}
	return &schema{structural, openAPI, cel.NewValidator(structural, true, celconfig.PerCallLimit)}, nil
}

func internalProps(crd *apiextensionsv1.CustomResourceDefinition) (*apiextensions.JSONSchemaProps, error) {
	for _, version := range crd.Spec.Versions {
		if version.Name == v1alpha1.GroupVersion.Version {
			props := &apiextensions.JSONSchemaProps{}
			return props, apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(version.Schema.OpenAPIV3Schema, props, nil)
		}
	}
	return nil, fmt.Errorf("%s has no version %s", crd.Name, v1alpha1.GroupVersion.Version)
}
