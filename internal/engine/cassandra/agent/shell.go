package cassandraagent

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

// Shell replaces this process with the image's cqlsh, logged in to the pod's server.
func Shell(pod agent.Pod, args []string) error {
	path, err := exec.LookPath("cqlsh")
	if err != nil {
		return errors.New("the image has no cqlsh on its PATH")
	}
	options, env, err := prepareShell(pod)
	if err != nil {
		return err
	}
	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "HOME=") })
	return syscall.Exec(path, slices.Concat([]string{"cqlsh"}, options, args), append(inherited, env...))
}

// prepareShell gives cqlsh a home in memory, since the root is read-only and its history may hold secrets.
func prepareShell(pod agent.Pod) (options, env []string, err error) {
	password, err := pod.ClientPassword()
	if err != nil {
		return nil, nil, err
	}
	if password != strings.TrimSpace(password) || strings.ContainsAny(password, "\r\n") {
		return nil, nil, errors.New("cqlsh cannot read a password that has a line break, or a space at either end")
	}
	set, err := pod.Credentials()
	if err != nil {
		return nil, nil, err
	}
	home := filepath.Join(pod.RunDir, "shell")
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, nil, err
	}
	file := filepath.Join(home, "credentials")
	options, env = []string{"--credentials=" + file}, []string{"HOME=" + home}
	if set.TLS != nil {
		options, env = append(options, "--ssl"), append(env, "SSL_CERTFILE="+filepath.Join(pod.RunDir, caFile))
	}
	return options, env, agent.WriteFile(file, []byte("[PlainTextAuthProvider]\nusername = "+wire.ClientUser+set.RoleSuffix+"\npassword = "+password+"\n"))
}
