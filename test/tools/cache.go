package tools

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// marker is written last, so a folder without it is what an interrupted attempt left behind.
const marker = ".complete"

// Once calls fill on an empty dir, unless an earlier call, by any process, has succeeded.
//
// The folder is filled in place and not renamed, because conda packages cannot be moved.
func Once(dir string, fill func() error) error {
	if complete(dir) {
		return nil
	}
	unlock, err := Lock(dir + ".lock")
	if err != nil {
		return err
	}
	defer unlock()
	if complete(dir) {
		return nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	if err := fill(); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, marker), nil, 0o644)
}

func complete(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, marker))
	return err == nil
}

// Lock waits until no other process holds the file at path. The lock ends with its holder.
func Lock(path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	f, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = f.Close() }
	if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX); err != nil {
		unlock()
		return nil, fmt.Errorf("locking %s: %w", path, err)
	}
	return unlock, nil
}
