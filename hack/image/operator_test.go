package image_test

import (
	"archive/tar"
	"bytes"
	"debug/elf"
	"errors"
	"io"
	"log"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"theseus.dev/theseus/hack/image"
)

func standIn(version string) image.Operator {
	return image.Operator{Source: "testdata/standin", Version: version, Jolokia: "testdata/standin/go.mod"}
}

func TestPushPublishesBothArchitectures(t *testing.T) {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	tag, err := name.NewTag(server.Listener.Addr().String() + "/theseus:test")
	check(t, err)
	_, err = standIn("v1.2.3").Push(t.Context(), tag)
	check(t, err)

	index, err := remote.Index(tag)
	check(t, err)
	check(t, validate.Index(index))
	for arch, machine := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		img, err := remote.Image(tag, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: arch}))
		check(t, err)
		file, err := img.ConfigFile()
		check(t, err)
		if file.Architecture != arch || file.Config.User != "65532:65532" || !slices.Equal(file.Config.Entrypoint, []string{"/theseus"}) {
			t.Errorf("%s has the configuration %+v", arch, file)
		}
		if got := filesFor(t, img, machine); !slices.Equal(got, []string{"jolokia.jar", "theseus", "theseus-agent"}) {
			t.Errorf("%s has the files %q", arch, got)
		}
	}
}

func TestLocalDigestFollowsContent(t *testing.T) {
	bin := t.TempDir()
	digest := func(version string) v1.Hash {
		img, err := standIn(version).Local(t.Context(), bin)
		check(t, err)
		hash, err := img.Digest()
		check(t, err)
		return hash
	}
	if first, again, other := digest("v1"), digest("v1"), digest("v2"); first != again || first == other {
		t.Errorf("v1 gave %s and %s, and v2 gave %s", first, again, other)
	}
	out, err := exec.CommandContext(t.Context(), filepath.Join(bin, "theseus")).CombinedOutput()
	if err != nil || string(out) != "theseus v2\n" {
		t.Errorf("the program said %q, %v", out, err)
	}
}

// filesFor lists the image's files that anyone may read or, on the machine, run.
func filesFor(t *testing.T, img v1.Image, machine elf.Machine) []string {
	t.Helper()
	var names []string
	for files := tar.NewReader(mutate.Extract(img)); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return names
		}
		check(t, err)
		if header.Mode == 0o644 && header.Size > 0 {
			names = append(names, header.Name)
			continue
		}
		content, err := io.ReadAll(files)
		check(t, err)
		program, err := elf.NewFile(bytes.NewReader(content))
		check(t, err)
		if program.Machine == machine && header.Mode == 0o755 {
			names = append(names, header.Name)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
