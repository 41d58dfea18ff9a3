{{- define "theseus.name" -}}
{{- contains "theseus" .Release.Name | ternary .Release.Name (printf "%s-theseus" .Release.Name) -}}
{{- end -}}

{{- define "theseus.selector" -}}
app.kubernetes.io/name: theseus
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/component: operator
{{- end -}}

{{- define "theseus.labels" -}}
{{ include "theseus.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" | trunc 63 | quote }}
{{- end -}}

{{- define "theseus.image" -}}
{{- $repository := required "image.repository is required, since no image is published: run `make image IMAGE=registry/name:tag`, then install with --set image.repository=registry/name --set-string image.tag=tag" .Values.image.repository -}}
{{- if .Values.image.digest -}}
{{ $repository }}@{{ .Values.image.digest }}
{{- else -}}
{{ $repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end -}}
{{- end -}}
