//go:build e2e

package e2e

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"theseus.dev/theseus/test/lab"
	"theseus.dev/theseus/test/tools"
)

const (
	operatorDeployment = "deployment/theseus"
	releaseRepository  = "lab.invalid/release"
)

// A release is what `make dist` has made.
type release struct{ version, dir string }

func (r release) file(name string) string { return filepath.Join(r.dir, name) }

// An installer runs an administrator's commands, in a folder outside the clone. Its methods fail the test.
type installer struct {
	t          *testing.T
	lab        *lab.Lab
	clone, dir string
}

func newInstaller(t *testing.T) installer {
	t.Helper()
	in := installer{t: t, dir: t.TempDir()}
	var err error
	in.lab, err = lab.Open()
	in.must(err)
	in.clone, err = tools.RepoRoot()
	in.must(err)
	return in
}

func (in installer) must(err error) {
	in.t.Helper()
	if err != nil {
		in.t.Fatal(err)
	}
}

// ctx outlives the test's own, since the lab is restored in its cleanup.
func (in installer) ctx() context.Context { return context.WithoutCancel(in.t.Context()) }

func (in installer) run(argv ...string) string {
	in.t.Helper()
	var stderr strings.Builder
	cmd := in.lab.Command(in.ctx(), argv...)
	cmd.Dir, cmd.Stderr = in.dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		in.t.Fatalf("%s: %v\n%s%s", strings.Join(argv, " "), err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func (in installer) kubectl(args ...string) string {
	in.t.Helper()
	return in.run(slices.Concat([]string{"kubectl", "-n", lab.Namespace}, args)...)
}

func (in installer) helm(args ...string) {
	in.t.Helper()
	in.run(slices.Concat([]string{"helm", "--namespace", lab.Namespace}, args)...)
}

// makeDist builds for this host alone, and puts the image on the workers.
func (in installer) makeDist(version string) release {
	in.t.Helper()
	r := release{version, in.t.TempDir()}
	in.run("make", "-C", in.clone, "dist", "DIST="+r.dir, "VERSION="+version, "PLATFORMS=linux/"+runtime.GOARCH, "IMAGE_REPOSITORY="+releaseRepository)
	in.must(in.lab.LoadArchive(in.ctx(), r.file("theseus-image_"+version+"_"+runtime.GOARCH+".tar")))
	return r
}

func (in installer) unpackCLI(r release) string {
	in.run("tar", "-xzf", r.file("theseus_"+r.version+"_linux_"+runtime.GOARCH+".tar.gz"))
	return filepath.Join(in.dir, "theseus")
}

func (in installer) goInstall(release) string {
	in.run("env", "GOBIN="+in.dir, "go", "install", "-C", in.clone, "./cmd/theseus")
	return filepath.Join(in.dir, "theseus")
}

func (in installer) applyManifest(r release) {
	in.run("kubectl", "apply", "--server-side", "-f", r.file("install.yaml"))
	in.awaitRollout()
}

func (in installer) awaitRollout() {
	in.kubectl("rollout", "status", operatorDeployment, "--timeout", patience.String())
}

func (in installer) deleteManifest(r release) {
	in.run("kubectl", "delete", "-f", r.file("uninstall.yaml"))
}

func (in installer) installPackagedChart(r release) {
	in.installChart(r.file("theseus-" + strings.TrimPrefix(r.version, "v") + ".tgz"))
}

func (in installer) installClonesChart(r release) {
	in.installChart(filepath.Join(in.clone, "charts", "theseus"), "--set", "image.repository="+releaseRepository+",image.tag="+r.version)
}

func (in installer) installChart(args ...string) {
	in.helm(slices.Concat([]string{"upgrade", "--install", "theseus", "--create-namespace", "--wait"}, args)...)
}

func (in installer) uninstallChart(release) { in.helm("uninstall", "theseus") }

func (in installer) definitions() (names []string) {
	all := strings.Fields(in.kubectl("get", "crds", "-o", "jsonpath={.items[*].metadata.name}"))
	return slices.DeleteFunc(all, func(name string) bool { return !strings.HasSuffix(name, ".theseus.dev") })
}

// awaitNoResources lets earlier tests' clusters go, and keeps wipe from deleting one that was made by hand.
func (in installer) awaitNoResources() {
	in.t.Helper()
	kinds, left := strings.Join(in.definitions(), ","), ""
	err := wait.PollUntilContextTimeout(in.ctx(), time.Second, patience, true, func(context.Context) (bool, error) {
		if kinds != "" {
			left = in.kubectl("get", kinds, "--all-namespaces", "-o", "name")
		}
		return left == "", nil
	})
	if err != nil {
		in.t.Fatalf("this test deletes the CRDs, and so needs a lab without:\n%s", left)
	}
}

// removeOperator works however that was installed, if at all.
func (in installer) removeOperator(r release) {
	in.helm("uninstall", "theseus", "--ignore-not-found")
	in.run("kubectl", "delete", "--ignore-not-found", "-f", r.file("uninstall.yaml"))
}

// wipe leaves a cluster that has never had Theseus.
func (in installer) wipe(r release) {
	in.awaitNoResources()
	in.removeOperator(r)
	in.run("kubectl", "delete", "--ignore-not-found", "--timeout", patience.String(), "-f", r.file("install.yaml"))
}

// restore takes over the CRDs, which may be those of install.yaml.
func (in installer) restore(r release) {
	in.removeOperator(r)
	in.must(in.lab.InstallTheseus(in.ctx(), "--take-ownership"))
}
