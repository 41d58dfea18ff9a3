package image

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

const cli, agent = "./cmd/theseus", "./cmd/theseus-agent"

// Operator builds the image that holds /theseus, /theseus-agent and /jolokia.jar, and nothing else.
type Operator struct {
	Source  string // the top of the module
	Version string
	Jolokia string // the path of the jar, which Cassandra's pods copy from the image
}

// Local builds the image for this host, and leaves its two programs in bin.
func (o Operator) Local(ctx context.Context, bin string) (v1.Image, error) {
	// No -trimpath, which would compile again all that the tests have compiled.
	if err := o.compile(ctx, "linux", runtime.GOARCH, bin, cli, agent); err != nil {
		return nil, err
	}
	return o.spec(runtime.GOARCH, bin).Build()
}

// Push builds the image for amd64 and arm64, pushes the two as one index with the credentials
// of `docker login`, and returns the index's digest.
func (o Operator) Push(ctx context.Context, tag name.Tag) (v1.Hash, error) {
	bin, err := os.MkdirTemp("", "theseus-image-")
	if err != nil {
		return v1.Hash{}, err
	}
	defer func() { _ = os.RemoveAll(bin) }()
	// Docker's list type, to match the type of the images in it.
	index := mutate.IndexMediaType(empty.Index, types.DockerManifestList)
	for _, arch := range []string{"amd64", "arm64"} {
		img, err := o.Release(ctx, arch, bin)
		if err != nil {
			return v1.Hash{}, err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{
			Add: img, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: arch}},
		})
	}
	if err := remote.WriteIndex(tag, index, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return v1.Hash{}, fmt.Errorf("pushing %s: %w", tag, err)
	}
	return index.Digest()
}

// Release builds the image as it is published, and leaves its two programs in bin.
func (o Operator) Release(ctx context.Context, arch, bin string) (v1.Image, error) {
	if err := o.compile(ctx, "linux", arch, bin, "-trimpath", cli, agent); err != nil {
		return nil, err
	}
	spec := o.spec(arch, bin)
	spec.Compress = true
	return spec.Build()
}

// CLI builds theseus alone into bin, for a system that has no image.
func (o Operator) CLI(ctx context.Context, system, arch, bin string) error {
	return o.compile(ctx, system, arch, bin, "-trimpath", cli)
}

func (o Operator) compile(ctx context.Context, system, arch, bin string, args ...string) error {
	stamp := "-ldflags=-s -w -X theseus.dev/theseus/internal/version.Version=" + o.Version
	cmd := exec.CommandContext(ctx, "go", append([]string{"build", stamp, "-o", bin + "/"}, args...)...)
	cmd.Dir = o.Source
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building for %s/%s: %w\n%s", system, arch, err, out)
	}
	return nil
}

func (o Operator) spec(arch, bin string) Spec {
	return Spec{
		Arch: arch,
		Config: v1.Config{
			Entrypoint: []string{"/theseus"},
			User:       "65532:65532",
			Labels:     map[string]string{"org.opencontainers.image.version": o.Version},
		},
		Layers: []Layer{{
			"/theseus":       Program(filepath.Join(bin, "theseus")),
			"/theseus-agent": Program(filepath.Join(bin, "theseus-agent")),
			"/jolokia.jar":   {Mode: 0o644, Source: o.Jolokia},
		}},
	}
}
