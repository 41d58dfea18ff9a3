{{/* What the operator may do in each namespace that it serves. */}}
{{- define "theseus.namespacedRules" -}}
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
{{- end -}}
