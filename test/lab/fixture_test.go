//go:build e2e

package lab_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"testing"
	"time"

	"theseus.dev/theseus/test/lab"
)

// A fixture is a namespace of the lab, at the restricted Pod Security level, for one test.
type fixture struct {
	t         *testing.T
	lab       *lab.Lab
	namespace string
}

func newFixture(t *testing.T) fixture {
	t.Helper()
	l, err := lab.Open()
	f := fixture{t: t, lab: l, namespace: "lab-" + strings.ToLower(rand.Text()[:8])}
	f.check(err)
	f.kubectl("create", "namespace", f.namespace)
	f.cleanup(func(ctx context.Context) error {
		_, err := l.Kubectl(ctx, "delete", "namespace", f.namespace, "--wait=false")
		return err
	})
	f.kubectl("label", "namespace", f.namespace, "pod-security.kubernetes.io/enforce=restricted")
	f.kubectl("wait", "--for=create", "serviceaccount/default")
	return f
}

func (f fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f fixture) cleanup(do func(context.Context) error) {
	f.t.Cleanup(func() { f.check(do(context.WithoutCancel(f.t.Context()))) })
}

func (f fixture) await(what string, done func() bool) {
	f.t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !done(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.t.Fatalf("timed out waiting for %s\n%s", what, f.kubectl("get", "events"))
		}
	}
}

func (f fixture) machine(name string) *lab.Machine {
	f.t.Helper()
	m, err := f.lab.Machine(name)
	f.check(err)
	return m
}

func (f fixture) tryKubectl(args ...string) (string, error) {
	out, err := f.lab.Kubectl(f.t.Context(), append([]string{"--namespace", f.namespace}, args...)...)
	return strings.TrimSpace(out), err
}

func (f fixture) kubectl(args ...string) string {
	f.t.Helper()
	out, err := f.tryKubectl(args...)
	f.check(err)
	return out
}

func (f fixture) exec(pod string, argv ...string) (string, error) {
	return f.tryKubectl(append([]string{"exec", pod, "--"}, argv...)...)
}

func (f fixture) apply(manifest string) {
	f.t.Helper()
	f.check(f.lab.Apply(f.t.Context(), strings.ReplaceAll(manifest, "NAMESPACE", f.namespace)))
}

const webServer = "httpd -f -p 8080 -h /etc"

const claim = `
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, namespace: NAMESPACE}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Mi}}
`

const podManifest = `
apiVersion: v1
kind: Pod
metadata: {name: %[1]s, namespace: NAMESPACE, labels: {app: %[1]s}}
spec:
  nodeSelector: {kubernetes.io/hostname: %[2]s}
  terminationGracePeriodSeconds: 1
  securityContext: {runAsNonRoot: true, runAsUser: 999, fsGroup: 999, seccompProfile: {type: RuntimeDefault}}
  volumes: [{name: data, %[5]s}]
  containers:
    - name: main
      image: %[3]s
      command: [sh, -ec, %[4]q]
      volumeMounts: [{name: data, mountPath: /data}]
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
`

type pod struct {
	name, node, image, script string
	claim                     bool
}

func (f fixture) startPod(p pod) {
	f.t.Helper()
	volume := "emptyDir: {}"
	if p.claim {
		volume = "persistentVolumeClaim: {claimName: data}"
	}
	f.apply(fmt.Sprintf(podManifest, p.name, p.node, p.image, p.script, volume))
	f.kubectl("wait", "--for=condition=Ready", "--timeout=3m", "pod/"+p.name)
}

// startWebPod returns the pod's address.
func (f fixture) startWebPod(name, node string) string {
	f.t.Helper()
	f.startPod(pod{name: name, node: node, image: lab.ShellImage, script: webServer})
	return f.podIP(name)
}

func (f fixture) podIP(name string) string {
	f.t.Helper()
	return f.kubectl("get", "pod", name, "-o=jsonpath={.status.podIP}")
}

func (f fixture) podReaches(pod, address string) bool {
	_, err := f.exec(pod, "timeout", "2", "wget", "-qO-", "http://"+address+"/hostname")
	return err == nil
}

func (f fixture) reaches(address string) bool {
	ctx, cancel := context.WithTimeout(f.t.Context(), time.Second)
	defer cancel()
	conn, err := f.lab.Dial(ctx, "tcp", address)
	return err == nil && conn.Close() == nil
}
