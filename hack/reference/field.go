package main

import (
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"theseus.dev/theseus/api/v1alpha1"
)

// field is the cells of one row.
type field struct{ name, values, preset, meaning string }

func describe(name string, t reflect.Type, parent schema) field {
	s := parent.Properties[name]
	f := field{name: name, values: values(t, s), meaning: prose(s.Description)}
	switch {
	case s.Default != nil && s.Type != "object":
		f.preset = code(literal(*s.Default))
	case s.Default == nil && slices.Contains(parent.Required, name):
		f.preset = "required"
	}
	return f
}

// values says what a field takes.
func values(t reflect.Type, s schema) string {
	switch {
	case t.Kind() == reflect.Pointer:
		return values(t.Elem(), s)
	case t.Kind() == reflect.Slice && s.MaxItems != nil:
		return fmt.Sprintf("list (at most %d) of %s", *s.MaxItems, values(t.Elem(), *s.Items.Schema))
	case t.Kind() == reflect.Slice:
		return "list of " + values(t.Elem(), *s.Items.Schema)
	case t.Kind() == reflect.Map:
		return "map"
	case isOurStruct(t):
		return link(t.Name())
	case t.Kind() == reflect.Struct && len(s.Properties) > 0:
		return code(path.Base(path.Dir(t.PkgPath())) + "/" + t.String())
	}
	return scalar(s)
}

func scalar(s schema) string {
	switch {
	case len(s.Enum) > 0:
		var names []string
		for _, value := range s.Enum {
			names = append(names, literal(value))
		}
		return codes(names)
	case s.XIntOrString:
		return "quantity"
	case s.Format == "date-time":
		return "time"
	case s.Minimum != nil && s.Maximum != nil:
		return fmt.Sprintf("%.0f to %.0f", *s.Minimum, *s.Maximum)
	case s.Minimum != nil:
		return fmt.Sprintf("%.0f or more", *s.Minimum)
	}
	return s.Type
}

func literal(value apiextensionsv1.JSON) string { return strings.Trim(string(value.Raw), `"`) }

func refusal(rule apiextensionsv1.ValidationRule) string {
	if rule.FieldPath == "" {
		return prose(rule.Message)
	}
	return code(strings.TrimPrefix(rule.FieldPath, ".")) + ": " + prose(rule.Message)
}

// element looks through pointers and lists.
func element(t reflect.Type, s schema) (reflect.Type, schema) {
	switch t.Kind() {
	case reflect.Pointer:
		return element(t.Elem(), s)
	case reflect.Slice:
		return element(t.Elem(), *s.Items.Schema)
	}
	return t, s
}

func isOurStruct(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.PkgPath() == reflect.TypeFor[v1alpha1.ClusterSpec]().PkgPath()
}
