package redisagent

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"theseus.dev/theseus/internal/agent"
)

// Shell replaces this process with the image's client, logged in to the pod's server.
func Shell(pod agent.Pod, args []string) error {
	password, err := pod.ClientPassword()
	if err != nil {
		return err
	}
	set, err := pod.Credentials()
	if err != nil {
		return err
	}
	if set.TLS != nil {
		args = append([]string{"--tls", "--cacert", filepath.Join(pod.RunDir, caFile)}, args...)
	}
	cli, err := findProgram("cli")
	if err != nil {
		return err
	}
	path, err := exec.LookPath(cli)
	if err != nil {
		return err
	}
	// Valkey's client reads these names too. The root is read-only, so no history is kept.
	env := append(os.Environ(), "REDISCLI_AUTH="+password, "REDISCLI_HISTFILE="+os.DevNull)
	return syscall.Exec(path, append([]string{cli, "-c"}, args...), env)
}
