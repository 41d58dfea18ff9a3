image:
  # Set in a packaged chart. From a clone, `make image IMAGE=registry/name:tag` builds and pushes one.
  # Database pods copy their agent from this image too, so every namespace must be able to pull it.
  repository: ""
  # By default, the chart's appVersion.
  tag: ""
  # sha256:..., which overrides the tag.
  digest: ""
  pullPolicy: IfNotPresent

imagePullSecrets: []

crds:
  # Install and upgrade the CRDs with the release. Uninstalling always keeps them, because
  # deleting a CRD deletes every cluster of its kind.
  create: true

# The namespaces whose clusters the operator runs, which must exist. By default, all. With a list it
# has no rights to the Secrets, pods or claims of any other, and so never says that a node is free.
namespaces: []

# How many clusters may move data at once. The others wait for their turn. 0 means no cap.
maxDataMoves: 4

# Taints that say that a node is about to be deleted. Members with a local disk on it are replaced
# elsewhere, as for `theseus retire`. These are Karpenter's and Cluster Autoscaler's.
retireTaints: [karpenter.sh/disrupted, ToBeDeletedByClusterAutoscaler]

snapshots:
  # Groups that may ask the operator for snapshots, which `theseus plan` and `theseus status` need.
  # A caller gets only the snapshots of clusters whose UID it knows, and they hold no secrets.
  readerGroups: [system:authenticated]

# The PodMonitors and the PrometheusRule need the CRDs of the Prometheus Operator.
monitoring:
  # Added to all four objects, for the selectors of your Prometheus.
  labels: {}
  # A PodMonitor for the operator.
  operator: {create: false}
  # A PodMonitor for the exporters in database pods.
  exporters: {create: false}
  # A PrometheusRule.
  alerts: {create: false}
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard: {create: false}

# One replica leads and the others stand by.
replicas: 2

podDisruptionBudget:
  # Lets a drain take one replica at a time.
  create: true

resources:
  requests: {cpu: 100m, memory: 128Mi}
  limits: {memory: 1Gi}

serviceAccount:
  annotations: {}

podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
# By default, replicas prefer different zones and different nodes.
topologySpreadConstraints: []
