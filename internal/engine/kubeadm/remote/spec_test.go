package remote

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine/kubeadm/planner"
)

func specOf(t *testing.T, text string) planner.Spec {
	var spec v1alpha1.KubernetesClusterSpec
	if err := yaml.UnmarshalStrict([]byte("{"+text+"}"), &spec); err != nil {
		t.Fatal(err)
	}
	return planner.NewSpec(spec, "")
}

func TestTheSpecReachesTheScripts(t *testing.T) {
	for _, c := range []struct{ spec, variable, want string }{
		{"mirror: {binaries: 'https://example.com/'}", "BINARIES", "https://example.com"},
		{"ignorePreflightErrors: [NumCPU, Mem]", "IGNORED", "NumCPU,Mem"},
		{"ignorePreflightErrors: [NumCPU]", "KUBEADM_CONFIG", `ignorePreflightErrors: ["NumCPU"]`},
		{"network: {podCIDR: 10.1.0.0/16}", "KUBEADM_CONFIG", `podSubnet: "10.1.0.0/16"`},
		{"network: {serviceCIDR: 10.2.0.0/16}", "KUBEADM_CONFIG", `serviceSubnet: "10.2.0.0/16"`},
		{"network: {kubeProxy: {mode: ipvs}}", "KUBEADM_CONFIG", "mode: ipvs"},
	} {
		job := planner.Job{Kind: planner.Found, Host: &planner.Host{Role: v1alpha1.RoleControlPlane}}
		if got := must((&Hosts{}).jobVariables(jobInputs{Job: job, Spec: specOf(t, c.spec)}))[c.variable]; !strings.Contains(got, c.want) {
			t.Errorf("with %s, %s lacks %s:\n%s", c.spec, c.variable, c.want, got)
		}
	}
}

func TestTheSpecReachesTheLogins(t *testing.T) {
	const own = "user: own, port: 3, secretName: ownKey, hostKey: known"
	for _, c := range []struct{ ssh, host, wantHost, wantBastion string }{
		{"", "", "root@h:22 with key", "@ with"},
		{"user: all, port: 2, bastion: {address: b}", "", "all@h:2 with key", "all@b:22 with key"},
		{"user: all, port: 2, bastion: {address: b, " + own + "}", own, "own@h:3 with ownKey known", "own@b:3 with ownKey known"},
	} {
		cluster := Cluster{Spec: specOf(t, fmt.Sprintf("ssh: {secretName: key, %s}, pools: [{hosts: [{address: h, %s}]}]", c.ssh, c.host))}
		host := cluster.Record.Enrol(cluster.Spec).Hosts[0]
		for want, l := range map[string]login{c.wantHost: cluster.hostLogin(host), c.wantBastion: cluster.bastionLogin()} {
			if got := strings.TrimSpace(fmt.Sprintf("%s@%s with %s %s", l.user, l.address, l.secret, l.hostKey)); got != want {
				t.Errorf("with %q and %q: got %q, want %q", c.ssh, c.host, got, want)
			}
		}
	}
}
