package redisagent

import (
	"os"
	"os/exec"
	"syscall"
)

// Shell replaces this process with the image's client, logged in to the pod's server.
func Shell(clientPassword string, args []string) error {
	cli, err := findProgram("cli")
	if err != nil {
		return err
	}
	path, err := exec.LookPath(cli)
	if err != nil {
		return err
	}
	// Valkey's client reads these names too. The root is read-only, so no history is kept.
	env := append(os.Environ(), "REDISCLI_AUTH="+clientPassword, "REDISCLI_HISTFILE="+os.DevNull)
	return syscall.Exec(path, append([]string{cli, "-c"}, args...), env)
}
