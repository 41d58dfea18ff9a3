package manifest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
)

// maxProblems keeps the report on a very wrong file readable.
const maxProblems = 20

// prune drops null fields, and refuses unknown ones.
func (s *schema) prune(object *unstructured.Unstructured) error {
	meta, found, unknown, err := objectmeta.GetObjectMetaWithOptions(object.Object, objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
	if err != nil {
		return fmt.Errorf("metadata: %w", err)
	}
	if !found {
		return field.Required(field.NewPath("metadata", "name"), "")
	}
	tracked := structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}
	unknown = append(unknown, pruning.PruneWithOptions(object.Object, s.structural, true, tracked)...)
	defaulting.PruneNonNullableNullsWithoutDefaults(object.Object, s.structural)
	problems := make([]string, len(unknown))
	for i, path := range unknown {
		problems[i] = path + ": unknown field: check its spelling and its indentation"
	}
	return errors.Join(report(problems), objectmeta.SetObjectMeta(object.Object, meta))
}

func (s *schema) defaulted(object *unstructured.Unstructured) *unstructured.Unstructured {
	object = object.DeepCopy()
	defaulting.Default(object.Object, s.structural)
	return object
}

// validate makes the API server's checks, in its order. With no old object it judges a creation.
func (s *schema) validate(object, old *unstructured.Unstructured) error {
	errs := slices.Concat(
		metavalidation.ValidateObjectMetaAccessor(object, object.GetNamespace() != "", metavalidation.NameIsDNSSubdomain, field.NewPath("metadata")),
		validation.ValidateCustomResource(nil, object.Object, s.openAPI),
		listtype.ValidateListSetsAndMaps(nil, s.structural, object.Object),
	)
	if !slices.ContainsFunc(errs, stopsRules) {
		errs = append(errs, s.brokenRules(object, old)...)
	}
	problems := make([]string, len(errs))
	for i, err := range errs {
		// OpenAPI's messages repeat the path.
		problems[i] = strings.Replace(err.Error(), err.Field+" in body ", "", 1)
	}
	return report(problems)
}

func (s *schema) brokenRules(object, old *unstructured.Unstructured) field.ErrorList {
	// The validator tells a creation by an untyped nil.
	var before any
	if old != nil {
		before = old.Object
	}
	errs, _ := s.rules.Validate(context.Background(), nil, s.structural, object.Object, before, celconfig.RuntimeCELCostBudget)
	return errs
}

// stopsRules tells an error after which the rules' types and costs cannot be trusted.
func stopsRules(err *field.Error) bool {
	return slices.Contains([]field.ErrorType{
		field.ErrorTypeNotSupported, field.ErrorTypeRequired, field.ErrorTypeTooLong,
		field.ErrorTypeTooMany, field.ErrorTypeTypeInvalid,
	}, err.Type)
}

func report(problems []string) error {
	if len(problems) == 0 {
		return nil
	}
	slices.Sort(problems)
	if extra := len(problems) - maxProblems; extra > 0 {
		problems = append(problems[:maxProblems], fmt.Sprintf("and %d more", extra))
	}
	return errors.New(strings.Join(problems, "\n"))
}
