# Made by `make generate`. DO NOT EDIT.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: operations.theseus.dev
spec:
  group: theseus.dev
  names:
    categories:
    - theseus
    kind: Operation
    listKind: OperationList
    plural: operations
    singular: operation
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.cluster.name
      name: Cluster
      type: string
    - jsonPath: .spec.action
      name: Action
      type: string
    - jsonPath: .spec.schedule
      name: Schedule
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.message
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Operation is work on a cluster that its spec cannot ask for, done once or on a schedule.
          It goes by the cluster's own rules and spec.updates. Deleting it calls off what has not begun.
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
            description: OperationSpec says what to do, to which members, and when.
            properties:
              action:
                description: Action is what an Operation does.
                enum:
                - Restart
                - Replace
                - AcceptDataLoss
                - Cleanup
                - Repair
                - Rebuild
                - UpgradeSSTables
                - Compact
                - Flush
                - RemoveNode
                - Reboot
                - Recover
                type: string
              backup:
                description: Backup names one in this namespace that a Recover starts
                  from. Without it, the member's own data is taken.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                type: string
              cluster:
                description: Cluster is in the Operation's namespace.
                properties:
                  kind:
                    enum:
                    - RedisCluster
                    - CassandraCluster
                    - FoundationDBCluster
                    - KubernetesCluster
                    type: string
                  name:
                    maxLength: 63
                    pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                    type: string
                required:
                - kind
                - name
                type: object
              command:
                description: |-
                  Command is a bash script that a Reboot runs as root on each host, once it is drained.
                  If it fails, the run ends and the host is not rebooted.
                maxLength: 16384
                minLength: 1
                type: string
              datacenter:
                description: Datacenter limits the work to one datacenter of a CassandraCluster,
                  and Rack to one of its racks.
                maxLength: 31
                pattern: ^[A-Za-z0-9]([-_A-Za-z0-9]*[A-Za-z0-9])?$
                type: string
              historyLimit:
                default: 10
                description: HistoryLimit is how many finished runs status keeps.
                format: int32
                maximum: 100
                minimum: 1
                type: integer
              keyspaces:
                description: Keyspaces limits the work to these. By default it takes
                  all.
                items:
                  maxLength: 48
                  pattern: ^[A-Za-z0-9_]+$
                  type: string
                maxItems: 64
                minItems: 1
                type: array
                x-kubernetes-list-type: set
              member:
                description: Member limits the work to one member, such as cache-3,
                  or a host by its address.
                maxLength: 63
                minLength: 1
                type: string
              rack:
                description: TopologyName is the name of a datacenter or a rack.
                maxLength: 31
                pattern: ^[A-Za-z0-9]([-_A-Za-z0-9]*[A-Za-z0-9])?$
                type: string
              schedule:
                description: Schedule is a cron expression, such as "0 3 * * 0". Without
                  it the work is done once, now.
                maxLength: 128
                minLength: 1
                type: string
              source:
                description: Source is the datacenter that a Rebuild streams from.
                maxLength: 31
                pattern: ^[A-Za-z0-9]([-_A-Za-z0-9]*[A-Za-z0-9])?$
                type: string
              timeZone:
                description: TimeZone is that of the schedule, such as Europe/Athens.
                  By default it is UTC.
                maxLength: 64
                type: string
              zone:
                description: Zone limits the work to the members of one zone.
                maxLength: 63
                minLength: 1
                type: string
            required:
            - action
            - cluster
            type: object
            x-kubernetes-validations:
            - fieldPath: .zone
              message: 'cannot be given together with member: remove one'
              rule: '!has(self.zone) || !has(self.member)'
            - fieldPath: .datacenter
              message: 'cannot be given together with zone or member: remove one'
              rule: '!has(self.datacenter) || !has(self.zone) && !has(self.member)'
            - fieldPath: .rack
              message: 'needs its datacenter: add that'
              rule: '!has(self.rack) || has(self.datacenter)'
            - fieldPath: .datacenter
              message: 'only a CassandraCluster has datacenters: use zone'
              rule: self.cluster.kind == 'CassandraCluster' || !has(self.datacenter)
            - fieldPath: .action
              message: 'is only for a CassandraCluster: use Restart, Replace or AcceptDataLoss'
              rule: self.cluster.kind == 'CassandraCluster' || !(self.action in ['Cleanup',
                'Repair', 'Rebuild', 'UpgradeSSTables', 'Compact', 'Flush', 'RemoveNode'])
            - fieldPath: .action
              message: 'Theseus never has a FoundationDB database forget data: bring
                a copy back, or restore a backup'
              rule: self.cluster.kind != 'FoundationDBCluster' || self.action != 'AcceptDataLoss'
            - fieldPath: .action
              message: Reboot and Recover are for a KubernetesCluster, which takes
                no other action
              rule: (self.cluster.kind == 'KubernetesCluster') == (self.action in
                ['Reboot', 'Recover'])
            - fieldPath: .member
              message: 'Recover is done once, on one control-plane host: name it,
                and give no schedule'
              rule: self.action != 'Recover' || has(self.member) && !has(self.schedule)
            - fieldPath: .backup
              message: 'only Recover reads a backup: remove it'
              rule: '!has(self.backup) || self.action == ''Recover'''
            - fieldPath: .backup
              message: 'cannot change: make another Operation'
              rule: 'has(self.backup) ? has(oldSelf.backup) && self.backup == oldSelf.backup
                : !has(oldSelf.backup)'
            - fieldPath: .command
              message: 'only Reboot runs a command: remove it'
              rule: '!has(self.command) || self.action == ''Reboot'''
            - fieldPath: .command
              message: 'cannot change: make another Operation'
              rule: 'has(self.command) ? has(oldSelf.command) && self.command == oldSelf.command
                : !has(oldSelf.command)'
            - fieldPath: .keyspaces
              message: 'this action does not work by keyspace: remove it'
              rule: '!has(self.keyspaces) || self.action in [''Cleanup'', ''Repair'',
                ''Rebuild'', ''UpgradeSSTables'', ''Compact'', ''Flush'']'
            - fieldPath: .source
              message: Rebuild needs the datacenter to stream from, and no other action
                takes one
              rule: has(self.source) == (self.action == 'Rebuild')
            - fieldPath: .datacenter
              message: Rebuild needs a member, or another datacenter than its source
              rule: self.action != 'Rebuild' || has(self.member) || has(self.datacenter)
                && (!has(self.source) || self.datacenter != self.source)
            - fieldPath: .member
              message: 'RemoveNode is done once, to one dead member: name it, and
                give no schedule'
              rule: self.action != 'RemoveNode' || has(self.member) && !has(self.schedule)
            - fieldPath: .datacenter
              message: 'cannot change: make another Operation'
              rule: 'has(self.datacenter) ? has(oldSelf.datacenter) && self.datacenter
                == oldSelf.datacenter : !has(oldSelf.datacenter)'
            - fieldPath: .rack
              message: 'cannot change: make another Operation'
              rule: 'has(self.rack) ? has(oldSelf.rack) && self.rack == oldSelf.rack
                : !has(oldSelf.rack)'
            - fieldPath: .keyspaces
              message: 'cannot change: make another Operation'
              rule: 'has(self.keyspaces) ? has(oldSelf.keyspaces) && self.keyspaces
                == oldSelf.keyspaces : !has(oldSelf.keyspaces)'
            - fieldPath: .source
              message: 'cannot change: make another Operation'
              rule: 'has(self.source) ? has(oldSelf.source) && self.source == oldSelf.source
                : !has(oldSelf.source)'
            - fieldPath: .schedule
              message: 'a loss cannot be accepted in advance: remove it'
              rule: self.action != 'AcceptDataLoss' || !has(self.schedule)
            - fieldPath: .timeZone
              message: 'needs a schedule: add one, or remove this'
              rule: '!has(self.timeZone) || has(self.schedule)'
            - fieldPath: .cluster
              message: 'cannot change: make another Operation'
              rule: self.cluster == oldSelf.cluster
            - fieldPath: .action
              message: 'cannot change: make another Operation'
              rule: self.action == oldSelf.action
            - fieldPath: .zone
              message: 'cannot change: make another Operation'
              rule: 'has(self.zone) ? has(oldSelf.zone) && self.zone == oldSelf.zone
                : !has(oldSelf.zone)'
            - fieldPath: .member
              message: 'cannot change: make another Operation'
              rule: 'has(self.member) ? has(oldSelf.member) && self.member == oldSelf.member
                : !has(oldSelf.member)'
            - fieldPath: .schedule
              message: 'cannot be added or removed: make another Operation'
              rule: has(self.schedule) == has(oldSelf.schedule)
          status:
            default:
              observedGeneration: -1
            description: OperationStatus is the run under way, and the results of
              earlier ones.
            properties:
              conditions:
                description: Conditions follow kstatus.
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
              history:
                description: History lists the finished runs, the latest first.
                items:
                  description: RunResult is how a run ended.
                  properties:
                    finishedAt:
                      format: date-time
                      type: string
                    message:
                      type: string
                    result:
                      description: Result is Succeeded or Failed.
                      type: string
                    startedAt:
                      format: date-time
                      type: string
                  required:
                  - finishedAt
                  - result
                  - startedAt
                  type: object
                type: array
              message:
                type: string
              nextRun:
                format: date-time
                type: string
              observedGeneration:
                format: int64
                type: integer
              phase:
                description: OperationPhase says how far an Operation has come.
                type: string
              run:
                description: Run is recorded before any of its work starts.
                properties:
                  clusterUID:
                    description: ClusterUID keeps the run from a later cluster of
                      the same name.
                    type: string
                  members:
                    description: Members are chosen once, so that those which the
                      run makes are not its subjects too.
                    items:
                      description: RunMember is a member, with the pod that it had
                        when the run began.
                      properties:
                        name:
                          type: string
                        podUID:
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  startedAt:
                    format: date-time
                    type: string
                required:
                - clusterUID
                - startedAt
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
