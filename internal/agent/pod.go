package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
)

// Pod is what an agent is given by its pod.
type Pod struct {
	IP                         string
	Settings                   map[string]string
	ControlPassword            string
	SecretDir, RunDir, DataDir string
	// AnnouncedHost and AnnouncedPort are where outside clients are to be sent, if not to the pod as it is.
	AnnouncedHost string
	AnnouncedPort int
}

// ReadPod reads the environment, and the control password in secretDir.
func ReadPod(secretDir string) (Pod, error) {
	pod := Pod{IP: os.Getenv(EnvPodIP), SecretDir: secretDir, RunDir: RunDir, DataDir: DataDir}
	_, err := netip.ParseAddr(pod.IP)
	if err != nil {
		return Pod{}, fmt.Errorf("reading %s: %w", EnvPodIP, err)
	}
	if settings := os.Getenv(EnvSettings); settings != "" {
		if err := json.Unmarshal([]byte(settings), &pod.Settings); err != nil {
			return Pod{}, fmt.Errorf("reading %s: %w", EnvSettings, err)
		}
	}
	pod.AnnouncedHost = os.Getenv(EnvAnnouncedHost)
	if pod.AnnouncedPort, err = strconv.Atoi(cmp.Or(os.Getenv(EnvAnnouncedPort), "0")); err != nil {
		return Pod{}, fmt.Errorf("reading %s: %w", EnvAnnouncedPort, err)
	}
	pod.ControlPassword, err = readPassword(filepath.Join(secretDir, ControlPasswordFile))
	return pod, err
}

// ClientPassword reads the password that applications are given.
func (p Pod) ClientPassword() (string, error) {
	return readPassword(filepath.Join(p.SecretDir, ClientPasswordFile))
}

// readPassword trims nothing: the operator and clients send the Secret's bytes as they are.
func readPassword(path string) (string, error) {
	password, err := os.ReadFile(path)
	if err == nil && len(password) == 0 {
		err = fmt.Errorf("%s is empty", path)
	}
	return string(password), err
}
