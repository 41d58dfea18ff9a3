package agent

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// Install copies the running program to path, and each further file beside it under its own name.
// Nobody sees a half-written copy there.
func Install(path string, with ...string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	for _, file := range with {
		if err := install(file, filepath.Join(filepath.Dir(path), filepath.Base(file))); err != nil {
			return err
		}
	}
	return install(self, path)
}

func install(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	partial := to + ".partial"
	target, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o755) //nolint:gosec // the database's image may run it as another user
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	if err := errors.Join(err, target.Close()); err != nil {
		return err
	}
	return os.Rename(partial, to)
}
