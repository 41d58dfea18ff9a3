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

// Operator builds the image that holds /theseus, /theseus-agent and /jolokia.jar, and nothing else.
type Operator struct {
	Source  string // the top of the module
	Version string
	Jolokia string // the path of the jar, which Cassandra's pods copy from the image
}

// Local builds the image for this host, and leaves its two programs in bin.
func (o Operator) Local(ctx context.Context, bin string) (v1.Image, error) {
	// No -trimpath, which would compile again all that the tests have compiled.
	if err := o.compile(ctx, runtime.GOARCH, bin); err != nil {
		return nil, err
	}
	return o.spec(runtime.GOARCH, bin).Build()
}

// Push builds the image for amd64 and arm64, pushes the two as one index with the credentials
// of `docker login`, and returns the index's digest.
func (o Operator) Push(ctx context.Context, tag name.Tag) (v1.Hash, error) {
	// Docker's list type, to match the type of the images in it.
	index := mutate.IndexMediaType(empty.Index, types.DockerManifestList)
	for _, arch := range []string{"amd64", "arm64"} {
		img, err := o.release(ctx, arch)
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

func (o Operator) release(ctx context.Context, arch string) (v1.Image, error) {
	bin, err := os.MkdirTemp("", "theseus-image-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(bin) }()
	if err := o.compile(ctx, arch, bin, "-trimpath"); err != nil {
		return nil, err
	}
	spec := o.spec(arch, bin)
	spec.Compress = true
	return spec.Build()
}

func (o Operator) compile(ctx context.Context, arch, bin string, flags ...string) error {
	args := append([]string{"build"}, flags...)
	args = append(args, "-ldflags=-s -w -X theseus.dev/theseus/internal/version.Version="+o.Version,
		"-o", bin+"/", "./cmd/theseus", "./cmd/theseus-agent")
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = o.Source
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+arch)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building the operator for %s: %w\n%s", arch, err, out)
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
