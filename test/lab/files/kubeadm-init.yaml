apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
bootstrapTokens:
  - {token: "{{.Token}}", ttl: 0s}
localAPIEndpoint: {advertiseAddress: "{{.IP}}"}
patches: {directory: /etc/kubeadm/patches}
skipPhases:
  - preflight # it wants the kernel's configuration, and pulls images
  - addon/coredns # its Corefile is too new for conda-forge's CoreDNS; see addons.yaml
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
clusterName: theseus-lab
kubernetesVersion: "{{.Version}}"
imageRepository: "{{.Repository}}"
controlPlaneEndpoint: "{{.Endpoint}}"
encryptionAlgorithm: ECDSA-P256 # RSA keys take seconds to make
networking: {serviceSubnet: "{{.ServiceSubnet}}"}
etcd:
  local:
    extraArgs:
      # A machine's power cut does not empty the host's page cache, so nothing is lost.
      - {name: unsafe-no-fsync, value: "true"}
# There is only one of each, and on a busy host it would lose its lease and exit.
controllerManager:
  extraArgs:
    - {name: leader-elect, value: "false"}
    - {name: kube-api-qps, value: "500"}
    - {name: kube-api-burst, value: "1000"}
    - {name: node-monitor-period, value: 1s}
scheduler:
  extraArgs:
    - {name: leader-elect, value: "false"}
    - {name: kube-api-qps, value: "500"}
    - {name: kube-api-burst, value: "1000"}
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
cgroupDriver: {{if .CgroupV2}}systemd{{else}}cgroupfs{{end}}
failCgroupV1: false
failSwapOn: false
oomScoreAdj: 0
maxPods: 250
kubeAPIQPS: 500
kubeAPIBurst: 1000
# The disk is the host's and may be nearly full, and a collected image could not be pulled again.
imageGCHighThresholdPercent: 100
evictionHard: {nodefs.available: 0%, nodefs.inodesFree: 0%, imagefs.available: 0%, imagefs.inodesFree: 0%}
---
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
mode: nftables
clusterCIDR: "{{.PodSubnet}}" # so that what the hub sends to a Service is masqueraded
oomScoreAdj: 0
conntrack: {maxPerCore: 0} # the table's size is the host's setting
