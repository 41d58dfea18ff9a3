package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"k8s.io/apimachinery/pkg/util/version"

	"theseus.dev/theseus/hack/image"
)

type release struct {
	operator   image.Operator
	repository string
	url        string
	platforms  []platform

	root     string // holds the chart and the licence
	out      string
	helm     string
	progress io.Writer
}

func (r release) version() string { return r.operator.Version }

// tag is strict, so that nodes do not look for a short name in a public registry.
func (r release) tag() (name.Tag, error) {
	return name.NewTag(r.repository+":"+r.version(), name.StrictValidation)
}

func (r release) path(file string) string { return filepath.Join(r.out, file) }

// check finds a bad setting before minutes of compiling.
func (r release) check() error {
	if _, err := version.ParseSemantic(r.version()); err != nil || r.version()[0] != 'v' || strings.Contains(r.version(), "+") {
		return fmt.Errorf("VERSION is %q: write it like v1.2.3 or v1.2.3-rc.1", r.version())
	}
	if _, err := r.tag(); err != nil {
		return fmt.Errorf("IMAGE_REPOSITORY is %q: write it as registry/name, with no tag: %w", r.repository, err)
	}
	if address, err := url.Parse(r.url); r.url != "" && (err != nil || address.Scheme == "" || address.Host == "") {
		return fmt.Errorf("DOWNLOAD_URL is %q: write it as https://host/folder", r.url)
	}
	if entries, _ := os.ReadDir(r.out); len(entries) > 0 {
		return fmt.Errorf("DIST is %s, which is not empty", r.out)
	}
	return checkPlatforms(r.platforms)
}

func checkPlatforms(platforms []platform) error {
	if len(platforms) == 0 {
		return errors.New("PLATFORMS is empty")
	}
	for i, p := range platforms {
		if !slices.Contains(supported, p) || slices.Contains(platforms[:i], p) {
			return fmt.Errorf("PLATFORMS has %q: choose from %v, each once", p, supported)
		}
	}
	return nil
}

func (r release) build(ctx context.Context) error {
	work, err := os.MkdirTemp("", "theseus-dist-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	if err := os.MkdirAll(r.out, 0o755); err != nil {
		return err
	}
	if err := r.packageChart(ctx, work); err != nil {
		return err
	}
	if err := r.writeManifests(ctx); err != nil {
		return err
	}
	for _, p := range r.platforms {
		_, _ = fmt.Fprintf(r.progress, "building %s for %s\n", r.version(), p)
		if err := r.buildPlatform(ctx, p, work); err != nil {
			return err
		}
	}
	if err := r.writeKrew(); err != nil {
		return err
	}
	return r.writeChecksums()
}

// writeChecksums uses the format of sha256sum.
func (r release) writeChecksums() error {
	entries, err := os.ReadDir(r.out)
	if err != nil {
		return err
	}
	var text []byte
	for _, entry := range entries {
		sum, err := r.checksum(entry.Name())
		if err != nil {
			return err
		}
		text = fmt.Appendf(text, "%s  %s\n", sum, entry.Name())
	}
	return os.WriteFile(r.path("checksums.txt"), text, 0o644)
}

func (r release) checksum(file string) (string, error) {
	content, err := os.ReadFile(r.path(file))
	return fmt.Sprintf("%x", sha256.Sum256(content)), err
}
