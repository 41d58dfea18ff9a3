package redisagent

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine/redis/wire"
)

const (
	nodesFile = "nodes.conf"

	// These lie in the run folder, if the server has TLS.
	chainFile, keyFile, caFile = "tls.crt", "tls.key", "ca.crt"
	socketFile                 = "socket"
)

// baseline holds our defaults, which a user's settings override.
func (a *Agent) baseline() map[string]string {
	baseline := map[string]string{
		// By default every full sync first waits five seconds for more replicas.
		"repl-diskless-sync-delay": "0",
		"cluster-node-timeout":     "5000",
		"save":                     "",
	}
	if a.secure || a.AnnouncedHost != "" {
		// Clients are sent to names: the certificate covers no addresses, and those of pods mean nothing outside.
		baseline["cluster-preferred-endpoint-type"] = "hostname"
	}
	return baseline
}

// owned holds the settings that a user cannot override.
func (a *Agent) owned() map[string]string {
	owned := map[string]string{
		"port":                            a.serverPort(),
		"dir":                             a.DataDir,
		"appendonly":                      "yes",
		"cluster-enabled":                 "yes",
		"cluster-config-file":             nodesFile,
		"cluster-announce-ip":             a.IP,
		"cluster-announce-hostname":       cmp.Or(a.AnnouncedHost, a.Hostname),
		"cluster-allow-replica-migration": "no",
		"masteruser":                      a.shardUser(),
		"masterauth":                      a.ControlPassword,
	}
	if a.AnnouncedPort != 0 {
		owned["cluster-port"] = strconv.Itoa(a.Port + wire.BusOffset)
	}
	if a.Ephemeral {
		owned["appendonly"] = "no"
	}
	if a.Bind != "" {
		owned["bind"], owned["bind-source-addr"] = a.Bind, a.Bind
	}
	if a.secure {
		maps.Copy(owned, a.tlsSettings())
	}
	return owned
}

// tlsSettings leave no port without TLS. Clients need no certificate, but the bus always asks for one.
func (a *Agent) tlsSettings() map[string]string {
	return map[string]string{
		"port":             "0",
		"tls-port":         a.serverPort(),
		"tls-cluster":      "yes",
		"tls-replication":  "yes",
		"tls-auth-clients": "no",
		"tls-cert-file":    filepath.Join(a.RunDir, chainFile),
		"tls-key-file":     filepath.Join(a.RunDir, keyFile),
		"tls-ca-cert-file": filepath.Join(a.RunDir, caFile),
		"unixsocket":       filepath.Join(a.RunDir, socketFile),
	}
}

// shardUser keeps a replica from copying a stranger that has got the address of its primary.
// It may replicate only from the members of one shard, and from a new one only once the operator
// has made that part of the shard.
func (a *Agent) shardUser() string { return wire.ShardUser(a.Shard) }

// config puts what is owned last, where it also wins over another name for the same setting.
func (a *Agent) config(set credentials.Set) (string, error) {
	settings, owned := a.baseline(), a.owned()
	for key, value := range a.Settings {
		key = strings.ToLower(key)
		if err := checkKey(key, owned); err != nil {
			return "", err
		}
		settings[key] = value
	}
	control := credentials.Passwords{credentials.NewPassword(a.ControlPassword)}
	users := userLine(wire.ClientUser, set.Client, !set.Closed) + userLine(wire.ControlUser, control, true) +
		userLine(a.shardUser(), control, a.hasRunBefore())
	exporter := fmt.Sprintf("user %s on #%s %s\n", wire.ExporterUser, credentials.NewPassword(agent.ExporterPassword(a.ControlPassword)).SHA256, exporterRules)
	return render(settings) + render(owned) + users + exporter, nil
}

const exporterRules = "+ping +info +client|setname +cluster|info +latency|latest +latency|histogram"

var keyPattern = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]*$`)

// overreaching lists what would undo the owned settings from an earlier line.
var overreaching = []string{"include", "user", "aclfile", "requirepass", "rename-command", "daemonize"}

func checkKey(key string, owned map[string]string) error {
	if !keyPattern.MatchString(key) {
		return fmt.Errorf("%q is not the name of a setting", key)
	}
	if _, ours := owned[key]; ours || slices.Contains(overreaching, key) {
		return fmt.Errorf("the setting %s belongs to Theseus", key)
	}
	return nil
}

func userLine(name string, passwords credentials.Passwords, enabled bool) string {
	return fmt.Sprintf("user %s %s %s ~* &* +@all\n", name, onOrOff(enabled), strings.Join(hashRules(passwords), " "))
}

func onOrOff(enabled bool) string {
	if enabled {
		return "on"
	}
	return "off"
}

// render writes each value as one argument. The server splits it for a setting that takes
// several words, just as it does for CONFIG SET.
func render(settings map[string]string) string {
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		fmt.Fprintf(&text, "%s \"%s\"\n", key, escape(settings[key]))
	}
	return text.String()
}

func escape(value string) string {
	var text strings.Builder
	for _, b := range []byte(value) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			fmt.Fprintf(&text, `\x%02x`, b)
		} else {
			text.WriteByte(b)
		}
	}
	return text.String()
}
