{{- $name := include "theseus.name" . -}}
{{- $labels := merge (include "theseus.labels" . | fromYaml) .Values.monitoring.labels -}}
{{- if .Values.monitoring.operator.create }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "theseus.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
      honorLabels: true # a series names its cluster's namespace, and not the operator's
{{- end }}
{{- if .Values.monitoring.exporters.create }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $name }}-exporters
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  namespaceSelector:
    {{- with .Values.namespaces }}
    matchNames: {{ toJson . }}
    {{- else }}
    any: true
    {{- end }}
  selector:
    matchExpressions:
      - {key: theseus.dev/engine, operator: Exists}
  podMetricsEndpoints:
    - port: metrics
      relabelings:
        {{- range list "engine" "cluster" "member" "group" "zone" }}
        - {action: replace, sourceLabels: [__meta_kubernetes_pod_label_theseus_dev_{{ . }}], targetLabel: {{ . }}}
        {{- end }}
{{- end }}
{{- if .Values.monitoring.alerts.create }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- toYaml $labels | nindent 4 }}
spec: {{- .Files.Get "monitoring/rules.yaml" | replace "\"theseus-system\"" (quote .Release.Namespace) | fromYaml | toYaml | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard.create }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (deepCopy $labels) (dict "grafana_dashboard" "1") | toYaml | nindent 4 }}
data:
  theseus.json: {{ .Files.Get "monitoring/dashboard.json" | toJson }}
{{- end }}
