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
    - {name: https, port: 443, targetPort: https}
---
# The operator fills in caBundle. The webhook sees the eviction of every pod, so it fails open and
# fast, and each cluster's disruption budget is the backstop.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ $name }}
  labels: {{- include "theseus.labels" . | nindent 4 }}
webhooks:
  - name: evictions.theseus.dev
    admissionReviewVersions: [v1]
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    timeoutSeconds: 3
    clientConfig:
      service: {name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}, path: /evictions}
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods/eviction]}
    {{- with .Values.namespaces }}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: In, values: {{ toJson . }}}
    {{- end }}
    # Only a pod that is named like a member is worth the call.
    matchConditions:
      - name: named-like-a-member
        expression: request.name.matches('-(redis|cassandra|foundationdb)-[0-9]+$')
