package redisagent

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"theseus.dev/theseus/internal/engine/redis/wire"
)

const nodesFile = "nodes.conf"

// baseline holds our defaults, which a user's settings override.
func baseline() map[string]string {
	return map[string]string{
		// By default every full sync first waits five seconds for more replicas.
		"repl-diskless-sync-delay": "0",
		"cluster-node-timeout":     "5000",
		"save":                     "",
	}
}

// owned holds the settings that a user cannot override.
func (a *Agent) owned() map[string]string {
	owned := map[string]string{
		"port":                            strconv.Itoa(a.Port),
		"dir":                             a.DataDir,
		"appendonly":                      "yes",
		"cluster-enabled":                 "yes",
		"cluster-config-file":             nodesFile,
		"cluster-announce-ip":             a.IP,
		"cluster-announce-hostname":       a.Hostname,
		"cluster-allow-replica-migration": "no",
		"masteruser":                      a.shardUser(),
		"masterauth":                      a.ControlPassword,
	}
	if a.Ephemeral {
		owned["appendonly"] = "no"
	}
	if a.Bind != "" {
		owned["bind"], owned["bind-source-addr"] = a.Bind, a.Bind
	}
	return owned
}

// shardUser keeps a replica from copying a stranger that has got the address of its primary.
// It may replicate only from the members of one shard, and from a new one only once the operator
// has made that part of the shard.
func (a *Agent) shardUser() string { return wire.ControlUser + "-shard-" + a.Shard }

// config puts what is owned last, where it also wins over another name for the same setting.
func (a *Agent) config() (string, error) {
	settings, owned := baseline(), a.owned()
	for key, value := range a.Settings {
		key = strings.ToLower(key)
		if err := checkKey(key, owned); err != nil {
			return "", err
		}
		settings[key] = value
	}
	users := userLine(wire.ClientUser, a.ClientPassword, true) + userLine(wire.ControlUser, a.ControlPassword, true) +
		userLine(a.shardUser(), a.ControlPassword, a.hasRunBefore())
	return render(settings) + render(owned) + users, nil
}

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

func userLine(name, password string, enabled bool) string {
	state := "off"
	if enabled {
		state = "on"
	}
	return fmt.Sprintf("user %s %s #%x ~* &* +@all\n", name, state, sha256.Sum256([]byte(password)))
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
