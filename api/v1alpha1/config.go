package v1alpha1

import apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

// Config holds a server's settings by name. A value is a string, a number or a boolean.
type Config map[string]apiextensionsv1.JSON
