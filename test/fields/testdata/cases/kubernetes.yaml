- kinds: [KubernetesCluster]
  fields:
    version: {a: 1.33.4, b: 1.34.0}
    kubelet: {a: {maxPods: 50}, b: {podsPerCore: 4}}
    mirror.registry: {a: "https://a.example.com", b: "https://b.example.com"}
    network.cni: {a: None, b: Flannel, refused: {set: &fixed make a new cluster, change: *fixed}}
    theseus: {a: {}, b: {repository: example.com/theseus}, stays: its databases need it}
    theseus.repository: {a: a.example.com/theseus, b: b.example.com/theseus, with: {theseus: {}}}
    updates.allowDowntime: {a: false, b: true, effect: course, then: {version: 1.34.0}}
    updates.strategy: {a: Replace, forbidden: list others}
    updates.acceptIrreversible: {a: "1.34", forbidden: remove this}
    acceptVolumeLoss: {a: [a], b: [b], by: internal/engine/kubeadm/testdata/scenarios/machines_local_volume.txt}
    abandonMachines: {a: [a], b: [b], by: internal/engine/kubeadm/testdata/scenarios/machines_state_lost.txt}

    pools.name: {a: one, b: two}
    pools.role: {a: Worker, b: ControlPlane}
    pools.labels: {a: {tier: a}, b: {team: b}}
    pools.annotations: {a: {tier: a}, b: {team: b}}
    pools.runWorkloads: {a: true, b: false, with: {pools: [&control {name: control, role: ControlPlane, hosts: [{address: 10.0.0.1}]}]}}
    pools.hosts: {a: [{address: 10.0.0.2}, {address: 10.0.0.3}], b: [{address: 10.0.0.3}]}
    pools.hosts.address: {a: 10.0.0.2, b: 10.0.0.3}
    pools.hosts.zone: {a: a, b: b}
- kinds: [KubernetesCluster]
  fields:
    version: {a: 1.34.0, b: 1.33.4, refused: {change: keep the version that runs}}

- kinds: [KubernetesCluster]
  each: {with: {pools: [*control, {name: workers, role: Worker, hosts: [{address: 10.0.0.2}], taints: [&taint {key: a, effect: NoSchedule}]}]}}
  fields:
    pools.taints: {a: [*taint, {key: b, effect: NoExecute}], b: [*taint]}
    pools.taints.key: {a: a, b: b}
    pools.taints.value: {a: a, b: b}
    pools.taints.effect: {a: NoSchedule, b: PreferNoSchedule}

- kinds: [KubernetesCluster]
  each: {with: {pools: [*control, {name: workers, role: Worker, count: 2, machine: {module: one}}]}}
  fields:
    pools.count: {a: 2, b: 1, needed: say how many}
    pools.zones: {a: [a], b: [b, c]}
    pools.machine: {a: {module: one}, b: {module: two}, needed: give a machine}
    pools.machine.module: {a: one, b: two}
    pools.machine.inputs: {a: {image: 1}, b: {size: 2}}
    pools.machine.secretName: {a: a, b: b, effect: creation}
    tofuImage: {a: "tofu:1", b: "tofu:2", effect: creation}
    pools.maxSurge: {a: 1, b: 2, effect: course, then: {pools: [*control, {name: workers, role: Worker, count: 2, machine: {module: two}}]}}
    pools.replaceAfterSeconds: {a: 60, b: 900, effect: course, event: outage, then: {}}

- kinds: [KubernetesCluster]
  each:
    with:
      pools:
        - *control
        - {name: workers, role: Worker, hosts: [{address: 10.0.0.2}]}
        - {name: front, role: LoadBalancer, hosts: [{address: 10.0.0.3}]}
        - {name: back, role: LoadBalancer, hosts: [{address: 10.0.0.4}]}
      loadBalancers:
        - name: lb
          pool: front
          roles: [&api {name: api, port: 6443, targetPort: 6443, targetPools: [control]}, &web {name: web, port: 80, targetPort: 8080, targetPools: [workers]}]
  fields:
    loadBalancers: {a: [{name: lb, pool: front, roles: [*api]}], b: [{name: lb, pool: front, roles: [*web]}]}
    loadBalancers.pool: {a: front, b: back}
    loadBalancers.virtualIP: {a: 10.0.1.1, b: 10.0.1.2}
    loadBalancers.hostname: {a: a.example.com, b: b.example.com}
    loadBalancers.name: {a: one, b: two, effect: key}
    loadBalancers.roles.name: {a: one, b: two, effect: key}
    loadBalancers.roles.port: {a: 80, b: 443}
    loadBalancers.roles.targetPort: {a: 8080, b: 8443}
    loadBalancers.roles.targetPools: {a: [workers], b: [control, workers]}

# The simulation takes the place of SSH, and of the scripts that these reach.
- kinds: [KubernetesCluster]
  each: {by: internal/engine/kubeadm/remote/spec_test.go TestTheSpecReachesTheScripts}
  fields:
    mirror.binaries: {a: "https://a.example.com", b: "https://b.example.com"}
    ignorePreflightErrors: {a: [NumCPU], b: [Mem]}
    network.podCIDR: {a: 10.128.0.0/16, b: 10.129.0.0/16, refused: &never {set: *fixed, change: *fixed, unset: *fixed}}
    network.serviceCIDR: {a: 10.128.0.0/16, b: 10.129.0.0/16, refused: *never}
    network.kubeProxy: {a: {mode: iptables}, b: {mode: ipvs}, refused: *never}
- kinds: [KubernetesCluster]
  each: {by: internal/engine/kubeadm/remote/spec_test.go TestTheSpecReachesTheLogins, with: {ssh: {bastion: {address: jump}}}}
  fields:
    ssh.user: &user {a: one, b: two}
    ssh.port: &port {a: 2222, b: 2223}
    ssh.secretName: {a: a, b: b, needed: name the Secret}
    ssh.bastion: {a: {address: one}, b: {address: two}}
    ssh.bastion.address: {a: one, b: two}
    ssh.bastion.user: *user
    ssh.bastion.port: *port
    ssh.bastion.secretName: {a: a, b: b}
    ssh.bastion.hostKey: &key
      a: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
      b: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAB
    pools.hosts.user: *user
    pools.hosts.port: *port
    pools.hosts.secretName: {a: a, b: b}
    pools.hosts.hostKey: *key
