//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"theseus.dev/theseus/test/lab"
)

// A way is one of those that docs/install.md gives.
type way struct {
	name string
	cli  func(installer, release) string
	// install also upgrades.
	install   func(installer, release)
	uninstall func(installer, release)
}

// It runs alone, since it takes the operator and the CRDs from every test.
func TestInstallUpgradeAndUninstall(t *testing.T) {
	skipIfItNeedsTheLab(t)
	host := newInstaller(t)
	old, next := host.makeDist("v0.0.1-e2e"), host.makeDist("v0.0.2-e2e")
	host.awaitNoResources()
	t.Cleanup(func() { host.restore(next) })

	for _, w := range []way{
		{"install.yaml", installer.unpackCLI, installer.applyManifest, installer.deleteManifest},
		{"packaged chart", installer.unpackCLI, installer.installPackagedChart, installer.uninstallChart},
		{"clone", installer.goInstall, installer.installClonesChart, installer.uninstallChart},
	} {
		t.Run(w.name, func(t *testing.T) { w.run(newInstaller(t), old, next) })
	}
}

func (w way) run(in installer, old, next release) {
	in.wipe(old)
	w.install(in, old)
	c := prepare(in.t, onVolumes(valkey90, 3, 1))
	c.cli = w.cli(in, old)
	c.apply("create")
	c.load = startLoad(c)
	c.reshard("grow", 4, atomic, c.follow)
	c.wantOperator(old)

	c.undisturbed("upgrade", func() {
		c.replaceOperator(in, func() { w.install(in, next) })
		c.wantOperator(next)
		c.wantManaged("101")
	})
	c.undisturbed("restart the operator", func() {
		c.replaceOperator(in, func() { in.kubectl("rollout", "restart", operatorDeployment); in.awaitRollout() })
		c.wantManaged("102")
	})
	c.undisturbed("uninstall", func() {
		c.replaceOperator(in, func() { w.uninstall(in, next) })
		c.wantEqual("the operator's pods", len(c.operatorPods()), 0)
		c.wantEqual("whether the resource is being deleted", c.resource().GetDeletionTimestamp() != nil, false)
		c.await("the servers to show a whole cluster", func() bool { return c.findFlaw() == nil })
	})
	c.undisturbed("install again", func() {
		w.install(in, next)
		c.wantManaged("103")
	})
	// The new members get the new agent, and must work with those that have the old.
	c.reshard("grow after the upgrade", 5, atomic, c.follow)
}

// undisturbed does something that must leave every member its pod, its processes and its claim.
func (c *cluster) undisturbed(title string, do func()) {
	c.t.Helper()
	pods, claims := c.podUIDs(), c.claimUIDs()
	c.stage(title, do)
	c.wantEqual("pods", c.podUIDs(), pods)
	c.wantEqual("claims", c.claimUIDs(), claims)
	for member, pod := range c.pods() {
		c.wantEqual("whether "+member+" is being deleted", pod.DeletionTimestamp != nil, false)
		for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			c.wantEqual("restarts of "+container.Name+" in "+member, container.RestartCount, int32(0))
		}
	}
}

// replaceOperator returns once the pods that ran before the change are gone, so that none of them can still lead.
func (c *cluster) replaceOperator(in installer, change func()) {
	c.t.Helper()
	before := c.operatorPods()
	change()
	c.await("the operator's old pods to go", func() bool {
		left := strings.Fields(in.kubectl("get", "pods", "-o", "name"))
		return !slices.ContainsFunc(before, func(pod corev1.Pod) bool { return slices.Contains(left, "pod/"+pod.Name) })
	})
}

func (c *cluster) wantOperator(r release) {
	c.t.Helper()
	c.wantEqual("the operator's version", c.kubectl("exec", "-n", lab.Namespace, operatorDeployment, "--", "/theseus", "version"), "theseus "+r.version)
}

// wantManaged changes a live setting and waits for Ready. An operator that meant to restart a member would have done so by then.
func (c *cluster) wantManaged(length string) {
	c.t.Helper()
	c.spec.Config = config(map[string]any{"slowlog-max-len": c.number(length)})
	c.submit()
	c.wait()
	c.wantSetting("slowlog-max-len", length)
}
