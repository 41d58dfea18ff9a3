package agent

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
)

// Pod is what an agent is given by its pod.
type Pod struct {
	IP                              string
	Settings                        map[string]string
	ClientPassword, ControlPassword string
	RunDir, DataDir                 string
}

// ReadPod reads the environment, and the password files in secretDir.
func ReadPod(secretDir string) (Pod, error) {
	pod := Pod{IP: os.Getenv(EnvPodIP), RunDir: RunDir, DataDir: DataDir}
	_, err := netip.ParseAddr(pod.IP)
	if err != nil {
		return Pod{}, fmt.Errorf("reading %s: %w", EnvPodIP, err)
	}
	if settings := os.Getenv(EnvSettings); settings != "" {
		if err := json.Unmarshal([]byte(settings), &pod.Settings); err != nil {
			return Pod{}, fmt.Errorf("reading %s: %w", EnvSettings, err)
		}
	}
	if pod.ClientPassword, err = readPassword(filepath.Join(secretDir, ClientPasswordFile)); err != nil {
		return Pod{}, err
	}
	pod.ControlPassword, err = readPassword(filepath.Join(secretDir, ControlPasswordFile))
	return pod, err
}

// readPassword trims nothing: the operator and clients send the Secret's bytes as they are.
func readPassword(path string) (string, error) {
	password, err := os.ReadFile(path)
	if err == nil && len(password) == 0 {
		err = fmt.Errorf("%s is empty", path)
	}
	return string(password), err
}
