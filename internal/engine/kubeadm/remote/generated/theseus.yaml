# Generated from the chart by hack/generate.sh. DO NOT EDIT.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: theseus
  namespace: "theseus-system"
  labels:
    app.kubernetes.io/name: theseus
    app.kubernetes.io/instance: "theseus"
    app.kubernetes.io/component: operator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: theseus
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: theseus
      app.kubernetes.io/instance: "theseus"
      app.kubernetes.io/component: operator

---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: theseus
  namespace: "theseus-system"
  labels:
    app.kubernetes.io/name: theseus
    app.kubernetes.io/instance: "theseus"
    app.kubernetes.io/component: operator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: theseus
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: theseus
  labels:
    app.kubernetes.io/name: theseus
    app.kubernetes.io/instance: "theseus"
    app.kubernetes.io/component: operator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: theseus
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch, patch] # to say that a retiring node is free
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [get, list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [get, list, watch]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [theseus]
    verbs: [get, patch]
  - apiGroups: [theseus.dev]
    resources: [redisclusters, cassandraclusters, foundationdbclusters, kubernetesclusters]
    verbs: [get, list, watch, patch] # for a finalizer
  - apiGroups: [theseus.dev]
    resources: [operations]
    verbs: [get, list, watch]
  - apiGroups: [theseus.dev]
    resources: [backups]
    verbs: [get, list, watch, create, delete] # on a schedule, and when they expire
  - apiGroups: [theseus.dev]
    resources: [redisclusters/status, cassandraclusters/status, foundationdbclusters/status, kubernetesclusters/status, operations/status, backups/status]
    verbs: [update]
  - apiGroups: [theseus.dev]
    resources: [redisclusters/finalizers, cassandraclusters/finalizers, foundationdbclusters/finalizers, kubernetesclusters/finalizers]
    verbs: [update]
  - apiGroups: [""]
    resources: [pods, persistentvolumeclaims]
    verbs: [get, list, watch, create, patch, delete]
  # To have a node pull an image while its member still runs the old one.
  - apiGroups: [""]
    resources: [pods/ephemeralcontainers]
    verbs: [update]
  # No list or watch: the operator reads only the Secrets whose names it knows.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, create, patch, delete] # delete is for the state of a machine that is destroyed
  # For the pod that runs OpenTofu, which may touch only its machine's Secret.
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [create]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
    verbs: [create]
  - apiGroups: [""]
    resources: [services]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [get, create, patch, delete]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list, watch, create, patch]
  - apiGroups: ["", events.k8s.io]
    resources: [events]
    verbs: [create, patch]
---
# These extend Kubernetes' own view, edit and admin roles.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: theseus-view
  labels:
    app.kubernetes.io/name: theseus
    app.kubernetes.io/instance: "theseus"
    app.kubernetes.io/component: operator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: theseus
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [theseus.dev]
    resources: [redisclusters, cassandraclusters, foundationdbclusters, kubernetesclusters, redisclusters/status, cassandraclusters/status, foundationdbclusters/status, kubernetesclusters/status, redisclusters/scale, operations, operations/status, backups, backups/status]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: theseus-edit
  labels:
    app.kubernetes.io/name: theseus
    app.kubernetes.io/instance: "theseus"
    app.kubernetes.io/component: operator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: theseus
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [theseus.dev]
    resources: [redisclusters, cassandraclusters, foundationdbclusters, kubernetesclusters, operations, backups]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [theseus.dev]
    resources: [redisclusters/scale]
    verbs: [get, update, patch]
  # Status holds the ledger, which only the operator may write.
  - apiGroups: [theseus.dev]
    resources: [redisclusters/status, cassandraclusters/status, foundationdbclusters/status, kubernetesclusters/status, operations/status, backups/status]
    verbs: [get]

---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: theseus
  labels:
    app.kubernetes.io/name: theseus
    app.kubernetes.io/instance: "theseus"
    app.kubernetes.io/component: operator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: theseus
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: theseus}
subjects:
  - {kind: ServiceAccount, name: theseus, namespace: "theseus-system"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: theseus-leader-election
  namespace: "theseus-system"
  labels:
    app.kubernetes.io/name: theseus
    app.kubernetes.io/instance: "theseus"
    app.kubernetes.io/component: operator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: theseus
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
  - apiGroups: ["", events.k8s.io]
    resources: [events]
    verbs: [create, patch]
  # The webhook's certificate. Kubernetes cannot limit a creation to one name.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [theseus]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: theseus-snapshots
  namespace: "theseus-system"
  labels:
    app.kubernetes.io/name: theseus
    app.kubernetes.io/instance: "theseus"
    app.kubernetes.io/component: operator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: theseus
rules:
  - apiGroups: [""]
    resources: [services/proxy]
    resourceNames: ["https:theseus:https", "theseus:https", "theseus"]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: theseus-leader-election
  namespace: "theseus-system"
  labels:
    app.kubernetes.io/name: theseus
    app.kubernetes.io/instance: "theseus"
    app.kubernetes.io/component: operator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: theseus
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: theseus-leader-election}
subjects:
  - {kind: ServiceAccount, name: theseus, namespace: "theseus-system"}

---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: theseus-snapshots
  namespace: "theseus-system"
  labels:
    app.kubernetes.io/name: theseus
    app.kubernetes.io/instance: "theseus"
    app.kubernetes.io/component: operator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: theseus
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: theseus-snapshots}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}

---
apiVersion: v1
kind: Service
metadata:
  name: theseus
  namespace: "theseus-system"
  labels:
    app.kubernetes.io/name: theseus
    app.kubernetes.io/instance: "theseus"
    app.kubernetes.io/component: operator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: theseus
spec:
  selector:
    app.kubernetes.io/name: theseus
    app.kubernetes.io/instance: "theseus"
    app.kubernetes.io/component: operator
  ports:
    - {name: https, port: 443, targetPort: https}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: theseus
  namespace: "theseus-system"
  labels:
    app.kubernetes.io/name: theseus
    app.kubernetes.io/instance: "theseus"
    app.kubernetes.io/component: operator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: theseus
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: theseus
      app.kubernetes.io/instance: "theseus"
      app.kubernetes.io/component: operator
  template:
    metadata:
      labels:
        app.kubernetes.io/component: operator
        app.kubernetes.io/instance: theseus
        app.kubernetes.io/managed-by: theseus
        app.kubernetes.io/name: theseus
        app.kubernetes.io/version: 0.1.0
    spec:
      serviceAccountName: theseus
      securityContext:
        runAsNonRoot: true # the image names the user, so a platform may assign another
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: operator
          image: "IMAGE:TAG"
          imagePullPolicy: IfNotPresent
          args:
            - operator
            - --agent-image=IMAGE:TAG
            - --leader-elect
            - --health-address=:8081
            - --metrics-address=:8080
            - --service-address=:10250 # a port that the firewalls of managed control planes leave open
            - --service-name=theseus
            - --service-namespace=theseus-system
            - "--retire-taints=karpenter.sh/disrupted,ToBeDeletedByClusterAutoscaler"
            - --max-data-moves=4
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
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash] # pods on their way out do not count
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: theseus
              app.kubernetes.io/instance: "theseus"
              app.kubernetes.io/component: operator
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash] # pods on their way out do not count
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: theseus
              app.kubernetes.io/instance: "theseus"
              app.kubernetes.io/component: operator

---
# The operator fills in caBundle. The webhook sees the eviction of every pod, so it fails open and
# fast, and each cluster's disruption budget is the backstop.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: theseus
  labels:
    app.kubernetes.io/name: theseus
    app.kubernetes.io/instance: "theseus"
    app.kubernetes.io/component: operator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: theseus
webhooks:
  - name: evictions.theseus.dev
    admissionReviewVersions: [v1]
    failurePolicy: Ignore
    sideEffects: NoneOnDryRun
    timeoutSeconds: 3
    clientConfig:
      service: {name: theseus, namespace: "theseus-system", path: /evictions}
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods/eviction]}
    # Only a pod that is named like a member is worth the call.
    matchConditions:
      - name: named-like-a-member
        expression: request.name.matches('-(redis|cassandra|foundationdb)-[0-9]+$')

---
# The API server judges this itself, so it holds while no operator runs.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: theseus-deletion-protection
  labels:
    app.kubernetes.io/name: theseus
    app.kubernetes.io/instance: "theseus"
    app.kubernetes.io/component: operator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: theseus
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [theseus.dev]
        apiVersions: ["*"]
        operations: [DELETE]
        resources: [redisclusters, cassandraclusters, foundationdbclusters, kubernetesclusters]
  validations:
    - expression: "!has(oldObject.spec.deletionProtection) || !oldObject.spec.deletionProtection"
      message: "spec.deletionProtection is set: remove that first"
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: theseus-deletion-protection
  labels:
    app.kubernetes.io/name: theseus
    app.kubernetes.io/instance: "theseus"
    app.kubernetes.io/component: operator
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/managed-by: theseus
spec:
  policyName: theseus-deletion-protection
  validationActions: [Deny]
