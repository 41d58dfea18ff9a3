apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "theseus.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "theseus.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "theseus.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "theseus.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "theseus.name" . }}
      securityContext:
        runAsNonRoot: true # the image names the user, so a platform may assign another
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: operator
          image: {{ include "theseus.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - operator
            - --agent-image={{ include "theseus.image" . }}
            - --leader-elect
            - --health-address=:8081
            - --metrics-address=:8080
            - --service-address=:10250 # a port that the firewalls of managed control planes leave open
            - --service-name={{ include "theseus.name" . }}
            - --service-namespace={{ .Release.Namespace }}
            - {{ printf "--retire-taints=%s" (join "," .Values.retireTaints) | quote }}
            - --max-data-moves={{ int .Values.maxDataMoves }}
            {{- with .Values.namespaces }}
            - --namespaces={{ join "," . }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
            - {name: https, containerPort: 10250}
          startupProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 5
            timeoutSeconds: 5
          {{- with .Values.resources }}
          resources: {{- toYaml . | nindent 12 }}
          {{- end }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      topologySpreadConstraints:
        {{- with .Values.topologySpreadConstraints }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        {{- range list "topology.kubernetes.io/zone" "kubernetes.io/hostname" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash] # pods on their way out do not count
          labelSelector:
            matchLabels: {{- include "theseus.selector" $ | nindent 14 }}
        {{- end }}
        {{- end }}
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
