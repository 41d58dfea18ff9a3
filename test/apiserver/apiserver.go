// Package apiserver runs a real Kubernetes API server on loopback, with no controllers or nodes.
package apiserver

import (
	"testing"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"theseus.dev/theseus/api/v1alpha1/crds"
	"theseus.dev/theseus/test/tools"
)

// patience allows for a machine that is compiling other tests meanwhile.
const patience = 2 * time.Minute

// Start runs an API server with our CRDs until the test ends, and returns an administrator's access.
func Start(tb testing.TB) *rest.Config {
	tb.Helper()
	definitions, err := crds.All()
	if err != nil {
		tb.Fatal(err)
	}
	return StartWith(tb, definitions...).Config
}

// StartWith is [Start] with just the given CRDs. The result can also write a kubeconfig.
func StartWith(tb testing.TB, definitions ...*apiextensionsv1.CustomResourceDefinition) *envtest.Environment {
	tb.Helper()
	env := &envtest.Environment{
		// Stated, so that no environment variable can point a test at somebody's cluster.
		UseExistingCluster: new(false),
		ControlPlane: envtest.ControlPlane{
			APIServer:   &envtest.APIServer{Path: tools.Path(tb, "kube-apiserver")},
			Etcd:        &envtest.Etcd{Path: tools.Path(tb, "etcd")},
			KubectlPath: tools.Path(tb, "kubectl"),
		},
		CRDInstallOptions:        envtest.CRDInstallOptions{CRDs: definitions, MaxTime: patience},
		ControlPlaneStartTimeout: patience,
		ControlPlaneStopTimeout:  patience,
	}
	// Without it the server wants a default route, which a sandbox may lack.
	env.ControlPlane.APIServer.Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none")
	env.ControlPlane.APIServer.Configure().Set("service-cluster-ip-range", "10.0.0.0/16") // room for a fleet
	tb.Cleanup(func() {
		if err := env.Stop(); err != nil {
			tb.Errorf("stopping the API server: %v", err)
		}
	})
	if _, err := env.Start(); err != nil {
		tb.Fatalf("starting the API server: %v", err)
	}
	return env
}
