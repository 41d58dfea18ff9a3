package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

// Install installs those of the named programs that the cache lacks, and tells progress of each.
// The name "redis" stands for every Redis and Valkey release, "cassandra" for every Cassandra
// release, and "jolokia" for that jar.
func Install(ctx context.Context, progress io.Writer, names ...string) error {
	for _, name := range names {
		bundles, err := bundlesOf(name)
		if err != nil {
			return err
		}
		for _, b := range bundles {
			if err := b.install(ctx, progress); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b bundle) install(ctx context.Context, progress io.Writer) error {
	dir, err := b.dir()
	if err != nil {
		return err
	}
	for _, need := range b.needs {
		if err := need.install(ctx, progress); err != nil {
			return err
		}
	}
	fill := b.fill
	if fill == nil {
		fill = b.runInstaller
	}
	return Once(dir, func() error {
		_, _ = fmt.Fprintf(progress, "installing %s\n", dir)
		if err := fill(ctx, dir); err != nil {
			return fmt.Errorf("installing %s: %w", b.name, err)
		}
		return nil
	})
}

func (b bundle) runInstaller(ctx context.Context, dir string) error {
	cmd, err := b.installer(ctx, dir)
	if err != nil {
		return err
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return nil
}

func (b bundle) installer(ctx context.Context, dir string) (*exec.Cmd, error) {
	if b.goPackage == "" {
		return b.condaInstaller(ctx, dir)
	}
	module, err := b.module()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, "go", "build", "-C", module, "-ldflags=-s -w", "-o", filepath.Join(dir, "bin", b.name), b.goPackage)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	return cmd, nil
}

func (b bundle) condaInstaller(ctx context.Context, dir string) (*exec.Cmd, error) {
	if _, err := exec.LookPath("micromamba"); err != nil {
		return nil, errors.New("micromamba is missing: install it and put it on PATH")
	}
	args := []string{"create", "-y", "-p", dir, "-c", "conda-forge", "--override-channels"}
	for _, pkg := range b.packages {
		args = append(args, pkg+"=="+b.version)
	}
	if b.libraries != nil {
		args = append(append(args, b.libraries...), "--no-deps")
	}
	// micromamba refuses a folder that it did not make.
	return exec.CommandContext(ctx, "micromamba", args...), os.Remove(dir)
}
