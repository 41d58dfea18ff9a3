package main

import (
	"archive/zip"
	"bytes"
	"debug/pe"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	"sigs.k8s.io/yaml"

	"theseus.dev/theseus/api/v1alpha1/crds"
	"theseus.dev/theseus/hack/image"
	"theseus.dev/theseus/test/tools"
)

const host = platform(runtime.GOOS + "/" + runtime.GOARCH)

// standIn has the real chart, and programs that are quick to build.
func standIn(t *testing.T) release {
	return release{
		operator:   image.Operator{Source: "../image/testdata/standin", Version: "v1.2.3-rc.1", Jolokia: "main.go"},
		repository: "registry.example/theseus", url: "https://files.example/v1/",
		platforms: []platform{host, "windows/amd64"},
		root:      "../..", out: t.TempDir(), helm: tools.Path(t, "helm"), progress: t.Output(),
	}
}

func TestRelease(t *testing.T) {
	r := standIn(t)
	if host.system() != "linux" {
		r.platforms = append(r.platforms, platform("linux/"+host.arch()))
	}
	must(t, r.check())
	must(t, r.build(t.Context()))
	for name, check := range map[string]func(*testing.T, release){
		"the CLI runs":                       checkCLI,
		"Windows has a zip":                  checkZip,
		"the image has the manifests' name":  checkImage,
		"uninstalling spares what has data":  checkManifests,
		"krew and the checksums match files": checkSums,
	} {
		t.Run(name, func(t *testing.T) { check(t, r) })
	}
}

func checkCLI(t *testing.T, r release) {
	dir := t.TempDir()
	output(t, dir, "tar", "-xzf", r.path(r.archiveName(host)))
	wantCount(t, output(t, dir, "./theseus"), "theseus v1.2.3-rc.1\n", 1)
	wantCount(t, read(t, filepath.Join(dir, "LICENSE")), "Version 2.0, January 2004", 1)
}

func checkZip(t *testing.T, r release) {
	files, err := zip.OpenReader(r.path("theseus_v1.2.3-rc.1_windows_amd64.zip"))
	must(t, err)
	defer files.Close()
	_, err = fs.Stat(files, "LICENSE")
	must(t, err)
	program, err := fs.ReadFile(files, "theseus.exe")
	must(t, err)
	_, err = pe.NewFile(bytes.NewReader(program))
	must(t, err)
}

func checkImage(t *testing.T, r release) {
	tag, err := r.tag()
	must(t, err)
	img, err := tarball.ImageFromPath(r.path("theseus-image_v1.2.3-rc.1_"+host.arch()+".tar"), &tag)
	must(t, err)
	must(t, validate.Image(img))
	const want = `image: "registry.example/theseus:v1.2.3-rc.1"`
	wantCount(t, read(t, r.path("install.yaml")), want, 1)
	wantCount(t, output(t, r.out, r.helm, "template", "theseus-1.2.3-rc.1.tgz"), want, 1)
}

func checkManifests(t *testing.T, r release) {
	definitions, err := crds.All()
	must(t, err)
	install, uninstall := read(t, r.path("install.yaml")), read(t, r.path("uninstall.yaml"))
	for kind, n := range map[string]int{"Namespace": 1, "CustomResourceDefinition": len(definitions)} {
		wantCount(t, install, "\nkind: "+kind+"\n", n)
		wantCount(t, uninstall, "\nkind: "+kind+"\n", 0)
	}
	wantCount(t, uninstall, "\nkind: ", strings.Count(install, "\nkind: ")-1-len(definitions))
	wantCount(t, install, "managed-by: Helm", 0)
}

func checkSums(t *testing.T, r release) {
	files, err := os.ReadDir(r.out)
	must(t, err)
	wantCount(t, output(t, r.out, "sha256sum", "-c", "checksums.txt"), ": OK\n", len(files)-1)
	var plugin krewPlugin
	must(t, yaml.UnmarshalStrict([]byte(read(t, r.path("krew.yaml"))), &plugin))
	if len(plugin.Spec.Platforms) != len(r.platforms) {
		t.Fatalf("krew has the platforms %v", plugin.Spec.Platforms)
	}
	for _, p := range plugin.Spec.Platforms {
		wantCount(t, p.URI, "https://files.example/v1/theseus_v1.2.3-rc.1_"+p.Selector.MatchLabels["os"]+"_"+p.Selector.MatchLabels["arch"], 1)
		wantCount(t, read(t, r.path("checksums.txt")), p.SHA256+"  "+filepath.Base(p.URI)+"\n", 1)
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for _, c := range []struct {
		want  string
		spoil func(*release)
	}{
		{"VERSION", func(r *release) { r.operator.Version = "" }},
		{"VERSION", func(r *release) { r.operator.Version = "v1.2" }},
		{"VERSION", func(r *release) { r.operator.Version = "1.2.3" }},
		{"VERSION", func(r *release) { r.operator.Version = "v1.2.3+build" }},
		{"IMAGE_REPOSITORY", func(r *release) { r.repository = "theseus" }},
		{"IMAGE_REPOSITORY", func(r *release) { r.repository += ":latest" }},
		{"DOWNLOAD_URL", func(r *release) { r.url = "files.example/v1" }},
		{"DIST", func(r *release) { r.out = "." }},
		{"PLATFORMS", func(r *release) { r.platforms = nil }},
		{"PLATFORMS", func(r *release) { r.platforms = []platform{"linux"} }},
		{"PLATFORMS", func(r *release) { r.platforms = []platform{host, host} }},
	} {
		r := standIn(t)
		c.spoil(&r)
		if err := r.check(); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%+v: want a refusal of %s, got %v", r, c.want, err)
		}
	}
}

func output(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, out)
	}
	return string(out)
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func wantCount(t *testing.T, text, part string, want int) {
	t.Helper()
	if got := strings.Count(text, part); got != want {
		t.Errorf("%q occurs %d times, and not %d, in:\n%.1000s", part, got, want, text)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
