# Made by `make generate`. DO NOT EDIT.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: kubernetesclusters.theseus.dev
spec:
  group: theseus.dev
  names:
    categories:
    - theseus
    kind: KubernetesCluster
    listKind: KubernetesClusterList
    plural: kubernetesclusters
    shortNames:
    - k8s
    singular: kubernetescluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.version
      name: Version
      type: string
    - jsonPath: .status.endpoint
      name: Endpoint
      type: string
    - jsonPath: .status.healthy
      name: Healthy
      type: string
    - jsonPath: .status.conditions[?(@.type=="Available")].status
      name: Available
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: KubernetesCluster is a Kubernetes cluster that Theseus builds
          on hosts, over SSH and with kubeadm.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            properties:
              name:
                type: string
            type: object
          spec:
            description: KubernetesClusterSpec is the cluster that is wanted.
            properties:
              abandonMachines:
                description: AbandonMachines names machines that are to be forgotten
                  and not destroyed when they go. Their state is kept.
                items:
                  maxLength: 63
                  type: string
                maxItems: 1000
                type: array
                x-kubernetes-list-type: set
              acceptVolumeLoss:
                description: AcceptVolumeLoss names PersistentVolumes that Theseus
                  does not manage, and that may be destroyed with their machine.
                items:
                  maxLength: 253
                  type: string
                maxItems: 1000
                type: array
                x-kubernetes-list-type: set
              backup:
                description: Backup says where and when the cluster is backed up.
                properties:
                  bandwidth:
                    anyOf:
                    - type: integer
                    - type: string
                    description: Bandwidth limits each pod to so many bytes a second,
                      such as 50Mi. By default there is no limit.
                    maxLength: 64
                    pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                    x-kubernetes-int-or-string: true
                  credentialsSecretName:
                    description: |-
                      CredentialsSecretName has the provider's variables as its keys, such as AWS_ACCESS_KEY_ID, or
                      Google's credentials.json, and optionally the server's ca.crt. Without it the pods use their own identity.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                  encryptionSecretName:
                    description: EncryptionSecretName has under the key identity the
                      output of age-keygen, with which every file is encrypted.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                  resources:
                    description: Resources are those of each pod.
                    properties:
                      claims:
                        description: |-
                          Claims lists the names of resources, defined in spec.resourceClaims,
                          that are used by this container.

                          This field depends on the
                          DynamicResourceAllocation feature gate.

                          This field is immutable. It can only be set for containers.
                        items:
                          description: ResourceClaim references one entry in PodSpec.ResourceClaims.
                          properties:
                            name:
                              description: |-
                                Name must match the name of one entry in pod.spec.resourceClaims of
                                the Pod where this field is used. It makes that resource available
                                inside a container.
                              type: string
                            request:
                              description: |-
                                Request is the name chosen for a request in the referenced claim.
                                If empty, everything from the claim is made available, otherwise
                                only the result of this request.
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      limits:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          maxLength: 64
                          pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        description: |-
                          Limits describes the maximum amount of compute resources allowed.
                          More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                        type: object
                      requests:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          maxLength: 64
                          pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        description: |-
                          Requests describes the minimum amount of compute resources required.
                          If Requests is omitted for a container, it defaults to Limits if that is explicitly specified,
                          otherwise to an implementation-defined value. Requests cannot exceed Limits.
                          More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                        type: object
                    type: object
                  retention:
                    default: {}
                    description: 'Retention says which backups are kept: each that
                      either field asks for.'
                    properties:
                      count:
                        default: 7
                        description: Count keeps this many of the newest.
                        format: int32
                        minimum: 1
                        type: integer
                      days:
                        description: Days keeps all that are younger than this.
                        format: int32
                        maximum: 36500
                        minimum: 1
                        type: integer
                    type: object
                  schedule:
                    description: Schedule is a cron expression, such as "0 3 * * *".
                      Without it, backups are taken only on request.
                    maxLength: 128
                    minLength: 1
                    type: string
                  serviceAccountName:
                    description: ServiceAccountName is that identity. By default it
                      is that of the members.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                  timeZone:
                    description: TimeZone is that of the schedule, such as Europe/Athens.
                      By default it is UTC.
                    maxLength: 64
                    type: string
                  timeoutSeconds:
                    default: 43200
                    description: TimeoutSeconds is how long a backup may take, and
                      so hold up changes, before it counts as failed.
                    format: int32
                    minimum: 10
                    type: integer
                  url:
                    description: URL is where backups go. Each cluster gets a folder
                      of its own there.
                    maxLength: 1024
                    type: string
                    x-kubernetes-validations:
                    - message: must be written like s3://bucket/folder, gs://bucket
                        or azblob://container, with no credentials in it
                      rule: self.matches('^(s3|gs|azblob)://[^/?@ ]+([/?][!-~]*)?$')
                required:
                - url
                type: object
                x-kubernetes-validations:
                - fieldPath: .timeZone
                  message: 'needs a schedule: add one, or remove this'
                  rule: '!has(self.timeZone) || has(self.schedule)'
              deletionProtection:
                description: DeletionProtection has the API server refuse to delete
                  this resource.
                type: boolean
              ignorePreflightErrors:
                description: IgnorePreflightErrors names checks of kubeadm that a
                  joining host may fail, such as NumCPU.
                items:
                  maxLength: 128
                  pattern: ^[A-Za-z][-A-Za-z0-9_.]*$
                  type: string
                maxItems: 32
                type: array
                x-kubernetes-list-type: set
              kubelet:
                description: Kubelet holds fields of a KubeletConfiguration. A change
                  restarts the kubelets under drain.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              loadBalancers:
                description: LoadBalancers run HAProxy on pools of that role. Without
                  an API role, one control-plane host is the endpoint.
                items:
                  description: LoadBalancer forwards TCP ports of a pool's hosts to
                    other pools.
                  properties:
                    hostname:
                      description: |-
                        Hostname is a name that you keep pointing at the hosts or at the virtual IP. The API endpoint is
                        the first there is of this, the virtual IP and one host's address.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    name:
                      description: PoolName names a pool, a balancer or one of its
                        roles.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    pool:
                      description: Pool has the role LoadBalancer.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    roles:
                      items:
                        description: BalancerRole is one port of a balancer. Target
                          port 6443 makes it the API role, of which there is at most
                          one.
                        properties:
                          name:
                            description: PoolName names a pool, a balancer or one
                              of its roles.
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          port:
                            format: int32
                            maximum: 65535
                            minimum: 1
                            type: integer
                          targetPools:
                            items:
                              description: PoolName names a pool, a balancer or one
                                of its roles.
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            maxItems: 32
                            minItems: 1
                            type: array
                            x-kubernetes-list-type: set
                          targetPort:
                            format: int32
                            maximum: 65535
                            minimum: 1
                            type: integer
                        required:
                        - name
                        - port
                        - targetPools
                        - targetPort
                        type: object
                      maxItems: 32
                      minItems: 1
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    virtualIP:
                      description: VirtualIP is a free address on the hosts' own network
                        segment. One of them holds it, through keepalived.
                      maxLength: 15
                      type: string
                  required:
                  - name
                  - pool
                  - roles
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              mirror:
                description: Mirror serves binaries and images in place of their upstream
                  locations.
                properties:
                  binaries:
                    description: Binaries is a URL laid out like https://dl.k8s.io,
                      with a .sha256 file beside each program.
                    maxLength: 512
                    pattern: ^https?://[A-Za-z0-9][-A-Za-z0-9.]*(:[0-9]{1,5})?(/[-A-Za-z0-9._~/]*)?$
                    type: string
                  registry:
                    description: Registry is the URL of a registry that mirrors registry.k8s.io,
                      ghcr.io and docker.io.
                    maxLength: 512
                    pattern: ^https?://[A-Za-z0-9][-A-Za-z0-9.]*(:[0-9]{1,5})?(/[-A-Za-z0-9._~/]*)?$
                    type: string
                type: object
              network:
                default: {}
                description: Network is fixed when the cluster is created.
                properties:
                  cni:
                    default: Flannel
                    description: CNI is None if you install your own.
                    enum:
                    - Flannel
                    - None
                    type: string
                  kubeProxy:
                    description: KubeProxy holds fields of a KubeProxyConfiguration.
                      Its mode is by default nftables.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  podCIDR:
                    default: 10.244.0.0/16
                    description: PodCIDR gives each node a /24.
                    maxLength: 18
                    type: string
                  serviceCIDR:
                    default: 10.96.0.0/12
                    maxLength: 18
                    type: string
                type: object
                x-kubernetes-validations:
                - message: 'cannot change under running pods: keep it, or make a new
                    cluster'
                  rule: self == oldSelf
              paused:
                description: Paused stops all change. Work that a host has begun goes
                  on to its end.
                type: boolean
              pools:
                items:
                  description: Pool is a set of hosts that have one role. It lists
                    them, or has Theseus make them.
                  properties:
                    annotations:
                      additionalProperties:
                        type: string
                      maxProperties: 64
                      type: object
                    count:
                      description: Count is how many machines the pool has.
                      format: int32
                      maximum: 1000
                      minimum: 0
                      type: integer
                    hosts:
                      description: 'Hosts are told apart by address: to change one
                        is to add a host and remove another.'
                      items:
                        description: Host is a machine that runs Debian or Ubuntu.
                          Its Node has its host name.
                        properties:
                          address:
                            description: Address is an IPv4 address of the host, by
                              which Theseus and the other hosts reach it.
                            maxLength: 15
                            type: string
                          hostKey:
                            description: |-
                              HostKey is a host's public key, written like "ssh-ed25519 AAAA...". Without it, the key that the
                              host shows on first contact is pinned.
                            maxLength: 1024
                            type: string
                          port:
                            description: Port is by default 22.
                            format: int32
                            maximum: 65535
                            minimum: 1
                            type: integer
                          secretName:
                            description: SecretName names a Secret whose ssh-privatekey
                              is a key without a passphrase.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                          user:
                            description: User is by default root. Any other needs
                              sudo without a password.
                            maxLength: 64
                            pattern: ^[A-Za-z0-9_][-A-Za-z0-9_.@]*$
                            type: string
                          zone:
                            description: Zone becomes the Node's topology.kubernetes.io/zone.
                            maxLength: 63
                            pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                            type: string
                        required:
                        - address
                        type: object
                      maxItems: 1000
                      type: array
                    labels:
                      additionalProperties:
                        type: string
                      description: Labels, Annotations and Taints are kept on the
                        pool's Nodes. Those set by others are left alone.
                      maxProperties: 64
                      type: object
                    machine:
                      description: Machine says how to make one. A change replaces
                        all of the pool's.
                      properties:
                        inputs:
                          additionalProperties:
                            x-kubernetes-preserve-unknown-fields: true
                          description: Inputs are values for the module's own variables.
                          maxProperties: 64
                          type: object
                        module:
                          description: |-
                            Module is a source address, such as git::https://example.com/machine.git?ref=v1. Each machine
                            keeps the copy that it was made with.
                          maxLength: 1024
                          minLength: 1
                          type: string
                        secretName:
                          description: SecretName names a Secret whose keys become
                            OpenTofu's environment, such as HCLOUD_TOKEN.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                      - module
                      type: object
                    maxSurge:
                      description: |-
                        MaxSurge is how many machines there may be beyond count during a replacement. It is by
                        default one for each zone in a Worker pool, and one in any other.
                      format: int32
                      maximum: 1000
                      minimum: 1
                      type: integer
                    name:
                      description: PoolName names a pool, a balancer or one of its
                        roles.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    replaceAfterSeconds:
                      description: ReplaceAfterSeconds is how long a machine may be
                        dead before it is replaced, by default 900.
                      format: int32
                      minimum: 60
                      type: integer
                    role:
                      description: PoolRole is what a pool's hosts run.
                      enum:
                      - ControlPlane
                      - Worker
                      - LoadBalancer
                      type: string
                    runWorkloads:
                      description: RunWorkloads leaves the control-plane taint off
                        the pool's Nodes.
                      type: boolean
                    taints:
                      items:
                        description: Taint is a taint of a Node.
                        properties:
                          effect:
                            enum:
                            - NoSchedule
                            - PreferNoSchedule
                            - NoExecute
                            type: string
                          key:
                            maxLength: 317
                            type: string
                          value:
                            maxLength: 63
                            type: string
                        required:
                        - effect
                        - key
                        type: object
                      maxItems: 32
                      type: array
                    zones:
                      description: Zones share the machines evenly.
                      items:
                        maxLength: 63
                        pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                        type: string
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: set
                  required:
                  - name
                  - role
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .hosts
                    message: 'a pool lists its hosts or makes its machines: remove
                      hosts or machine, or use two pools'
                    rule: '!has(self.machine) || !has(self.hosts)'
                  - fieldPath: .count
                    message: say how many machines the pool is to have
                    reason: FieldValueRequired
                    rule: '!has(self.machine) || has(self.count)'
                  - fieldPath: .machine
                    message: 'count, zones, maxSurge and replaceAfterSeconds are for
                      a pool that makes its machines: give a machine, or remove them'
                    reason: FieldValueRequired
                    rule: has(self.machine) || !has(self.count) && !has(self.zones)
                      && !has(self.maxSurge) && !has(self.replaceAfterSeconds)
                  - fieldPath: .runWorkloads
                    message: 'is only for a ControlPlane pool: remove it'
                    rule: self.role == 'ControlPlane' || !has(self.runWorkloads)
                  - message: 'a LoadBalancer host is no Node: remove labels, annotations
                      and taints'
                    rule: self.role != 'LoadBalancer' || !has(self.labels) && !has(self.annotations)
                      && !has(self.taints)
                maxItems: 32
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              restore:
                description: Restore fills the cluster from a backup when it is created.
                  It takes no clients until then.
                properties:
                  backup:
                    description: Backup names one in this namespace. Its Secrets and
                      service account are used unless others are named here.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                  bandwidth:
                    anyOf:
                    - type: integer
                    - type: string
                    description: Bandwidth limits each pod to so many bytes a second,
                      such as 50Mi. By default there is no limit.
                    maxLength: 64
                    pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                    x-kubernetes-int-or-string: true
                  credentialsSecretName:
                    description: |-
                      CredentialsSecretName has the provider's variables as its keys, such as AWS_ACCESS_KEY_ID, or
                      Google's credentials.json, and optionally the server's ca.crt. Without it the pods use their own identity.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                  encryptionSecretName:
                    description: EncryptionSecretName has under the key identity the
                      output of age-keygen, with which every file is encrypted.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                  keyspaces:
                    description: Keyspaces limits the restore of a CassandraCluster
                      to these. By default it takes all.
                    items:
                      maxLength: 48
                      pattern: ^[A-Za-z0-9_]+$
                      type: string
                    maxItems: 64
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: set
                  resources:
                    description: Resources are those of each pod.
                    properties:
                      claims:
                        description: |-
                          Claims lists the names of resources, defined in spec.resourceClaims,
                          that are used by this container.

                          This field depends on the
                          DynamicResourceAllocation feature gate.

                          This field is immutable. It can only be set for containers.
                        items:
                          description: ResourceClaim references one entry in PodSpec.ResourceClaims.
                          properties:
                            name:
                              description: |-
                                Name must match the name of one entry in pod.spec.resourceClaims of
                                the Pod where this field is used. It makes that resource available
                                inside a container.
                              type: string
                            request:
                              description: |-
                                Request is the name chosen for a request in the referenced claim.
                                If empty, everything from the claim is made available, otherwise
                                only the result of this request.
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      limits:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          maxLength: 64
                          pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        description: |-
                          Limits describes the maximum amount of compute resources allowed.
                          More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                        type: object
                      requests:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          maxLength: 64
                          pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        description: |-
                          Requests describes the minimum amount of compute resources required.
                          If Requests is omitted for a container, it defaults to Limits if that is explicitly specified,
                          otherwise to an implementation-defined value. Requests cannot exceed Limits.
                          More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                        type: object
                    type: object
                  serviceAccountName:
                    description: ServiceAccountName is that identity. By default it
                      is that of the members.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                  time:
                    description: Time restores a FoundationDBCluster as it was at
                      most ten seconds before then.
                    format: date-time
                    type: string
                  url:
                    description: URL is one that `theseus backup list` prints or,
                      for the newest backup of a cluster, the folder above it.
                    maxLength: 1024
                    type: string
                    x-kubernetes-validations:
                    - message: must be written like s3://bucket/folder, gs://bucket
                        or azblob://container, with no credentials in it
                      rule: self.matches('^(s3|gs|azblob)://[^/?@ ]+([/?][!-~]*)?$')
                type: object
                x-kubernetes-validations:
                - fieldPath: .url
                  message: give either this or backup
                  rule: has(self.backup) != has(self.url)
              ssh:
                description: SSH says how the hosts are reached.
                properties:
                  bastion:
                    description: Bastion is a host through which all others are reached.
                    properties:
                      address:
                        description: Address is an IPv4 address or a host name.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                      hostKey:
                        description: |-
                          HostKey is a host's public key, written like "ssh-ed25519 AAAA...". Without it, the key that the
                          host shows on first contact is pinned.
                        maxLength: 1024
                        type: string
                      port:
                        description: Port is by default 22.
                        format: int32
                        maximum: 65535
                        minimum: 1
                        type: integer
                      secretName:
                        description: SecretName names a Secret whose ssh-privatekey
                          is a key without a passphrase.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                      user:
                        description: User is by default root. Any other needs sudo
                          without a password.
                        maxLength: 64
                        pattern: ^[A-Za-z0-9_][-A-Za-z0-9_.@]*$
                        type: string
                    required:
                    - address
                    type: object
                  port:
                    description: Port is by default 22.
                    format: int32
                    maximum: 65535
                    minimum: 1
                    type: integer
                  secretName:
                    description: SecretName names a Secret whose ssh-privatekey is
                      a key without a passphrase.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                  user:
                    description: User is by default root. Any other needs sudo without
                      a password.
                    maxLength: 64
                    pattern: ^[A-Za-z0-9_][-A-Za-z0-9_.@]*$
                    type: string
                type: object
                x-kubernetes-validations:
                - fieldPath: .secretName
                  message: name the Secret that holds the private key
                  reason: FieldValueRequired
                  rule: has(self.secretName)
              theseus:
                description: Theseus, even if empty, installs the operator's own release
                  into the cluster and keeps it current.
                properties:
                  repository:
                    description: Repository is where the hosts pull the operator's
                      image, if not from where the management cluster does.
                    maxLength: 255
                    pattern: ^[a-z0-9][-a-z0-9.]*(:[0-9]{1,5})?(/[-a-z0-9._]+)+$
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              tofuImage:
                description: TofuImage has tofu on its PATH, and runs the pools' modules.
                  It is by default OpenTofu's own.
                maxLength: 512
                pattern: ^[^\s]+$
                type: string
              updates:
                default: {}
                description: Updates says how hosts are brought up to date.
                properties:
                  acceptIrreversible:
                    description: AcceptIrreversible is the version for which a step
                      with no way back may be taken.
                    maxLength: 32
                    type: string
                  allowDowntime:
                    description: AllowDowntime goes on where no safe way exists. It
                      never permits losing stored data.
                    type: boolean
                  batch:
                    default: Zone
                    description: Batch is the most that is updated at once. The safety
                      rules may make it less.
                    enum:
                    - Zone
                    - Member
                    - All
                    - None
                    type: string
                  canary:
                    description: Canary updates this many members, then holds.
                    format: int32
                    minimum: 0
                    type: integer
                  maxUnavailableZones:
                    description: MaxUnavailableZones pauses an update while more zones
                      than this have a member down.
                    format: int32
                    minimum: 0
                    type: integer
                  strategy:
                    description: Strategy is by default the cheapest that is safe.
                    enum:
                    - Restart
                    - Replace
                    type: string
                  windows:
                    description: Windows are the times in which a rollout or a scale-in
                      may begin. By default it may at any. Repair never waits for
                      one.
                    items:
                      description: Window is a time for maintenance that comes again
                        and again.
                      properties:
                        minutes:
                          description: Minutes is how long it stays open.
                          format: int32
                          maximum: 44640
                          minimum: 1
                          type: integer
                        schedule:
                          description: Schedule is a cron expression for its openings,
                            such as "0 2 * * 6".
                          maxLength: 128
                          minLength: 1
                          type: string
                        timeZone:
                          description: TimeZone is that of the schedule, such as Europe/Athens.
                            By default it is UTC.
                          maxLength: 64
                          type: string
                      required:
                      - minutes
                      - schedule
                      type: object
                    maxItems: 16
                    type: array
                type: object
                x-kubernetes-validations:
                - fieldPath: .batch
                  message: 'All takes the cluster down: also set allowDowntime to
                    true, or use Zone'
                  rule: '!has(self.batch) || self.batch != ''All'' || (has(self.allowDowntime)
                    && self.allowDowntime)'
              version:
                description: Version is a release of Kubernetes from 1.33 on, such
                  as 1.34.3. It rises one minor at a time.
                maxLength: 9
                pattern: ^1\.[1-9][0-9]{0,2}\.(0|[1-9][0-9]{0,2})$
                type: string
              whenDeleted:
                default: Retain
                description: WhenDeleted is Delete to have every listed host reset,
                  every made one destroyed, and the Secrets deleted, with this resource.
                enum:
                - Retain
                - Delete
                type: string
            required:
            - pools
            - ssh
            - version
            type: object
            x-kubernetes-validations:
            - fieldPath: .pools
              message: 'has no control plane: add a pool of role ControlPlane with
                a host'
              rule: self.pools.exists(p, p.role == 'ControlPlane' && (has(p.hosts)
                && size(p.hosts) > 0 || has(p.count) && p.count > 0))
            - fieldPath: .updates.strategy
              message: 'an update restarts hosts: to replace them, list others or
                change the pool''s machine'
              rule: '!has(self.updates.strategy) || self.updates.strategy == ''Restart'''
            - fieldPath: .updates.acceptIrreversible
              message: 'no upgrade of Kubernetes has a way back, so raising spec.version
                is the consent: remove this'
              rule: '!has(self.updates.acceptIrreversible)'
            - fieldPath: .restore
              message: 'cannot be added, since a restore never overwrites a cluster:
                make a new cluster with it'
              reason: FieldValueForbidden
              rule: '!has(self.restore) || has(oldSelf.restore)'
            - fieldPath: .restore.keyspaces
              message: 'only a CassandraCluster has keyspaces: remove it'
              reason: FieldValueForbidden
              rule: '!has(self.restore) || !has(self.restore.keyspaces)'
            - fieldPath: .restore.time
              message: 'only a FoundationDBCluster can be restored to a point in time:
                remove it, and name the backup of that time'
              reason: FieldValueForbidden
              rule: '!has(self.restore) || !has(self.restore.time)'
            - fieldPath: .backup.encryptionSecretName
              message: 'a backup has the cluster''s keys and Secrets: name a Secret
                with the output of age-keygen under the key identity'
              reason: FieldValueRequired
              rule: '!has(self.backup) || has(self.backup.encryptionSecretName)'
          status:
            default:
              observedGeneration: -1
            description: KubernetesClusterStatus is the cluster that was observed.
            properties:
              adopting:
                description: Adopting is true until the cluster that spec.adopt names
                  has been taken over.
                type: boolean
              backups:
                description: Backups is present with spec.backup.
                properties:
                  lastBytes:
                    format: int64
                    type: integer
                  lastSuccess:
                    description: LastSuccess is when the newest good backup began,
                      and LastBytes its size.
                    format: date-time
                    type: string
                  nextRun:
                    format: date-time
                    type: string
                  schedule:
                    description: Schedule is the one that NextRun follows, with its
                      time zone, and Since is when it came into force.
                    type: string
                  since:
                    format: date-time
                    type: string
                required:
                - since
                type: object
              conditions:
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              drainWait:
                description: DrainWait says why an eviction that has been asked for
                  is not granted yet.
                type: string
              endpoint:
                description: Endpoint is the address of the API, as in the published
                  kubeconfig.
                type: string
              externalAddress:
                description: ExternalAddress is the host:port at which a client from
                  outside begins.
                type: string
              formed:
                description: Formed is true once the cluster has served. It is never
                  formed a second time.
                type: boolean
              grants:
                description: 'Grants is the ledger: the members that have leave to
                  be down.'
                items:
                  description: Grant is leave for one pod of a member to be down.
                  properties:
                    eviction:
                      description: Eviction is true if the pod is to be deleted by
                        a drainer, and not by Theseus.
                      type: boolean
                    member:
                      type: string
                    podUID:
                      type: string
                  required:
                  - member
                  type: object
                type: array
              healthy:
                description: Healthy counts the healthy members and all members, as
                  in 5/6.
                type: string
              members:
                description: Members are recorded here before their objects are made.
                items:
                  description: MemberStatus records a member.
                  properties:
                    downSince:
                      description: DownSince is when a member that had joined was
                        first seen not to be healthy.
                      format: date-time
                      type: string
                    group:
                      description: Group is the member's shard, its datacenter.rack,
                        its process class or its pool.
                      type: string
                    identity:
                      description: Identity is the name that its server goes by among
                        its peers, such as Cassandra's host ID.
                      type: string
                    joined:
                      description: Joined is true once the member has been healthy.
                      type: boolean
                    leaving:
                      type: boolean
                    name:
                      type: string
                    standsFor:
                      description: StandsFor names the member that this one was added
                        to replace or to cover for.
                      type: string
                    template:
                      description: Template names an entry of templates.
                      type: string
                    zone:
                      type: string
                  required:
                  - group
                  - name
                  type: object
                type: array
              nextMember:
                description: NextMember is the number of the next member to be added.
                format: int32
                type: integer
              observedGeneration:
                description: ObservedGeneration is the generation that the conditions
                  speak of.
                format: int64
                type: integer
              restoredFrom:
                description: RestoredFrom is the URL of the backup that the cluster
                  was filled from.
                type: string
              snapshotService:
                description: |-
                  SnapshotService is the operator's Service, as namespace/scheme:name:port.
                  The CLI fetches snapshots from it through the API server.
                type: string
              steps:
                description: Steps are those of the wave that is running.
                items:
                  description: StepStatus is one step of the running wave.
                  properties:
                    action:
                      type: string
                    done:
                      description: Done and Total measure a step that moves data,
                        in the engine's own unit.
                      format: int32
                      type: integer
                    member:
                      type: string
                    peer:
                      description: Peer is the other member that the step involves.
                      type: string
                    reason:
                      type: string
                    startedAt:
                      format: date-time
                      type: string
                    total:
                      format: int32
                      type: integer
                    zone:
                      type: string
                  required:
                  - action
                  - member
                  - startedAt
                  type: object
                type: array
              tasks:
                description: Tasks says how far the servers have come with the work
                  of running Operations.
                items:
                  description: TaskStatus is one run of an Operation whose work the
                    servers do themselves.
                  properties:
                    failure:
                      description: Failure is a server's reason for giving up.
                      type: string
                    left:
                      description: Left counts the members that are not seen to have
                        finished.
                      format: int32
                      type: integer
                    run:
                      type: string
                  required:
                  - left
                  - run
                  type: object
                type: array
              templates:
                description: Templates are the inputs of the members' pods, kept so
                  that a lost pod comes back as it was.
                items:
                  description: TemplateRecord holds the user's inputs to a pod.
                  properties:
                    inputs:
                      description: Inputs is a JSON document.
                      type: string
                    name:
                      type: string
                  required:
                  - inputs
                  - name
                  type: object
                type: array
              version:
                description: Version is the release that the cluster runs, or that
                  its first API server has begun to take.
                maxLength: 9
                type: string
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - fieldPath: .metadata.name
          message: must have at most 40 characters, since the names of Secrets are
            made from it
          rule: size(self.metadata.name) <= 40
        - fieldPath: .metadata.name
          message: must be lower-case letters, digits and dashes, starting with a
            letter and not ending in a dash
          rule: self.metadata.name.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')
        - fieldPath: .spec.version
          message: 'is a downgrade, which Kubernetes does not support: keep the version
            that runs, or choose a later one'
          rule: 'self.spec.version == oldSelf.spec.version || [!has(oldSelf.status)
            || !has(oldSelf.status.conditions) ? oldSelf.spec.version : has(oldSelf.status.version)
            ? oldSelf.status.version : self.spec.version].all(v, int(self.spec.version.split(''.'')[1])
            * 1000 + int(self.spec.version.split(''.'')[2]) >= int(v.split(''.'')[1])
            * 1000 + int(v.split(''.'')[2]))'
        - fieldPath: .spec.version
          message: 'skips a minor release: upgrade one minor at a time'
          rule: 'self.spec.version == oldSelf.spec.version || [!has(oldSelf.status)
            || !has(oldSelf.status.conditions) ? oldSelf.spec.version : has(oldSelf.status.version)
            ? oldSelf.status.version : self.spec.version].all(v, int(self.spec.version.split(''.'')[1])
            <= int(v.split(''.'')[1]) + 1)'
    served: true
    storage: true
    subresources:
      status: {}
