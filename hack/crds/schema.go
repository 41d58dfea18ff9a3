package main

import (
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

type (
	schema = apiextensionsv1.JSONSchemaProps
	rule   = apiextensionsv1.ValidationRule
)

// edit changes the field at a dotted path, if this kind has it. Through a list, the path leads to each item.
func edit(s *schema, path string, change func(*schema)) {
	if s.Items != nil {
		s = s.Items.Schema
	}
	name, rest, nested := strings.Cut(path, ".")
	field, ok := s.Properties[name]
	if !ok {
		return
	}
	if nested {
		edit(&field, rest, change)
	} else {
		change(&field)
	}
	s.Properties[name] = field
}

// walk changes a schema and all below it.
func walk(s *schema, change func(*schema)) {
	change(s)
	eachChild(s, func(child *schema) { walk(child, change) })
}

func eachChild(s *schema, change func(*schema)) {
	for name, field := range s.Properties {
		change(&field)
		s.Properties[name] = field
	}
	if s.Items != nil {
		change(s.Items.Schema)
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil {
		change(s.AdditionalProperties.Schema)
	}
}
