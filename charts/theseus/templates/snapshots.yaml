{{- $name := include "theseus.name" . -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "theseus.labels" . | nindent 4 }}
spec:
  selector: {{- include "theseus.selector" . | nindent 4 }}
  ports:
    - {name: snapshots, port: 80, targetPort: snapshots}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}-snapshots
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "theseus.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [services/proxy]
    resourceNames: ["{{ $name }}:snapshots", "http:{{ $name }}:snapshots"]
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
