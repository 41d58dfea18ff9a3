package boot

import (
	"cmp"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

type mount struct {
	kind, source, target, options string
	flags                         uintptr
}

func bind(source, target string) mount {
	return mount{source: source, target: target, flags: unix.MS_BIND | unix.MS_REC}
}

// mountAll mounts in order, and makes a folder for each target that is missing.
func mountAll(mounts ...mount) error {
	for _, m := range mounts {
		if _, err := os.Stat(m.target); err != nil {
			if err := os.MkdirAll(m.target, 0o755); err != nil {
				return err
			}
		}
		if err := unix.Mount(cmp.Or(m.source, m.kind), m.target, m.kind, m.flags, m.options); err != nil {
			return fmt.Errorf("mounting %s: %w", m.target, err)
		}
	}
	return nil
}
