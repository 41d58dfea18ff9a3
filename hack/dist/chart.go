package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// chartVersion has no v, as is usual for charts. The appVersion keeps it, and is the image's tag.
func (r release) chartVersion() string { return strings.TrimPrefix(r.version(), "v") }

func (r release) chartPath() string { return r.path("theseus-" + r.chartVersion() + ".tgz") }

// packageChart works on a copy, since helm cannot set a value as it packages.
func (r release) packageChart(ctx context.Context, work string) error {
	chart := filepath.Join(work, "chart")
	if err := os.CopyFS(chart, os.DirFS(filepath.Join(r.root, "charts", "theseus"))); err != nil {
		return err
	}
	if err := setRepository(filepath.Join(chart, "values.yaml"), r.repository); err != nil {
		return err
	}
	_, err := r.runHelm(ctx, "package", chart, "--version", r.chartVersion(), "--app-version", r.version(), "--destination", r.out)
	return err
}

// setRepository edits the text, so that `helm show values` keeps its comments.
func setRepository(path, repository string) error {
	const unset = `repository: ""`
	values, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if bytes.Count(values, []byte(unset)) != 1 {
		return fmt.Errorf("the chart's values must have `%s` once", unset)
	}
	return os.WriteFile(path, bytes.Replace(values, []byte(unset), fmt.Appendf(nil, "repository: %q", repository), 1), 0o644)
}

func (r release) runHelm(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, r.helm, args...)
	cmd.Stderr = r.progress
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("helm %s: %w", args[0], err)
	}
	return string(out), nil
}
