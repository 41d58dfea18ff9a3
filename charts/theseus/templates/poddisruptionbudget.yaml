{{- if .Values.podDisruptionBudget.create }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "theseus.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "theseus.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "theseus.selector" . | nindent 6 }}
{{- end }}
