package fdbagent

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
)

// Image is the programs of one release.
type Image struct{ Server, CLI, Release string }

// FindImage runs both programs, from the folder or, with none, from PATH.
func FindImage(ctx context.Context, folder string) (Image, error) {
	image := Image{Server: filepath.Join(folder, "fdbserver"), CLI: filepath.Join(folder, "fdbcli")}
	for _, program := range []string{image.CLI, image.Server} {
		printed, err := exec.CommandContext(ctx, program, "--version").Output()
		if err != nil {
			return Image{}, fmt.Errorf("this is not an image of FoundationDB: %w", err)
		}
		if image.Release, err = parseRelease(string(printed)); err != nil {
			return Image{}, fmt.Errorf("%s --version: %w", program, err)
		}
	}
	return image, nil
}

var releaseInVersion = regexp.MustCompile(`\(v(\d+\.\d+\.\d+)[^)]*\)`)

func parseRelease(printed string) (string, error) {
	if found := releaseInVersion.FindStringSubmatch(printed); found != nil {
		return found[1], nil
	}
	return "", errors.New("it names no release")
}
