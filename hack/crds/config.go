package main

import (
	"fmt"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// refuseKeys turns a map of untyped values, which CEL cannot see, into an open object that declares
// just the refused keys. They stay untyped, so that any value gets the same message; dyn reaches them.
func refuseKeys(config *schema, keys []string) {
	config.AdditionalProperties = nil
	config.XPreserveUnknownFields = new(true)
	config.Properties = map[string]schema{}
	for _, key := range keys {
		config.Properties[key] = schema{Description: "Refused: Theseus manages this setting.", XPreserveUnknownFields: new(true)}
		config.XValidations = append(config.XValidations, rule{
			Rule:      fmt.Sprintf("!has(dyn(self).%s)", strings.ReplaceAll(key, "-", "__dash__")),
			FieldPath: "." + key,
			Reason:    new(apiextensionsv1.FieldValueForbidden),
			Message:   "Theseus manages this setting: remove it",
		})
	}
}
