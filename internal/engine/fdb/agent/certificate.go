package fdbagent

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"time"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine/fdb/wire"
)

// These are in RunDir. The chain and its key are one file, so that they are never read out of step.
const (
	keyFile = "key.pem"
	caFile  = "ca.pem"
)

// certificatePoll is how often the server looks at those files. It goes by their times, in seconds.
const certificatePoll = 2 * time.Second

func tlsEnv(pod agent.Pod) []string {
	key := filepath.Join(pod.RunDir, keyFile)
	env := []string{"FDB_TLS_CERTIFICATE_FILE=" + key, "FDB_TLS_KEY_FILE=" + key, "FDB_TLS_CA_FILE=" + filepath.Join(pod.RunDir, caFile)}
	if rules := pod.Settings[wire.SettingVerifyPeers]; rules != "" {
		env = append(env, "FDB_TLS_VERIFY_PEERS="+rules)
	}
	return env
}

func writeCertificate(pod agent.Pod, wanted *credentials.TLS) (changed bool, err error) {
	if wanted == nil {
		return false, nil
	}
	for _, file := range [][2]string{
		{caFile, credentials.OnlyCertificates(wanted.CA)},
		{keyFile, credentials.OnlyCertificates(wanted.Chain) + wanted.Key},
	} {
		path, content := filepath.Join(pod.RunDir, file[0]), []byte(file[1])
		if have, err := os.ReadFile(path); err == nil && bytes.Equal(have, content) {
			continue
		}
		if err := agent.WriteFile(path, content); err != nil {
			return true, err
		}
		changed = true
	}
	return changed, nil
}

// applyCredentials leaves open connections as they are. A server that starts later reads the files anyway.
func (m *member) applyCredentials(ctx context.Context, set credentials.Set) (refused string, err error) {
	changed, err := writeCertificate(m.Pod, set.TLS)
	if err != nil || set.TLS == nil || m.server.Load() == nil {
		return "", err
	}
	// Nothing shows when the server has read new CAs.
	if changed && !agent.Pause(ctx, 2*certificatePoll) {
		return "", ctx.Err()
	}
	return "", agent.CheckPresents(ctx, m.address(), set.TLS.Chain)
}
