{{- /* `make generate` writes crds-source/. */}}
{{- if .Values.crds.create }}
{{- range $path, $_ := .Files.Glob "crds-source/*.yaml" }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- $keep := dict "annotations" (dict "helm.sh/resource-policy" "keep") }}
---
{{ merge $crd (dict "metadata" $keep) | toYaml }}
{{- end }}
{{- end }}
