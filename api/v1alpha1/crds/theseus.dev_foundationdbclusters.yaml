# Made by `make generate`. DO NOT EDIT.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: foundationdbclusters.theseus.dev
spec:
  group: theseus.dev
  names:
    categories:
    - theseus
    kind: FoundationDBCluster
    listKind: FoundationDBClusterList
    plural: foundationdbclusters
    shortNames:
    - foundationdb
    singular: foundationdbcluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.redundancy
      name: Redundancy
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
    - jsonPath: .spec.image
      name: Image
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: FoundationDBCluster is a FoundationDB 7.3 or 7.4 database.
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
            description: FoundationDBClusterSpec is the database that is wanted.
            properties:
              adopt:
                description: Adopt has the members join an existing database, in place
                  of creating one.
                properties:
                  connectionString:
                    description: ConnectionString is the content of its cluster file.
                    maxLength: 4096
                    minLength: 1
                    type: string
                  intent:
                    default: Follow
                    description: Intent is Follow, TakeOver or Abandon.
                    enum:
                    - Follow
                    - TakeOver
                    - Abandon
                    type: string
                required:
                - connectionString
                type: object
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
              config:
                description: Config holds knobs, named without the prefix knob_. A
                  change restarts the members that it reaches.
                maxProperties: 256
                properties:
                  tls_cert_refresh_delay_seconds:
                    description: 'Refused: Theseus manages this setting.'
                    x-kubernetes-preserve-unknown-fields: true
                type: object
                x-kubernetes-preserve-unknown-fields: true
                x-kubernetes-validations:
                - fieldPath: .tls_cert_refresh_delay_seconds
                  message: 'Theseus manages this setting: remove it'
                  reason: FieldValueForbidden
                  rule: '!has(dyn(self).tls_cert_refresh_delay_seconds)'
              deletionProtection:
                description: DeletionProtection has the API server refuse to delete
                  this resource.
                type: boolean
              disruptions:
                default: {}
                description: Disruptions says what becomes of members whose node is
                  drained or lost.
                properties:
                  replaceAfterSeconds:
                    default: 900
                    description: |-
                      ReplaceAfterSeconds is how long a member may be down, on a node that is lost or drained,
                      before a new member takes its place.
                    format: int32
                    minimum: 10
                    type: integer
                  replaceOnEviction:
                    description: |-
                      ReplaceOnEviction answers an eviction by replacing the member on another node.
                      It is for drainers that destroy the node afterwards, with its disks.
                    type: boolean
                type: object
              faultDomain:
                default: Zone
                description: 'FaultDomain is what may fail as one: a Zone, or a Node.'
                enum:
                - Zone
                - Node
                maxLength: 4
                type: string
                x-kubernetes-validations:
                - message: 'cannot change, since the copies are placed by it: make
                    a new cluster'
                  rule: self == oldSelf
              image:
                description: Image is a stock image of the database.
                maxLength: 512
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: must be an image reference with no white space, written
                    like repository:tag
                  rule: self.matches('^[A-Za-z0-9][!-~]*$')
              networkPolicy:
                description: NetworkPolicy closes the members to all but each other,
                  the operator and those it names.
                properties:
                  clients:
                    description: Clients may reach the database's port. By default
                      they are the pods of the cluster's namespace.
                    items:
                      description: |-
                        NetworkPolicyPeer describes a peer to allow traffic to/from. Only certain combinations of
                        fields are allowed
                      properties:
                        ipBlock:
                          description: |-
                            ipBlock defines policy on a particular IPBlock. If this field is set then
                            neither of the other fields can be.
                          properties:
                            cidr:
                              description: |-
                                cidr is a string representing the IPBlock
                                Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                              type: string
                            except:
                              description: |-
                                except is a slice of CIDRs that should not be included within an IPBlock
                                Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                                Except values will be rejected if they are outside the cidr range
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - cidr
                          type: object
                        namespaceSelector:
                          description: |-
                            namespaceSelector selects namespaces using cluster-scoped labels. This field follows
                            standard label selector semantics; if present but empty, it selects all namespaces.

                            If podSelector is also set, then the NetworkPolicyPeer as a whole selects
                            the pods matching podSelector in the namespaces selected by namespaceSelector.
                            Otherwise it selects all pods in the namespaces selected by namespaceSelector.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                        podSelector:
                          description: |-
                            podSelector is a label selector which selects pods. This field follows standard label
                            selector semantics; if present but empty, it selects all pods.

                            If namespaceSelector is also set, then the NetworkPolicyPeer as a whole selects
                            the pods matching podSelector in the Namespaces selected by NamespaceSelector.
                            Otherwise it selects the pods matching podSelector in the policy's own namespace.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                  scrapers:
                    description: Scrapers may reach the exporter's port. By default
                      they are the pods of the cluster's namespace.
                    items:
                      description: |-
                        NetworkPolicyPeer describes a peer to allow traffic to/from. Only certain combinations of
                        fields are allowed
                      properties:
                        ipBlock:
                          description: |-
                            ipBlock defines policy on a particular IPBlock. If this field is set then
                            neither of the other fields can be.
                          properties:
                            cidr:
                              description: |-
                                cidr is a string representing the IPBlock
                                Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                              type: string
                            except:
                              description: |-
                                except is a slice of CIDRs that should not be included within an IPBlock
                                Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                                Except values will be rejected if they are outside the cidr range
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - cidr
                          type: object
                        namespaceSelector:
                          description: |-
                            namespaceSelector selects namespaces using cluster-scoped labels. This field follows
                            standard label selector semantics; if present but empty, it selects all namespaces.

                            If podSelector is also set, then the NetworkPolicyPeer as a whole selects
                            the pods matching podSelector in the namespaces selected by namespaceSelector.
                            Otherwise it selects all pods in the namespaces selected by namespaceSelector.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                        podSelector:
                          description: |-
                            podSelector is a label selector which selects pods. This field follows standard label
                            selector semantics; if present but empty, it selects all pods.

                            If namespaceSelector is also set, then the NetworkPolicyPeer as a whole selects
                            the pods matching podSelector in the Namespaces selected by NamespaceSelector.
                            Otherwise it selects the pods matching podSelector in the policy's own namespace.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
                x-kubernetes-map-type: atomic
              paused:
                description: Paused stops all change. A missing pod is still put back,
                  as it was.
                type: boolean
              podTemplate:
                description: PodTemplate is merged over the pod that Theseus renders.
                properties:
                  metadata:
                    description: PodMetadata is what may be added to a pod's metadata.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        type: object
                    type: object
                  spec:
                    description: PodSpec has the fields of a pod's spec that may be
                      set, each with its usual meaning.
                    properties:
                      affinity:
                        description: Affinity is a group of affinity scheduling rules.
                        properties:
                          nodeAffinity:
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    preference:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchFields:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    weight:
                                      format: int32
                                      type: integer
                                  required:
                                  - preference
                                  - weight
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              requiredDuringSchedulingIgnoredDuringExecution:
                                properties:
                                  nodeSelectorTerms:
                                    items:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchFields:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - nodeSelectorTerms
                                type: object
                                x-kubernetes-map-type: atomic
                            type: object
                          podAffinity:
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    podAffinityTerm:
                                      properties:
                                        labelSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        matchLabelKeys:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        mismatchLabelKeys:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        namespaceSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        namespaces:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        topologyKey:
                                          type: string
                                      required:
                                      - topologyKey
                                      type: object
                                    weight:
                                      format: int32
                                      type: integer
                                  required:
                                  - podAffinityTerm
                                  - weight
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              requiredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    topologyKey:
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                            type: object
                          podAntiAffinity:
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    podAffinityTerm:
                                      properties:
                                        labelSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        matchLabelKeys:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        mismatchLabelKeys:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        namespaceSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        namespaces:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        topologyKey:
                                          type: string
                                      required:
                                      - topologyKey
                                      type: object
                                    weight:
                                      format: int32
                                      type: integer
                                  required:
                                  - podAffinityTerm
                                  - weight
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              requiredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    topologyKey:
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                            type: object
                        type: object
                      automountServiceAccountToken:
                        type: boolean
                      containers:
                        description: Containers are added as sidecars. One with the
                          name of the server's container is merged over it.
                        items:
                          properties:
                            args:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            command:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            env:
                              items:
                                properties:
                                  name:
                                    type: string
                                  value:
                                    type: string
                                  valueFrom:
                                    properties:
                                      configMapKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            default: ""
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - key
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fieldRef:
                                        properties:
                                          apiVersion:
                                            type: string
                                          fieldPath:
                                            type: string
                                        required:
                                        - fieldPath
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fileKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          optional:
                                            default: false
                                            type: boolean
                                          path:
                                            type: string
                                          volumeName:
                                            type: string
                                        required:
                                        - key
                                        - path
                                        - volumeName
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      resourceFieldRef:
                                        properties:
                                          containerName:
                                            type: string
                                          divisor:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            maxLength: 64
                                            pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                                            x-kubernetes-int-or-string: true
                                          resource:
                                            type: string
                                        required:
                                        - resource
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            default: ""
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - key
                                        type: object
                                        x-kubernetes-map-type: atomic
                                    type: object
                                required:
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - name
                              x-kubernetes-list-type: map
                            envFrom:
                              items:
                                properties:
                                  configMapRef:
                                    properties:
                                      name:
                                        default: ""
                                        type: string
                                      optional:
                                        type: boolean
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  prefix:
                                    type: string
                                  secretRef:
                                    properties:
                                      name:
                                        default: ""
                                        type: string
                                      optional:
                                        type: boolean
                                    type: object
                                    x-kubernetes-map-type: atomic
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            image:
                              type: string
                            imagePullPolicy:
                              type: string
                            lifecycle:
                              properties:
                                postStart:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        path:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    sleep:
                                      properties:
                                        seconds:
                                          format: int64
                                          type: integer
                                      required:
                                      - seconds
                                      type: object
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                  type: object
                                preStop:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        path:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    sleep:
                                      properties:
                                        seconds:
                                          format: int64
                                          type: integer
                                      required:
                                      - seconds
                                      type: object
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                  type: object
                                stopSignal:
                                  type: string
                              type: object
                            livenessProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                failureThreshold:
                                  format: int32
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      type: integer
                                    service:
                                      default: ""
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    path:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  type: integer
                                successThreshold:
                                  format: int32
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  type: integer
                              type: object
                            name:
                              type: string
                            ports:
                              items:
                                properties:
                                  containerPort:
                                    format: int32
                                    type: integer
                                  hostIP:
                                    type: string
                                  hostPort:
                                    format: int32
                                    type: integer
                                  name:
                                    type: string
                                  protocol:
                                    default: TCP
                                    type: string
                                required:
                                - containerPort
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - containerPort
                              - protocol
                              x-kubernetes-list-type: map
                            readinessProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                failureThreshold:
                                  format: int32
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      type: integer
                                    service:
                                      default: ""
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    path:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  type: integer
                                successThreshold:
                                  format: int32
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  type: integer
                              type: object
                            resizePolicy:
                              items:
                                properties:
                                  resourceName:
                                    type: string
                                  restartPolicy:
                                    type: string
                                required:
                                - resourceName
                                - restartPolicy
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            resources:
                              properties:
                                claims:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      request:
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
                                  type: object
                                requests:
                                  additionalProperties:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    maxLength: 64
                                    pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                                    x-kubernetes-int-or-string: true
                                  type: object
                              type: object
                            restartPolicy:
                              type: string
                            restartPolicyRules:
                              items:
                                properties:
                                  action:
                                    type: string
                                  exitCodes:
                                    properties:
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          format: int32
                                          type: integer
                                        type: array
                                        x-kubernetes-list-type: set
                                    required:
                                    - operator
                                    type: object
                                required:
                                - action
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            securityContext:
                              properties:
                                allowPrivilegeEscalation:
                                  type: boolean
                                appArmorProfile:
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                  required:
                                  - type
                                  type: object
                                capabilities:
                                  properties:
                                    add:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    drop:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                privileged:
                                  type: boolean
                                procMount:
                                  type: string
                                readOnlyRootFilesystem:
                                  type: boolean
                                runAsGroup:
                                  format: int64
                                  type: integer
                                runAsNonRoot:
                                  type: boolean
                                runAsUser:
                                  format: int64
                                  type: integer
                                seLinuxOptions:
                                  properties:
                                    level:
                                      type: string
                                    role:
                                      type: string
                                    type:
                                      type: string
                                    user:
                                      type: string
                                  type: object
                                seccompProfile:
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                  required:
                                  - type
                                  type: object
                                windowsOptions:
                                  properties:
                                    gmsaCredentialSpec:
                                      type: string
                                    gmsaCredentialSpecName:
                                      type: string
                                    hostProcess:
                                      type: boolean
                                    runAsUserName:
                                      type: string
                                  type: object
                              type: object
                            startupProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                failureThreshold:
                                  format: int32
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      type: integer
                                    service:
                                      default: ""
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    path:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  type: integer
                                successThreshold:
                                  format: int32
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  type: integer
                              type: object
                            stdin:
                              type: boolean
                            stdinOnce:
                              type: boolean
                            terminationMessagePath:
                              type: string
                            terminationMessagePolicy:
                              type: string
                            tty:
                              type: boolean
                            volumeDevices:
                              items:
                                properties:
                                  devicePath:
                                    type: string
                                  name:
                                    type: string
                                required:
                                - devicePath
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - devicePath
                              x-kubernetes-list-type: map
                            volumeMounts:
                              items:
                                properties:
                                  bindMountOptions:
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: set
                                  mountPath:
                                    type: string
                                  mountPropagation:
                                    type: string
                                  name:
                                    type: string
                                  readOnly:
                                    type: boolean
                                  recursiveReadOnly:
                                    type: string
                                  subPath:
                                    type: string
                                  subPathExpr:
                                    type: string
                                required:
                                - mountPath
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - mountPath
                              x-kubernetes-list-type: map
                            workingDir:
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      dnsConfig:
                        description: |-
                          PodDNSConfig defines the DNS parameters of a pod in addition to
                          those generated from DNSPolicy.
                        properties:
                          nameservers:
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                          options:
                            items:
                              properties:
                                name:
                                  type: string
                                value:
                                  type: string
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          searches:
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      dnsPolicy:
                        description: DNSPolicy defines how a pod's DNS will be configured.
                        type: string
                      hostAliases:
                        items:
                          properties:
                            hostnames:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            ip:
                              type: string
                          required:
                          - ip
                          type: object
                        type: array
                      imagePullSecrets:
                        items:
                          properties:
                            name:
                              default: ""
                              type: string
                          type: object
                          x-kubernetes-map-type: atomic
                        type: array
                      initContainers:
                        items:
                          properties:
                            args:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            command:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            env:
                              items:
                                properties:
                                  name:
                                    type: string
                                  value:
                                    type: string
                                  valueFrom:
                                    properties:
                                      configMapKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            default: ""
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - key
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fieldRef:
                                        properties:
                                          apiVersion:
                                            type: string
                                          fieldPath:
                                            type: string
                                        required:
                                        - fieldPath
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fileKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          optional:
                                            default: false
                                            type: boolean
                                          path:
                                            type: string
                                          volumeName:
                                            type: string
                                        required:
                                        - key
                                        - path
                                        - volumeName
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      resourceFieldRef:
                                        properties:
                                          containerName:
                                            type: string
                                          divisor:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            maxLength: 64
                                            pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                                            x-kubernetes-int-or-string: true
                                          resource:
                                            type: string
                                        required:
                                        - resource
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            default: ""
                                            type: string
                                          optional:
                                            type: boolean
                                        required:
                                        - key
                                        type: object
                                        x-kubernetes-map-type: atomic
                                    type: object
                                required:
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - name
                              x-kubernetes-list-type: map
                            envFrom:
                              items:
                                properties:
                                  configMapRef:
                                    properties:
                                      name:
                                        default: ""
                                        type: string
                                      optional:
                                        type: boolean
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  prefix:
                                    type: string
                                  secretRef:
                                    properties:
                                      name:
                                        default: ""
                                        type: string
                                      optional:
                                        type: boolean
                                    type: object
                                    x-kubernetes-map-type: atomic
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            image:
                              type: string
                            imagePullPolicy:
                              type: string
                            lifecycle:
                              properties:
                                postStart:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        path:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    sleep:
                                      properties:
                                        seconds:
                                          format: int64
                                          type: integer
                                      required:
                                      - seconds
                                      type: object
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                  type: object
                                preStop:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        path:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      required:
                                      - port
                                      type: object
                                    sleep:
                                      properties:
                                        seconds:
                                          format: int64
                                          type: integer
                                      required:
                                      - seconds
                                      type: object
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          x-kubernetes-int-or-string: true
                                      required:
                                      - port
                                      type: object
                                  type: object
                                stopSignal:
                                  type: string
                              type: object
                            livenessProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                failureThreshold:
                                  format: int32
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      type: integer
                                    service:
                                      default: ""
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    path:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  type: integer
                                successThreshold:
                                  format: int32
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  type: integer
                              type: object
                            name:
                              type: string
                            ports:
                              items:
                                properties:
                                  containerPort:
                                    format: int32
                                    type: integer
                                  hostIP:
                                    type: string
                                  hostPort:
                                    format: int32
                                    type: integer
                                  name:
                                    type: string
                                  protocol:
                                    default: TCP
                                    type: string
                                required:
                                - containerPort
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - containerPort
                              - protocol
                              x-kubernetes-list-type: map
                            readinessProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                failureThreshold:
                                  format: int32
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      type: integer
                                    service:
                                      default: ""
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    path:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  type: integer
                                successThreshold:
                                  format: int32
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  type: integer
                              type: object
                            resizePolicy:
                              items:
                                properties:
                                  resourceName:
                                    type: string
                                  restartPolicy:
                                    type: string
                                required:
                                - resourceName
                                - restartPolicy
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            resources:
                              properties:
                                claims:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      request:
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
                                  type: object
                                requests:
                                  additionalProperties:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    maxLength: 64
                                    pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                                    x-kubernetes-int-or-string: true
                                  type: object
                              type: object
                            restartPolicy:
                              type: string
                            restartPolicyRules:
                              items:
                                properties:
                                  action:
                                    type: string
                                  exitCodes:
                                    properties:
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          format: int32
                                          type: integer
                                        type: array
                                        x-kubernetes-list-type: set
                                    required:
                                    - operator
                                    type: object
                                required:
                                - action
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            securityContext:
                              properties:
                                allowPrivilegeEscalation:
                                  type: boolean
                                appArmorProfile:
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                  required:
                                  - type
                                  type: object
                                capabilities:
                                  properties:
                                    add:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    drop:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                privileged:
                                  type: boolean
                                procMount:
                                  type: string
                                readOnlyRootFilesystem:
                                  type: boolean
                                runAsGroup:
                                  format: int64
                                  type: integer
                                runAsNonRoot:
                                  type: boolean
                                runAsUser:
                                  format: int64
                                  type: integer
                                seLinuxOptions:
                                  properties:
                                    level:
                                      type: string
                                    role:
                                      type: string
                                    type:
                                      type: string
                                    user:
                                      type: string
                                  type: object
                                seccompProfile:
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                  required:
                                  - type
                                  type: object
                                windowsOptions:
                                  properties:
                                    gmsaCredentialSpec:
                                      type: string
                                    gmsaCredentialSpecName:
                                      type: string
                                    hostProcess:
                                      type: boolean
                                    runAsUserName:
                                      type: string
                                  type: object
                              type: object
                            startupProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                failureThreshold:
                                  format: int32
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      format: int32
                                      type: integer
                                    service:
                                      default: ""
                                      type: string
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    path:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  required:
                                  - port
                                  type: object
                                initialDelaySeconds:
                                  format: int32
                                  type: integer
                                periodSeconds:
                                  format: int32
                                  type: integer
                                successThreshold:
                                  format: int32
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                terminationGracePeriodSeconds:
                                  format: int64
                                  type: integer
                                timeoutSeconds:
                                  format: int32
                                  type: integer
                              type: object
                            stdin:
                              type: boolean
                            stdinOnce:
                              type: boolean
                            terminationMessagePath:
                              type: string
                            terminationMessagePolicy:
                              type: string
                            tty:
                              type: boolean
                            volumeDevices:
                              items:
                                properties:
                                  devicePath:
                                    type: string
                                  name:
                                    type: string
                                required:
                                - devicePath
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - devicePath
                              x-kubernetes-list-type: map
                            volumeMounts:
                              items:
                                properties:
                                  bindMountOptions:
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: set
                                  mountPath:
                                    type: string
                                  mountPropagation:
                                    type: string
                                  name:
                                    type: string
                                  readOnly:
                                    type: boolean
                                  recursiveReadOnly:
                                    type: string
                                  subPath:
                                    type: string
                                  subPathExpr:
                                    type: string
                                required:
                                - mountPath
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - mountPath
                              x-kubernetes-list-type: map
                            workingDir:
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      nodeSelector:
                        additionalProperties:
                          type: string
                        type: object
                      priorityClassName:
                        type: string
                      runtimeClassName:
                        type: string
                      schedulerName:
                        type: string
                      securityContext:
                        description: |-
                          PodSecurityContext holds pod-level security attributes and common container settings.
                          Some fields are also present in container.securityContext.  Field values of
                          container.securityContext take precedence over field values of PodSecurityContext.
                        properties:
                          appArmorProfile:
                            properties:
                              localhostProfile:
                                type: string
                              type:
                                type: string
                            required:
                            - type
                            type: object
                          fsGroup:
                            format: int64
                            type: integer
                          fsGroupChangePolicy:
                            type: string
                          runAsGroup:
                            format: int64
                            type: integer
                          runAsNonRoot:
                            type: boolean
                          runAsUser:
                            format: int64
                            type: integer
                          seLinuxChangePolicy:
                            type: string
                          seLinuxOptions:
                            properties:
                              level:
                                type: string
                              role:
                                type: string
                              type:
                                type: string
                              user:
                                type: string
                            type: object
                          seccompProfile:
                            properties:
                              localhostProfile:
                                type: string
                              type:
                                type: string
                            required:
                            - type
                            type: object
                          supplementalGroups:
                            items:
                              format: int64
                              type: integer
                            type: array
                            x-kubernetes-list-type: atomic
                          supplementalGroupsPolicy:
                            type: string
                          sysctls:
                            items:
                              properties:
                                name:
                                  type: string
                                value:
                                  type: string
                              required:
                              - name
                              - value
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          windowsOptions:
                            properties:
                              gmsaCredentialSpec:
                                type: string
                              gmsaCredentialSpecName:
                                type: string
                              hostProcess:
                                type: boolean
                              runAsUserName:
                                type: string
                            type: object
                        type: object
                      serviceAccountName:
                        type: string
                      shareProcessNamespace:
                        type: boolean
                      terminationGracePeriodSeconds:
                        format: int64
                        type: integer
                      tolerations:
                        items:
                          properties:
                            effect:
                              type: string
                            key:
                              type: string
                            operator:
                              type: string
                            tolerationSeconds:
                              format: int64
                              type: integer
                            value:
                              type: string
                          type: object
                        type: array
                      topologySpreadConstraints:
                        items:
                          properties:
                            labelSelector:
                              properties:
                                matchExpressions:
                                  items:
                                    properties:
                                      key:
                                        type: string
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                            matchLabelKeys:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            maxSkew:
                              format: int32
                              type: integer
                            minDomains:
                              format: int32
                              type: integer
                            nodeAffinityPolicy:
                              type: string
                            nodeTaintsPolicy:
                              type: string
                            topologyKey:
                              type: string
                            whenUnsatisfiable:
                              type: string
                          required:
                          - maxSkew
                          - topologyKey
                          - whenUnsatisfiable
                          type: object
                        type: array
                      volumes:
                        items:
                          properties:
                            awsElasticBlockStore:
                              properties:
                                fsType:
                                  type: string
                                partition:
                                  format: int32
                                  type: integer
                                readOnly:
                                  type: boolean
                                volumeID:
                                  type: string
                              required:
                              - volumeID
                              type: object
                            azureDisk:
                              properties:
                                cachingMode:
                                  type: string
                                diskName:
                                  type: string
                                diskURI:
                                  type: string
                                fsType:
                                  default: ext4
                                  type: string
                                kind:
                                  type: string
                                readOnly:
                                  default: false
                                  type: boolean
                              required:
                              - diskName
                              - diskURI
                              type: object
                            azureFile:
                              properties:
                                readOnly:
                                  type: boolean
                                secretName:
                                  type: string
                                shareName:
                                  type: string
                              required:
                              - secretName
                              - shareName
                              type: object
                            cephfs:
                              properties:
                                monitors:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                path:
                                  type: string
                                readOnly:
                                  type: boolean
                                secretFile:
                                  type: string
                                secretRef:
                                  properties:
                                    name:
                                      default: ""
                                      type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                user:
                                  type: string
                              required:
                              - monitors
                              type: object
                            cinder:
                              properties:
                                fsType:
                                  type: string
                                readOnly:
                                  type: boolean
                                secretRef:
                                  properties:
                                    name:
                                      default: ""
                                      type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                volumeID:
                                  type: string
                              required:
                              - volumeID
                              type: object
                            configMap:
                              properties:
                                defaultMode:
                                  format: int32
                                  type: integer
                                defaultUser:
                                  format: int64
                                  type: integer
                                items:
                                  items:
                                    properties:
                                      key:
                                        type: string
                                      mode:
                                        format: int32
                                        type: integer
                                      path:
                                        type: string
                                      user:
                                        format: int64
                                        type: integer
                                    required:
                                    - key
                                    - path
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                name:
                                  default: ""
                                  type: string
                                optional:
                                  type: boolean
                              type: object
                              x-kubernetes-map-type: atomic
                            csi:
                              properties:
                                driver:
                                  type: string
                                fsType:
                                  type: string
                                nodePublishSecretRef:
                                  properties:
                                    name:
                                      default: ""
                                      type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                readOnly:
                                  type: boolean
                                volumeAttributes:
                                  additionalProperties:
                                    type: string
                                  type: object
                              required:
                              - driver
                              type: object
                            downwardAPI:
                              properties:
                                defaultMode:
                                  format: int32
                                  type: integer
                                defaultUser:
                                  format: int64
                                  type: integer
                                items:
                                  items:
                                    properties:
                                      fieldRef:
                                        properties:
                                          apiVersion:
                                            type: string
                                          fieldPath:
                                            type: string
                                        required:
                                        - fieldPath
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      mode:
                                        format: int32
                                        type: integer
                                      path:
                                        type: string
                                      resourceFieldRef:
                                        properties:
                                          containerName:
                                            type: string
                                          divisor:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            maxLength: 64
                                            pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                                            x-kubernetes-int-or-string: true
                                          resource:
                                            type: string
                                        required:
                                        - resource
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      user:
                                        format: int64
                                        type: integer
                                    required:
                                    - path
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                            emptyDir:
                              properties:
                                medium:
                                  type: string
                                mode:
                                  format: int32
                                  type: integer
                                sizeLimit:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  maxLength: 64
                                  pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                                  x-kubernetes-int-or-string: true
                              type: object
                            ephemeral:
                              properties:
                                volumeClaimTemplate:
                                  properties:
                                    metadata:
                                      properties:
                                        annotations:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        finalizers:
                                          items:
                                            type: string
                                          type: array
                                        labels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        name:
                                          type: string
                                        namespace:
                                          type: string
                                      type: object
                                    spec:
                                      properties:
                                        accessModes:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        dataSource:
                                          properties:
                                            apiGroup:
                                              type: string
                                            kind:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - kind
                                          - name
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        dataSourceRef:
                                          properties:
                                            apiGroup:
                                              type: string
                                            kind:
                                              type: string
                                            name:
                                              type: string
                                            namespace:
                                              type: string
                                          required:
                                          - kind
                                          - name
                                          type: object
                                        resources:
                                          properties:
                                            limits:
                                              additionalProperties:
                                                anyOf:
                                                - type: integer
                                                - type: string
                                                maxLength: 64
                                                pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                                                x-kubernetes-int-or-string: true
                                              type: object
                                            requests:
                                              additionalProperties:
                                                anyOf:
                                                - type: integer
                                                - type: string
                                                maxLength: 64
                                                pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                                                x-kubernetes-int-or-string: true
                                              type: object
                                          type: object
                                        selector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        storageClassName:
                                          type: string
                                        volumeAttributesClassName:
                                          type: string
                                        volumeMode:
                                          type: string
                                        volumeName:
                                          type: string
                                      type: object
                                  required:
                                  - spec
                                  type: object
                              type: object
                            fc:
                              properties:
                                fsType:
                                  type: string
                                lun:
                                  format: int32
                                  type: integer
                                readOnly:
                                  type: boolean
                                targetWWNs:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                wwids:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                            flexVolume:
                              properties:
                                driver:
                                  type: string
                                fsType:
                                  type: string
                                options:
                                  additionalProperties:
                                    type: string
                                  type: object
                                readOnly:
                                  type: boolean
                                secretRef:
                                  properties:
                                    name:
                                      default: ""
                                      type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                              required:
                              - driver
                              type: object
                            flocker:
                              properties:
                                datasetName:
                                  type: string
                                datasetUUID:
                                  type: string
                              type: object
                            gcePersistentDisk:
                              properties:
                                fsType:
                                  type: string
                                partition:
                                  format: int32
                                  type: integer
                                pdName:
                                  type: string
                                readOnly:
                                  type: boolean
                              required:
                              - pdName
                              type: object
                            gitRepo:
                              properties:
                                directory:
                                  type: string
                                repository:
                                  type: string
                                revision:
                                  type: string
                              required:
                              - repository
                              type: object
                            glusterfs:
                              properties:
                                endpoints:
                                  type: string
                                path:
                                  type: string
                                readOnly:
                                  type: boolean
                              required:
                              - endpoints
                              - path
                              type: object
                            hostPath:
                              properties:
                                path:
                                  type: string
                                type:
                                  type: string
                              required:
                              - path
                              type: object
                            image:
                              properties:
                                pullPolicy:
                                  type: string
                                reference:
                                  type: string
                              type: object
                            iscsi:
                              properties:
                                chapAuthDiscovery:
                                  type: boolean
                                chapAuthSession:
                                  type: boolean
                                fsType:
                                  type: string
                                initiatorName:
                                  type: string
                                iqn:
                                  type: string
                                iscsiInterface:
                                  default: default
                                  type: string
                                lun:
                                  format: int32
                                  type: integer
                                portals:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                readOnly:
                                  type: boolean
                                secretRef:
                                  properties:
                                    name:
                                      default: ""
                                      type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                targetPortal:
                                  type: string
                              required:
                              - iqn
                              - lun
                              - targetPortal
                              type: object
                            name:
                              type: string
                            nfs:
                              properties:
                                path:
                                  type: string
                                readOnly:
                                  type: boolean
                                server:
                                  type: string
                              required:
                              - path
                              - server
                              type: object
                            persistentVolumeClaim:
                              properties:
                                claimName:
                                  type: string
                                readOnly:
                                  type: boolean
                              required:
                              - claimName
                              type: object
                            photonPersistentDisk:
                              properties:
                                fsType:
                                  type: string
                                pdID:
                                  type: string
                              required:
                              - pdID
                              type: object
                            portworxVolume:
                              properties:
                                fsType:
                                  type: string
                                readOnly:
                                  type: boolean
                                volumeID:
                                  type: string
                              required:
                              - volumeID
                              type: object
                            projected:
                              properties:
                                defaultMode:
                                  format: int32
                                  type: integer
                                defaultUser:
                                  format: int64
                                  type: integer
                                sources:
                                  items:
                                    properties:
                                      clusterTrustBundle:
                                        properties:
                                          labelSelector:
                                            properties:
                                              matchExpressions:
                                                items:
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      items:
                                                        type: string
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                  required:
                                                  - key
                                                  - operator
                                                  type: object
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              matchLabels:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                          path:
                                            type: string
                                          signerName:
                                            type: string
                                          user:
                                            format: int64
                                            type: integer
                                        required:
                                        - path
                                        type: object
                                      configMap:
                                        properties:
                                          items:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                mode:
                                                  format: int32
                                                  type: integer
                                                path:
                                                  type: string
                                                user:
                                                  format: int64
                                                  type: integer
                                              required:
                                              - key
                                              - path
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          name:
                                            default: ""
                                            type: string
                                          optional:
                                            type: boolean
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      downwardAPI:
                                        properties:
                                          items:
                                            items:
                                              properties:
                                                fieldRef:
                                                  properties:
                                                    apiVersion:
                                                      type: string
                                                    fieldPath:
                                                      type: string
                                                  required:
                                                  - fieldPath
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                mode:
                                                  format: int32
                                                  type: integer
                                                path:
                                                  type: string
                                                resourceFieldRef:
                                                  properties:
                                                    containerName:
                                                      type: string
                                                    divisor:
                                                      anyOf:
                                                      - type: integer
                                                      - type: string
                                                      maxLength: 64
                                                      pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                                                      x-kubernetes-int-or-string: true
                                                    resource:
                                                      type: string
                                                  required:
                                                  - resource
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                user:
                                                  format: int64
                                                  type: integer
                                              required:
                                              - path
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        type: object
                                      podCertificate:
                                        properties:
                                          certificateChainPath:
                                            type: string
                                          credentialBundlePath:
                                            type: string
                                          keyPath:
                                            type: string
                                          keyType:
                                            type: string
                                          maxExpirationSeconds:
                                            format: int32
                                            type: integer
                                          signerName:
                                            type: string
                                          user:
                                            format: int64
                                            type: integer
                                          userAnnotations:
                                            additionalProperties:
                                              type: string
                                            type: object
                                        required:
                                        - keyType
                                        - signerName
                                        type: object
                                      secret:
                                        properties:
                                          items:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                mode:
                                                  format: int32
                                                  type: integer
                                                path:
                                                  type: string
                                                user:
                                                  format: int64
                                                  type: integer
                                              required:
                                              - key
                                              - path
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          name:
                                            default: ""
                                            type: string
                                          optional:
                                            type: boolean
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      serviceAccountToken:
                                        properties:
                                          audience:
                                            type: string
                                          expirationSeconds:
                                            format: int64
                                            type: integer
                                          path:
                                            type: string
                                          user:
                                            format: int64
                                            type: integer
                                        required:
                                        - path
                                        type: object
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                            quobyte:
                              properties:
                                group:
                                  type: string
                                readOnly:
                                  type: boolean
                                registry:
                                  type: string
                                tenant:
                                  type: string
                                user:
                                  type: string
                                volume:
                                  type: string
                              required:
                              - registry
                              - volume
                              type: object
                            rbd:
                              properties:
                                fsType:
                                  type: string
                                image:
                                  type: string
                                keyring:
                                  default: /etc/ceph/keyring
                                  type: string
                                monitors:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                pool:
                                  default: rbd
                                  type: string
                                readOnly:
                                  type: boolean
                                secretRef:
                                  properties:
                                    name:
                                      default: ""
                                      type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                user:
                                  default: admin
                                  type: string
                              required:
                              - image
                              - monitors
                              type: object
                            scaleIO:
                              properties:
                                fsType:
                                  default: xfs
                                  type: string
                                gateway:
                                  type: string
                                protectionDomain:
                                  type: string
                                readOnly:
                                  type: boolean
                                secretRef:
                                  properties:
                                    name:
                                      default: ""
                                      type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                sslEnabled:
                                  type: boolean
                                storageMode:
                                  default: ThinProvisioned
                                  type: string
                                storagePool:
                                  type: string
                                system:
                                  type: string
                                volumeName:
                                  type: string
                              required:
                              - gateway
                              - secretRef
                              - system
                              type: object
                            secret:
                              properties:
                                defaultMode:
                                  format: int32
                                  type: integer
                                defaultUser:
                                  format: int64
                                  type: integer
                                items:
                                  items:
                                    properties:
                                      key:
                                        type: string
                                      mode:
                                        format: int32
                                        type: integer
                                      path:
                                        type: string
                                      user:
                                        format: int64
                                        type: integer
                                    required:
                                    - key
                                    - path
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                optional:
                                  type: boolean
                                secretName:
                                  type: string
                              type: object
                            storageos:
                              properties:
                                fsType:
                                  type: string
                                readOnly:
                                  type: boolean
                                secretRef:
                                  properties:
                                    name:
                                      default: ""
                                      type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                volumeName:
                                  type: string
                                volumeNamespace:
                                  type: string
                              type: object
                            vsphereVolume:
                              properties:
                                fsType:
                                  type: string
                                storagePolicyID:
                                  type: string
                                storagePolicyName:
                                  type: string
                                volumePath:
                                  type: string
                              required:
                              - volumePath
                              type: object
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                    type: object
                type: object
              processes:
                description: Processes are the members, by class. Each runs one fdbserver.
                properties:
                  log:
                    description: Log members make commits durable. By default there
                      are 1, 3 or 5.
                    properties:
                      config:
                        description: Config holds knobs, which take the place of the
                          cluster's of the same name.
                        maxProperties: 256
                        properties:
                          tls_cert_refresh_delay_seconds:
                            description: 'Refused: Theseus manages this setting.'
                            x-kubernetes-preserve-unknown-fields: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        x-kubernetes-validations:
                        - fieldPath: .tls_cert_refresh_delay_seconds
                          message: 'Theseus manages this setting: remove it'
                          reason: FieldValueForbidden
                          rule: '!has(dyn(self).tls_cert_refresh_delay_seconds)'
                      count:
                        format: int32
                        maximum: 500
                        minimum: 1
                        type: integer
                      resources:
                        description: Resources take the place of the cluster's of
                          the same name.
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
                        x-kubernetes-validations:
                        - fieldPath: .requests.cpu
                          message: must be zero or more, written like 512Mi for memory
                            or 500m for cpu
                          rule: '!has(self.requests) || !has(self.requests.cpu) ||
                            (type(self.requests[''cpu'']) == int || !self.requests[''cpu''].matches(''[eE].?[0-9]{3}'')
                            && isQuantity(self.requests[''cpu''])) && sign((type(self.requests[''cpu''])
                            == int ? quantity(''0'').add(int(self.requests[''cpu'']))
                            : quantity(self.requests[''cpu'']))) >= 0'
                        - fieldPath: .limits.cpu
                          message: must be zero or more, written like 512Mi for memory
                            or 500m for cpu
                          rule: '!has(self.limits) || !has(self.limits.cpu) || (type(self.limits[''cpu''])
                            == int || !self.limits[''cpu''].matches(''[eE].?[0-9]{3}'')
                            && isQuantity(self.limits[''cpu''])) && sign((type(self.limits[''cpu''])
                            == int ? quantity(''0'').add(int(self.limits[''cpu'']))
                            : quantity(self.limits[''cpu'']))) >= 0'
                        - fieldPath: .requests.cpu
                          message: 'is above the limit: lower the request, or raise
                            the limit'
                          rule: '!has(self.requests) || !has(self.requests.cpu) ||
                            !has(self.limits) || !has(self.limits.cpu) || !(type(self.requests[''cpu''])
                            == int || !self.requests[''cpu''].matches(''[eE].?[0-9]{3}'')
                            && isQuantity(self.requests[''cpu''])) || !(type(self.limits[''cpu''])
                            == int || !self.limits[''cpu''].matches(''[eE].?[0-9]{3}'')
                            && isQuantity(self.limits[''cpu''])) || (type(self.requests[''cpu''])
                            == int ? quantity(''0'').add(int(self.requests[''cpu'']))
                            : quantity(self.requests[''cpu''])).compareTo((type(self.limits[''cpu''])
                            == int ? quantity(''0'').add(int(self.limits[''cpu'']))
                            : quantity(self.limits[''cpu'']))) <= 0'
                        - fieldPath: .requests.memory
                          message: must be zero or more, written like 512Mi for memory
                            or 500m for cpu
                          rule: '!has(self.requests) || !has(self.requests.memory)
                            || (type(self.requests[''memory'']) == int || !self.requests[''memory''].matches(''[eE].?[0-9]{3}'')
                            && isQuantity(self.requests[''memory''])) && sign((type(self.requests[''memory''])
                            == int ? quantity(''0'').add(int(self.requests[''memory'']))
                            : quantity(self.requests[''memory'']))) >= 0'
                        - fieldPath: .limits.memory
                          message: must be zero or more, written like 512Mi for memory
                            or 500m for cpu
                          rule: '!has(self.limits) || !has(self.limits.memory) ||
                            (type(self.limits[''memory'']) == int || !self.limits[''memory''].matches(''[eE].?[0-9]{3}'')
                            && isQuantity(self.limits[''memory''])) && sign((type(self.limits[''memory''])
                            == int ? quantity(''0'').add(int(self.limits[''memory'']))
                            : quantity(self.limits[''memory'']))) >= 0'
                        - fieldPath: .requests.memory
                          message: 'is above the limit: lower the request, or raise
                            the limit'
                          rule: '!has(self.requests) || !has(self.requests.memory)
                            || !has(self.limits) || !has(self.limits.memory) || !(type(self.requests[''memory''])
                            == int || !self.requests[''memory''].matches(''[eE].?[0-9]{3}'')
                            && isQuantity(self.requests[''memory''])) || !(type(self.limits[''memory''])
                            == int || !self.limits[''memory''].matches(''[eE].?[0-9]{3}'')
                            && isQuantity(self.limits[''memory''])) || (type(self.requests[''memory''])
                            == int ? quantity(''0'').add(int(self.requests[''memory'']))
                            : quantity(self.requests[''memory''])).compareTo((type(self.limits[''memory''])
                            == int ? quantity(''0'').add(int(self.limits[''memory'']))
                            : quantity(self.limits[''memory'']))) <= 0'
                      storage:
                        description: Storage gives another size, and another class
                          if it names one.
                        properties:
                          size:
                            anyOf:
                            - type: integer
                            - type: string
                            description: Size can grow but not shrink.
                            maxLength: 64
                            pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                            x-kubernetes-int-or-string: true
                            x-kubernetes-validations:
                            - message: must be above zero and at most 1Pi, written
                                like 10Gi
                              rule: '(type(self) == int || !self.matches(''[eE].?[0-9]{3}'')
                                && isQuantity(self)) && sign((type(self) == int ?
                                quantity(''0'').add(int(self)) : quantity(self)))
                                > 0 && (type(self) == int ? quantity(''0'').add(int(self))
                                : quantity(self)).compareTo(quantity(''1Pi'')) <=
                                0'
                            - message: 'a volume cannot shrink: keep the size, or
                                raise it'
                              rule: '!(type(oldSelf) == int || !oldSelf.matches(''[eE].?[0-9]{3}'')
                                && isQuantity(oldSelf)) || !(type(self) == int ||
                                !self.matches(''[eE].?[0-9]{3}'') && isQuantity(self))
                                || (type(oldSelf) == int ? quantity(''0'').add(int(oldSelf))
                                : quantity(oldSelf)).compareTo((type(self) == int
                                ? quantity(''0'').add(int(self)) : quantity(self)))
                                <= 0'
                          storageClassName:
                            description: StorageClassName is by default the Kubernetes
                              cluster's default class.
                            maxLength: 253
                            pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                            type: string
                        required:
                        - size
                        type: object
                    type: object
                  stateless:
                    description: Stateless members have all other roles, and no volume.
                      By default there are 1, 3 or 5.
                    properties:
                      config:
                        description: Config holds knobs, which take the place of the
                          cluster's of the same name.
                        maxProperties: 256
                        properties:
                          tls_cert_refresh_delay_seconds:
                            description: 'Refused: Theseus manages this setting.'
                            x-kubernetes-preserve-unknown-fields: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        x-kubernetes-validations:
                        - fieldPath: .tls_cert_refresh_delay_seconds
                          message: 'Theseus manages this setting: remove it'
                          reason: FieldValueForbidden
                          rule: '!has(dyn(self).tls_cert_refresh_delay_seconds)'
                      count:
                        format: int32
                        maximum: 500
                        minimum: 1
                        type: integer
                      resources:
                        description: Resources take the place of the cluster's of
                          the same name.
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
                        x-kubernetes-validations:
                        - fieldPath: .requests.cpu
                          message: must be zero or more, written like 512Mi for memory
                            or 500m for cpu
                          rule: '!has(self.requests) || !has(self.requests.cpu) ||
                            (type(self.requests[''cpu'']) == int || !self.requests[''cpu''].matches(''[eE].?[0-9]{3}'')
                            && isQuantity(self.requests[''cpu''])) && sign((type(self.requests[''cpu''])
                            == int ? quantity(''0'').add(int(self.requests[''cpu'']))
                            : quantity(self.requests[''cpu'']))) >= 0'
                        - fieldPath: .limits.cpu
                          message: must be zero or more, written like 512Mi for memory
                            or 500m for cpu
                          rule: '!has(self.limits) || !has(self.limits.cpu) || (type(self.limits[''cpu''])
                            == int || !self.limits[''cpu''].matches(''[eE].?[0-9]{3}'')
                            && isQuantity(self.limits[''cpu''])) && sign((type(self.limits[''cpu''])
                            == int ? quantity(''0'').add(int(self.limits[''cpu'']))
                            : quantity(self.limits[''cpu'']))) >= 0'
                        - fieldPath: .requests.cpu
                          message: 'is above the limit: lower the request, or raise
                            the limit'
                          rule: '!has(self.requests) || !has(self.requests.cpu) ||
                            !has(self.limits) || !has(self.limits.cpu) || !(type(self.requests[''cpu''])
                            == int || !self.requests[''cpu''].matches(''[eE].?[0-9]{3}'')
                            && isQuantity(self.requests[''cpu''])) || !(type(self.limits[''cpu''])
                            == int || !self.limits[''cpu''].matches(''[eE].?[0-9]{3}'')
                            && isQuantity(self.limits[''cpu''])) || (type(self.requests[''cpu''])
                            == int ? quantity(''0'').add(int(self.requests[''cpu'']))
                            : quantity(self.requests[''cpu''])).compareTo((type(self.limits[''cpu''])
                            == int ? quantity(''0'').add(int(self.limits[''cpu'']))
                            : quantity(self.limits[''cpu'']))) <= 0'
                        - fieldPath: .requests.memory
                          message: must be zero or more, written like 512Mi for memory
                            or 500m for cpu
                          rule: '!has(self.requests) || !has(self.requests.memory)
                            || (type(self.requests[''memory'']) == int || !self.requests[''memory''].matches(''[eE].?[0-9]{3}'')
                            && isQuantity(self.requests[''memory''])) && sign((type(self.requests[''memory''])
                            == int ? quantity(''0'').add(int(self.requests[''memory'']))
                            : quantity(self.requests[''memory'']))) >= 0'
                        - fieldPath: .limits.memory
                          message: must be zero or more, written like 512Mi for memory
                            or 500m for cpu
                          rule: '!has(self.limits) || !has(self.limits.memory) ||
                            (type(self.limits[''memory'']) == int || !self.limits[''memory''].matches(''[eE].?[0-9]{3}'')
                            && isQuantity(self.limits[''memory''])) && sign((type(self.limits[''memory''])
                            == int ? quantity(''0'').add(int(self.limits[''memory'']))
                            : quantity(self.limits[''memory'']))) >= 0'
                        - fieldPath: .requests.memory
                          message: 'is above the limit: lower the request, or raise
                            the limit'
                          rule: '!has(self.requests) || !has(self.requests.memory)
                            || !has(self.limits) || !has(self.limits.memory) || !(type(self.requests[''memory''])
                            == int || !self.requests[''memory''].matches(''[eE].?[0-9]{3}'')
                            && isQuantity(self.requests[''memory''])) || !(type(self.limits[''memory''])
                            == int || !self.limits[''memory''].matches(''[eE].?[0-9]{3}'')
                            && isQuantity(self.limits[''memory''])) || (type(self.requests[''memory''])
                            == int ? quantity(''0'').add(int(self.requests[''memory'']))
                            : quantity(self.requests[''memory''])).compareTo((type(self.limits[''memory''])
                            == int ? quantity(''0'').add(int(self.limits[''memory'']))
                            : quantity(self.limits[''memory'']))) <= 0'
                    type: object
                  storage:
                    description: Storage members hold the data. By default there are
                      1, 3 or 5, by the redundancy.
                    properties:
                      config:
                        description: Config holds knobs, which take the place of the
                          cluster's of the same name.
                        maxProperties: 256
                        properties:
                          tls_cert_refresh_delay_seconds:
                            description: 'Refused: Theseus manages this setting.'
                            x-kubernetes-preserve-unknown-fields: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        x-kubernetes-validations:
                        - fieldPath: .tls_cert_refresh_delay_seconds
                          message: 'Theseus manages this setting: remove it'
                          reason: FieldValueForbidden
                          rule: '!has(dyn(self).tls_cert_refresh_delay_seconds)'
                      count:
                        format: int32
                        maximum: 500
                        minimum: 1
                        type: integer
                      resources:
                        description: Resources take the place of the cluster's of
                          the same name.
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
                        x-kubernetes-validations:
                        - fieldPath: .requests.cpu
                          message: must be zero or more, written like 512Mi for memory
                            or 500m for cpu
                          rule: '!has(self.requests) || !has(self.requests.cpu) ||
                            (type(self.requests[''cpu'']) == int || !self.requests[''cpu''].matches(''[eE].?[0-9]{3}'')
                            && isQuantity(self.requests[''cpu''])) && sign((type(self.requests[''cpu''])
                            == int ? quantity(''0'').add(int(self.requests[''cpu'']))
                            : quantity(self.requests[''cpu'']))) >= 0'
                        - fieldPath: .limits.cpu
                          message: must be zero or more, written like 512Mi for memory
                            or 500m for cpu
                          rule: '!has(self.limits) || !has(self.limits.cpu) || (type(self.limits[''cpu''])
                            == int || !self.limits[''cpu''].matches(''[eE].?[0-9]{3}'')
                            && isQuantity(self.limits[''cpu''])) && sign((type(self.limits[''cpu''])
                            == int ? quantity(''0'').add(int(self.limits[''cpu'']))
                            : quantity(self.limits[''cpu'']))) >= 0'
                        - fieldPath: .requests.cpu
                          message: 'is above the limit: lower the request, or raise
                            the limit'
                          rule: '!has(self.requests) || !has(self.requests.cpu) ||
                            !has(self.limits) || !has(self.limits.cpu) || !(type(self.requests[''cpu''])
                            == int || !self.requests[''cpu''].matches(''[eE].?[0-9]{3}'')
                            && isQuantity(self.requests[''cpu''])) || !(type(self.limits[''cpu''])
                            == int || !self.limits[''cpu''].matches(''[eE].?[0-9]{3}'')
                            && isQuantity(self.limits[''cpu''])) || (type(self.requests[''cpu''])
                            == int ? quantity(''0'').add(int(self.requests[''cpu'']))
                            : quantity(self.requests[''cpu''])).compareTo((type(self.limits[''cpu''])
                            == int ? quantity(''0'').add(int(self.limits[''cpu'']))
                            : quantity(self.limits[''cpu'']))) <= 0'
                        - fieldPath: .requests.memory
                          message: must be zero or more, written like 512Mi for memory
                            or 500m for cpu
                          rule: '!has(self.requests) || !has(self.requests.memory)
                            || (type(self.requests[''memory'']) == int || !self.requests[''memory''].matches(''[eE].?[0-9]{3}'')
                            && isQuantity(self.requests[''memory''])) && sign((type(self.requests[''memory''])
                            == int ? quantity(''0'').add(int(self.requests[''memory'']))
                            : quantity(self.requests[''memory'']))) >= 0'
                        - fieldPath: .limits.memory
                          message: must be zero or more, written like 512Mi for memory
                            or 500m for cpu
                          rule: '!has(self.limits) || !has(self.limits.memory) ||
                            (type(self.limits[''memory'']) == int || !self.limits[''memory''].matches(''[eE].?[0-9]{3}'')
                            && isQuantity(self.limits[''memory''])) && sign((type(self.limits[''memory''])
                            == int ? quantity(''0'').add(int(self.limits[''memory'']))
                            : quantity(self.limits[''memory'']))) >= 0'
                        - fieldPath: .requests.memory
                          message: 'is above the limit: lower the request, or raise
                            the limit'
                          rule: '!has(self.requests) || !has(self.requests.memory)
                            || !has(self.limits) || !has(self.limits.memory) || !(type(self.requests[''memory''])
                            == int || !self.requests[''memory''].matches(''[eE].?[0-9]{3}'')
                            && isQuantity(self.requests[''memory''])) || !(type(self.limits[''memory''])
                            == int || !self.limits[''memory''].matches(''[eE].?[0-9]{3}'')
                            && isQuantity(self.limits[''memory''])) || (type(self.requests[''memory''])
                            == int ? quantity(''0'').add(int(self.requests[''memory'']))
                            : quantity(self.requests[''memory''])).compareTo((type(self.limits[''memory''])
                            == int ? quantity(''0'').add(int(self.limits[''memory'']))
                            : quantity(self.limits[''memory'']))) <= 0'
                      storage:
                        description: Storage gives another size, and another class
                          if it names one.
                        properties:
                          size:
                            anyOf:
                            - type: integer
                            - type: string
                            description: Size can grow but not shrink.
                            maxLength: 64
                            pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                            x-kubernetes-int-or-string: true
                            x-kubernetes-validations:
                            - message: must be above zero and at most 1Pi, written
                                like 10Gi
                              rule: '(type(self) == int || !self.matches(''[eE].?[0-9]{3}'')
                                && isQuantity(self)) && sign((type(self) == int ?
                                quantity(''0'').add(int(self)) : quantity(self)))
                                > 0 && (type(self) == int ? quantity(''0'').add(int(self))
                                : quantity(self)).compareTo(quantity(''1Pi'')) <=
                                0'
                            - message: 'a volume cannot shrink: keep the size, or
                                raise it'
                              rule: '!(type(oldSelf) == int || !oldSelf.matches(''[eE].?[0-9]{3}'')
                                && isQuantity(oldSelf)) || !(type(self) == int ||
                                !self.matches(''[eE].?[0-9]{3}'') && isQuantity(self))
                                || (type(oldSelf) == int ? quantity(''0'').add(int(oldSelf))
                                : quantity(oldSelf)).compareTo((type(self) == int
                                ? quantity(''0'').add(int(self)) : quantity(self)))
                                <= 0'
                          storageClassName:
                            description: StorageClassName is by default the Kubernetes
                              cluster's default class.
                            maxLength: 253
                            pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                            type: string
                        required:
                        - size
                        type: object
                    type: object
                type: object
              redundancy:
                default: double
                description: Redundancy keeps one, two or three copies, each in a
                  fault domain of its own.
                enum:
                - single
                - double
                - triple
                maxLength: 6
                type: string
              resources:
                description: Resources are those of the server's container.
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
                x-kubernetes-validations:
                - fieldPath: .requests.cpu
                  message: must be zero or more, written like 512Mi for memory or
                    500m for cpu
                  rule: '!has(self.requests) || !has(self.requests.cpu) || (type(self.requests[''cpu''])
                    == int || !self.requests[''cpu''].matches(''[eE].?[0-9]{3}'')
                    && isQuantity(self.requests[''cpu''])) && sign((type(self.requests[''cpu''])
                    == int ? quantity(''0'').add(int(self.requests[''cpu''])) : quantity(self.requests[''cpu''])))
                    >= 0'
                - fieldPath: .limits.cpu
                  message: must be zero or more, written like 512Mi for memory or
                    500m for cpu
                  rule: '!has(self.limits) || !has(self.limits.cpu) || (type(self.limits[''cpu''])
                    == int || !self.limits[''cpu''].matches(''[eE].?[0-9]{3}'') &&
                    isQuantity(self.limits[''cpu''])) && sign((type(self.limits[''cpu''])
                    == int ? quantity(''0'').add(int(self.limits[''cpu''])) : quantity(self.limits[''cpu''])))
                    >= 0'
                - fieldPath: .requests.cpu
                  message: 'is above the limit: lower the request, or raise the limit'
                  rule: '!has(self.requests) || !has(self.requests.cpu) || !has(self.limits)
                    || !has(self.limits.cpu) || !(type(self.requests[''cpu'']) ==
                    int || !self.requests[''cpu''].matches(''[eE].?[0-9]{3}'') &&
                    isQuantity(self.requests[''cpu''])) || !(type(self.limits[''cpu''])
                    == int || !self.limits[''cpu''].matches(''[eE].?[0-9]{3}'') &&
                    isQuantity(self.limits[''cpu''])) || (type(self.requests[''cpu''])
                    == int ? quantity(''0'').add(int(self.requests[''cpu''])) : quantity(self.requests[''cpu''])).compareTo((type(self.limits[''cpu''])
                    == int ? quantity(''0'').add(int(self.limits[''cpu''])) : quantity(self.limits[''cpu''])))
                    <= 0'
                - fieldPath: .requests.memory
                  message: must be zero or more, written like 512Mi for memory or
                    500m for cpu
                  rule: '!has(self.requests) || !has(self.requests.memory) || (type(self.requests[''memory''])
                    == int || !self.requests[''memory''].matches(''[eE].?[0-9]{3}'')
                    && isQuantity(self.requests[''memory''])) && sign((type(self.requests[''memory''])
                    == int ? quantity(''0'').add(int(self.requests[''memory''])) :
                    quantity(self.requests[''memory'']))) >= 0'
                - fieldPath: .limits.memory
                  message: must be zero or more, written like 512Mi for memory or
                    500m for cpu
                  rule: '!has(self.limits) || !has(self.limits.memory) || (type(self.limits[''memory''])
                    == int || !self.limits[''memory''].matches(''[eE].?[0-9]{3}'')
                    && isQuantity(self.limits[''memory''])) && sign((type(self.limits[''memory''])
                    == int ? quantity(''0'').add(int(self.limits[''memory''])) : quantity(self.limits[''memory''])))
                    >= 0'
                - fieldPath: .requests.memory
                  message: 'is above the limit: lower the request, or raise the limit'
                  rule: '!has(self.requests) || !has(self.requests.memory) || !has(self.limits)
                    || !has(self.limits.memory) || !(type(self.requests[''memory''])
                    == int || !self.requests[''memory''].matches(''[eE].?[0-9]{3}'')
                    && isQuantity(self.requests[''memory''])) || !(type(self.limits[''memory''])
                    == int || !self.limits[''memory''].matches(''[eE].?[0-9]{3}'')
                    && isQuantity(self.limits[''memory''])) || (type(self.requests[''memory''])
                    == int ? quantity(''0'').add(int(self.requests[''memory''])) :
                    quantity(self.requests[''memory''])).compareTo((type(self.limits[''memory''])
                    == int ? quantity(''0'').add(int(self.limits[''memory''])) : quantity(self.limits[''memory''])))
                    <= 0'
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
              roles:
                description: Roles say how many of each the database recruits among
                  those processes.
                properties:
                  commitProxies:
                    description: CommitProxies is by default one for every four stateless
                      members, and at least one.
                    format: int32
                    maximum: 500
                    minimum: 1
                    type: integer
                  grvProxies:
                    description: GRVProxies is by default 1.
                    format: int32
                    maximum: 500
                    minimum: 1
                    type: integer
                  logs:
                    description: Logs by default leaves a spare log member for each
                      loss that the redundancy allows.
                    format: int32
                    maximum: 500
                    minimum: 1
                    type: integer
                  resolvers:
                    description: Resolvers is by default 1.
                    format: int32
                    maximum: 500
                    minimum: 1
                    type: integer
                type: object
              secondsBetweenRecoveries:
                default: 60
                description: |-
                  SecondsBetweenRecoveries is how long the database must have run since its last recovery
                  before Theseus causes the next.
                format: int32
                maximum: 600
                minimum: 1
                type: integer
              storage:
                description: Storage gives each member a volume. Without it, members
                  have none.
                properties:
                  size:
                    anyOf:
                    - type: integer
                    - type: string
                    description: Size can grow but not shrink.
                    maxLength: 64
                    pattern: ^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: must be above zero and at most 1Pi, written like 10Gi
                      rule: '(type(self) == int || !self.matches(''[eE].?[0-9]{3}'')
                        && isQuantity(self)) && sign((type(self) == int ? quantity(''0'').add(int(self))
                        : quantity(self))) > 0 && (type(self) == int ? quantity(''0'').add(int(self))
                        : quantity(self)).compareTo(quantity(''1Pi'')) <= 0'
                    - message: 'a volume cannot shrink: keep the size, or raise it'
                      rule: '!(type(oldSelf) == int || !oldSelf.matches(''[eE].?[0-9]{3}'')
                        && isQuantity(oldSelf)) || !(type(self) == int || !self.matches(''[eE].?[0-9]{3}'')
                        && isQuantity(self)) || (type(oldSelf) == int ? quantity(''0'').add(int(oldSelf))
                        : quantity(oldSelf)).compareTo((type(self) == int ? quantity(''0'').add(int(self))
                        : quantity(self))) <= 0'
                  storageClassName:
                    description: StorageClassName is by default the Kubernetes cluster's
                      default class.
                    maxLength: 253
                    pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                    type: string
                required:
                - size
                type: object
              storageEngine:
                default: ssd
                description: StorageEngine is that of the storage servers. A change
                  refills them one at a time.
                enum:
                - ssd
                - ssd-redwood-1
                - ssd-rocksdb-v1
                - memory
                type: string
              tls:
                default: {}
                description: TLS is mutual, and is all that keeps strangers out. By
                  default Theseus issues the certificates.
                properties:
                  disabled:
                    description: Disabled makes an administrator of whoever can reach
                      a member.
                    type: boolean
                  secretName:
                    description: |-
                      SecretName names a Secret with tls.crt, tls.key and ca.crt, as cert-manager writes it.
                      Without it, Theseus keeps a CA for this cluster.
                    maxLength: 253
                    type: string
                    x-kubernetes-validations:
                    - message: must be the bare name of a Secret in the cluster's
                        own namespace
                      rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                  verifyPeers:
                    description: |-
                      VerifyPeers narrows which of the CA's certificates are let in, as in S.OU=orders.
                      It needs SecretName, and the members' own must pass.
                    maxLength: 1024
                    pattern: ^[ -~]+$
                    type: string
                type: object
                x-kubernetes-validations:
                - fieldPath: .disabled
                  message: 'cannot be given together with secretName or verifyPeers:
                    remove one'
                  rule: '!has(self.disabled) || !self.disabled || !has(self.secretName)
                    && !has(self.verifyPeers)'
                - fieldPath: .verifyPeers
                  message: 'is for a CA that also signs for others, and could shut
                    out the certificates that Theseus issues: give secretName too,
                    or remove it'
                  rule: '!has(self.verifyPeers) || has(self.secretName)'
              updates:
                default: {}
                description: Updates says how members are brought up to date.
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
                    - ReplaceTransactionSystem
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
                description: |-
                  Version is the server's version, for an image whose tag does not tell.
                  A plan uses it to forecast. The operator asks the server itself.
                maxLength: 32
                pattern: ^[0-9]+\.[0-9]+(\.[0-9]+)?$
                type: string
              whenDeleted:
                default: Retain
                description: WhenDeleted says what becomes of the volumes and Secrets
                  when this resource is deleted.
                enum:
                - Retain
                - Delete
                type: string
              zones:
                description: |-
                  Zones are the values of topology.kubernetes.io/zone that members are spread over.
                  By default, the zones of the nodes that the pods may run on.
                items:
                  maxLength: 63
                  minLength: 1
                  pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                  type: string
                maxItems: 32
                type: array
                x-kubernetes-list-type: set
            required:
            - image
            type: object
            x-kubernetes-validations:
            - fieldPath: .storage
              message: 'storage and log members need a volume: give a size'
              reason: FieldValueRequired
              rule: has(self.storage)
            - fieldPath: .zones
              message: 'are fewer than the copies that spec.redundancy keeps: add
                zones, lower the redundancy, or set faultDomain to Node'
              rule: '!has(self.zones) || size(self.zones) == 0 || self.faultDomain
                == ''Node'' || size(self.zones) >= (self.redundancy == ''triple''
                ? 3 : self.redundancy == ''double'' ? 2 : 1)'
            - fieldPath: .tls.disabled
              message: 'cannot change, since members with and without TLS cannot talk:
                make a new cluster'
              reason: FieldValueForbidden
              rule: (has(self.tls.disabled) && self.tls.disabled) == (has(oldSelf.tls.disabled)
                && oldSelf.tls.disabled)
            - fieldPath: .restore.keyspaces
              message: 'only a CassandraCluster has keyspaces: remove it'
              reason: FieldValueForbidden
              rule: '!has(self.restore) || !has(self.restore.keyspaces)'
            - fieldPath: .backup.url
              message: 'FoundationDB writes only to S3, or to a server that is compatible
                with it: use s3://'
              rule: '!has(self.backup) || self.backup.url.startsWith(''s3:'')'
            - fieldPath: .backup.encryptionSecretName
              message: 'FoundationDB writes its files itself: remove this, and have
                the bucket encrypt them'
              reason: FieldValueForbidden
              rule: '!has(self.backup) || !has(self.backup.encryptionSecretName)'
            - fieldPath: .adopt
              message: 'cannot be given together with restore: remove one'
              reason: FieldValueForbidden
              rule: '!has(self.adopt) || !has(self.restore)'
            - fieldPath: .restore
              message: 'cannot be added, since a restore never overwrites a cluster:
                make a new cluster with it'
              reason: FieldValueForbidden
              rule: '!has(self.restore) || has(oldSelf.restore)'
            - fieldPath: .storage
              message: 'cannot be removed, since the volumes hold the data: keep it,
                or make a new cluster without it'
              reason: FieldValueForbidden
              rule: '!has(oldSelf.storage) || has(self.storage)'
          status:
            default:
              observedGeneration: -1
            description: FoundationDBClusterStatus is the database that was observed.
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
              connectionString:
                description: ConnectionString is the last that the database gave.
                  The clients' Secret has it too.
                type: string
              drainWait:
                description: DrainWait says why an eviction that has been asked for
                  is not granted yet.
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
              redundancy:
                description: Redundancy is the mode that the database was last seen
                  to have.
                type: string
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
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - fieldPath: .metadata.name
          message: must have at most 42 characters, since the names of pods and Services
            are made from it
          rule: size(self.metadata.name) <= 42
        - fieldPath: .metadata.name
          message: must be lower-case letters, digits and dashes, starting with a
            letter and not ending in a dash
          rule: self.metadata.name.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')
        - fieldPath: .spec.adopt
          message: 'cannot be added, since only an empty cluster can join another:
            make a new cluster with it'
          reason: FieldValueForbidden
          rule: '!has(self.spec.adopt) || has(oldSelf.spec.adopt) || (has(oldSelf.status)
            && has(oldSelf.status.adopting) && oldSelf.status.adopting)'
        - fieldPath: .spec.adopt
          message: 'cannot be removed until the old cluster has been taken over: to
            give up, set its intent to Abandon, and then delete this resource'
          reason: FieldValueRequired
          rule: has(self.spec.adopt) || !has(oldSelf.spec.adopt) || !(has(oldSelf.status)
            && has(oldSelf.status.adopting) && oldSelf.status.adopting)
    served: true
    storage: true
    subresources:
      status: {}
