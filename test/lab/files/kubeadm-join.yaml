apiVersion: kubeadm.k8s.io/v1beta4
kind: JoinConfiguration
discovery:
  bootstrapToken:
    apiServerEndpoint: "{{.Endpoint}}"
    token: "{{.Token}}"
    unsafeSkipCAVerification: true
skipPhases: [preflight]
{{- if .Zone}}
nodeRegistration:
  kubeletExtraArgs:
    - {name: node-labels, value: "topology.kubernetes.io/zone={{.Zone}}"}
{{- end}}
