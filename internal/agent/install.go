package agent

import (
	"errors"
	"io"
	"os"
)

// Install copies the running program to path. Nobody sees a half-written copy there.
func Install(path string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	partial := path + ".partial"
	if err := copyProgram(self, partial); err != nil {
		return err
	}
	return os.Rename(partial, path)
}

func copyProgram(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o755) //nolint:gosec // it is a program
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
