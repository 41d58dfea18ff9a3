package cassandraagent

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

const (
	configFile = "cassandra.yaml"

	keyAllocateFor = "allocate_tokens_for_local_replication_factor"
	keyClientTLS   = "client_encryption_options"
	keyServerTLS   = "server_encryption_options"
)

// config is all that decides how a server is started.
type config struct {
	*Agent
	seeds       []netip.Addr
	allocateFor int
	// ownTokens is how many the volume already has. The server would not start with another number.
	ownTokens     int
	replace       string
	compatibility wire.Compatibility
	tls           bool
	// founding is true for the first start of a cluster.
	founding bool
}

func (a *Agent) confPath(file string) string { return filepath.Join(a.RunDir, "conf", file) }

func (c config) writeYAML() error {
	shipped, err := os.ReadFile(filepath.Join(c.Image.Conf, configFile))
	if err != nil {
		return err
	}
	rendered, err := c.yaml(shipped)
	if err != nil {
		return err
	}
	return agent.WriteFile(c.confPath(configFile), rendered)
}

// yaml lays over the image's keys our defaults, the user's settings, and last the keys that we own.
func (c config) yaml(shipped []byte) ([]byte, error) {
	all, err := parseMapping(shipped)
	if err != nil {
		return nil, fmt.Errorf("reading the image's %s: %w", configFile, err)
	}
	settings, err := c.settings()
	if err != nil {
		return nil, err
	}
	all["num_tokens"] = number(wire.DefaultTokens)
	delete(all, keyAllocateFor)
	if c.allocateFor > 0 && settings["allocate_tokens_for_keyspace"] == nil {
		all[keyAllocateFor] = number(c.allocateFor)
	}
	for _, layer := range []mapping{settings, c.identity(), c.directories(), c.addresses(), c.security(settings)} {
		maps.Copy(all, layer)
	}
	if c.ownTokens > 0 {
		all["num_tokens"] = number(c.ownTokens)
	}
	maps.DeleteFunc(all, func(_ string, value *yaml.Node) bool { return value == nil })
	return yaml.Marshal(all.node())
}

func (c config) settings() (mapping, error) {
	settings := mapping{}
	for key, value := range c.Settings {
		if key == wire.SettingHeap || key == wire.SettingJVMOptions || key == wire.SettingClusterName {
			continue
		}
		node, err := fromJSON(value)
		if err != nil {
			return nil, fmt.Errorf("the setting %q: %w", key, err)
		}
		settings[key] = node
	}
	return settings, nil
}

// identity, like the other layers, removes a key by giving it nil.
func (c config) identity() mapping {
	m := mapping{
		"cluster_name":               text(cmp.Or(c.Settings[wire.SettingClusterName], c.Cluster)),
		"endpoint_snitch":            text("GossipingPropertyFileSnitch"),
		"auto_bootstrap":             truth(true),
		"initial_token":              nil,
		"storage_compatibility_mode": nil,
	}
	if c.compatibility != "" {
		m["storage_compatibility_mode"] = text(string(c.compatibility))
	}
	return m
}

func (c config) directories() mapping {
	dir := func(name string) *yaml.Node { return text(filepath.Join(c.DataDir, name)) }
	return mapping{
		"data_file_directories":            list(dir(wire.TablesDir)),
		"local_system_data_file_directory": nil,
		"commitlog_directory":              dir(commitLogDir),
		"hints_directory":                  dir("hints"),
		"saved_caches_directory":           dir("saved_caches"),
		"cdc_raw_directory":                dir("cdc_raw"),
	}
}

func (c config) addresses() mapping {
	seeds := make([]string, len(c.seeds))
	for i, seed := range c.seeds {
		seeds[i] = netip.AddrPortFrom(seed, wire.StoragePort).String()
	}
	return mapping{
		"listen_address":         text(c.IP),
		"broadcast_address":      text(c.IP),
		"rpc_address":            text(c.clientAddress()),
		"broadcast_rpc_address":  text(cmp.Or(c.AnnouncedHost, c.IP)),
		"listen_interface":       nil,
		"rpc_interface":          nil,
		"storage_port":           number(wire.StoragePort),
		"native_transport_port":  number(c.serverPort()),
		"start_native_transport": truth(true),
		"seed_provider": list(mapping{
			"class_name": text("org.apache.cassandra.locator.SimpleSeedProvider"),
			"parameters": list(mapping{"seeds": text(strings.Join(seeds, ","))}.node()),
		}.node()),
	}
}

// clientAddress includes loopback, which the agent and a forwarded port use.
func (c config) clientAddress() string {
	if c.ipv6() {
		return cmp.Or(c.Bind, "::")
	}
	return cmp.Or(c.Bind, "0.0.0.0")
}

func (c config) ipv6() bool { return strings.Contains(c.IP, ":") }

func (c config) security(settings mapping) mapping {
	m := mapping{
		"authenticator": text("PasswordAuthenticator"),
		"authorizer":    text("CassandraAuthorizer"),
		"role_manager":  text("CassandraRoleManager"),
	}
	if c.tls {
		m[keyClientTLS] = c.encryption(mapping{"enabled": truth(true)}).over(settings[keyClientTLS]).node()
		m[keyServerTLS] = c.encryption(mapping{
			"internode_encryption": text("all"),
			"require_client_auth":  truth(true),
			// Nodes know each other by address, and the certificate covers only names.
			"require_endpoint_verification": truth(false),
		}).over(settings[keyServerTLS]).node()
	}
	return m
}

func (c config) encryption(m mapping) mapping {
	m["optional"] = truth(false)
	m["ssl_context_factory"] = mapping{"class_name": text("org.apache.cassandra.security.PEMBasedSslContextFactory")}.node()
	m["keystore"] = text(filepath.Join(c.RunDir, keyFile))
	m["truststore"] = text(filepath.Join(c.RunDir, caFile))
	return m
}
