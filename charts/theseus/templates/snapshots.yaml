{{- $name := include "theseus.name" . -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}-snapshots
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "theseus.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [services/proxy]
    resourceNames: ["https:{{ $name }}:https", "{{ $name }}:https", "{{ $name }}"]
    verbs: [get]
{{- with .Values.snapshots.readerGroups }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}-snapshots
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "theseus.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-snapshots}
subjects:
  {{- range . }}
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: {{ . | quote }}}
  {{- end }}
{{- end }}
