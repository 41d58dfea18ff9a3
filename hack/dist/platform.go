package main

import (
	"context"
	"fmt"
	"path"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// A platform is GOOS/GOARCH.
type platform string

var supported = []platform{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64"}

func (p platform) system() string { return path.Dir(string(p)) }
func (p platform) arch() string   { return path.Base(string(p)) }

func (p platform) program() string {
	if p.system() == "windows" {
		return "theseus.exe"
	}
	return "theseus"
}

func (r release) archiveName(p platform) string {
	extension := "tar.gz"
	if p.system() == "windows" {
		extension = "zip"
	}
	return fmt.Sprintf("theseus_%s_%s_%s.%s", r.version(), p.system(), p.arch(), extension)
}

// buildPlatform archives the CLI. On Linux that is the very program in the image.
func (r release) buildPlatform(ctx context.Context, p platform, work string) (err error) {
	bin := filepath.Join(work, string(p))
	if p.system() == "linux" {
		err = r.writeImage(ctx, p.arch(), bin)
	} else {
		err = r.operator.CLI(ctx, p.system(), p.arch(), bin)
	}
	if err != nil {
		return err
	}
	return writeArchive(r.path(r.archiveName(p)), filepath.Join(bin, p.program()), filepath.Join(r.root, "LICENSE"))
}

// writeImage uses the format of `docker save`, which holds one architecture under a tag.
func (r release) writeImage(ctx context.Context, arch, bin string) error {
	tag, err := r.tag()
	if err != nil {
		return err
	}
	img, err := r.operator.Release(ctx, arch, bin)
	if err != nil {
		return err
	}
	return tarball.WriteToFile(r.path(fmt.Sprintf("theseus-image_%s_%s.tar", r.version(), arch)), tag, img)
}
