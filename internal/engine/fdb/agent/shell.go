package fdbagent

import (
	"errors"
	"os"
	"os/exec"
	"syscall"

	"theseus.dev/theseus/internal/agent"
)

// Shell replaces this process with the image's fdbcli, connected as the pod's member.
func Shell(pod agent.Pod, args []string) error {
	path, err := exec.LookPath("fdbcli")
	if err != nil {
		return errors.New("the image has no fdbcli on its PATH")
	}
	set, err := pod.Credentials()
	if err != nil {
		return err
	}
	c := newCLI(pod, Image{CLI: path}, set.TLS != nil)
	// Its history goes to memory, since the root is read-only.
	if err := os.Setenv("HOME", pod.RunDir); err != nil {
		return err
	}
	return syscall.Exec(path, append([]string{"fdbcli", "-C", c.clusterFile}, args...), append(os.Environ(), c.env...))
}
