groups:
  - name: theseus
    rules:
      - alert: TheseusClusterUnavailable
        # A cluster that is being created, or that is scaled to zero, is not meant to serve.
        expr: |
          max by (kind, namespace, cluster) (theseus_condition{condition="Available", status="false"})
          and on (kind, namespace, cluster) (theseus_formed == 1)
          unless on (kind, namespace, cluster) theseus_condition{condition="Ready", status="true"}
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Some of a cluster's data is not served.
          description: "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.cluster }} does not serve all of its data. `theseus status` shows which members are down."
      - alert: TheseusClusterStalled
        expr: max by (kind, namespace, cluster, reason) (theseus_waiting{state="stalled"})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A cluster needs a person.
          description: "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.cluster }} is stalled with {{ $labels.reason }}. `theseus status` says what it waits for."
      - alert: TheseusNoToleranceLeft
        # A whole cluster without replicas, or one that is scaled to zero, is what its spec asks for.
        expr: |
          min by (kind, namespace, cluster) (theseus_tolerance_left) <= 0
          and on (kind, namespace, cluster) (theseus_members_healthy < theseus_members)
          unless on (kind, namespace, cluster) theseus_condition{condition="Ready", status="true"}
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: One more failure would be an outage.
          description: "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.cluster }} has had members down, and none to spare, for 30 minutes."
      - alert: TheseusClusterUnobserved
        expr: |
          time() - max by (kind, namespace, cluster) (theseus_last_pass_timestamp_seconds) > 120
          or max by (kind, namespace, cluster) (theseus_condition{condition="Available", status="unknown"})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The operator cannot see a cluster.
          description: "Nothing is known of {{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.cluster }}, so its other alerts are silent. See its status and the operator's log."
      - alert: TheseusCopiesTogether
        expr: max by (kind, namespace, cluster) (theseus_condition{condition="Spread", status="false"})
        for: 1h
        labels: {severity: info}
        annotations:
          summary: Copies of the same data share a zone or a node.
          description: "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.cluster }} could lose several copies at once. Its Spread condition says where."
      - alert: TheseusOperatorDown
        # The chart puts the release's namespace in place of theseus-system.
        expr: absent(leader_election_master_status{name="theseus", namespace="theseus-system"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica of the operator leads.
          description: The databases go on serving, but no lost pod is put back, and no other alert of Theseus can fire.
