package cassandraagent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strconv"
	"strings"
	"unicode/utf16"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/engine/cassandra/agent/jolokia"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

const (
	argumentsFile = "theseus.arguments"
	jolokiaFile   = "jolokia.properties"

	// logback replaces the image's, which also fills files.
	logback = `<configuration>
  <appender name="STDOUT" class="ch.qos.logback.core.ConsoleAppender">
    <encoder><pattern>%-5level [%thread] %date{ISO8601} %F:%L - %msg%n</pattern></encoder>
  </appender>
  <root level="INFO"><appender-ref ref="STDOUT"/></root>
</configuration>
`
)

// prepare writes the configuration and returns the server that will read it.
func (c config) prepare(jmx jolokia.Client) (agent.Server, error) {
	heap, err := strconv.Atoi(c.Settings[wire.SettingHeap])
	if err != nil || heap <= 0 {
		return agent.Server{}, fmt.Errorf("the setting %s is not a size", wire.SettingHeap)
	}
	options, err := c.jvmOptions(heap)
	if err != nil {
		return agent.Server{}, err
	}
	if err := c.copyConf(); err != nil {
		return agent.Server{}, fmt.Errorf("copying the image's configuration: %w", err)
	}
	write := func(file, content string) error { return agent.WriteFile(c.confPath(file), []byte(content)) }
	err = cmp.Or(
		c.writeYAML(),
		write("logback.xml", logback),
		write(argumentsFile, argumentFile(options)),
		write("cassandra-rackdc.properties", properties("dc", c.Datacenter, "rack", c.Rack)),
		write(jolokiaFile, properties("host", c.loopback(), "port", strconv.Itoa(jolokiaPort), "user", jmx.User, "password", jmx.Password,
			// With the default of one thread, a task would hold up every read.
			"executor", "cached", "discoveryEnabled", "false")),
	)
	// The script refuses group 0 without -R, and some platforms give every pod that group.
	return agent.Server{Command: []string{c.Image.Program, "-f", "-R"}, Dir: c.TempDir, Env: c.environment(heap)}, err
}

func (c config) environment(heap int) []string {
	env := append([]string(nil), c.Env...)
	env = append(env,
		"CASSANDRA_CONF="+c.confPath(""),
		"CASSANDRA_LOG_DIR="+c.TempDir,
		"LOCAL_JMX=yes",
		// The script splits this at spaces, so the options themselves are in a file.
		"JVM_EXTRA_OPTS=@"+c.confPath(argumentsFile),
		fmt.Sprintf("MAX_HEAP_SIZE=%dM", heap),
	)
	if seriesOf(c.Image.Release).major < 5 {
		env = append(env, fmt.Sprintf("HEAP_NEWSIZE=%dM", heap/4))
	}
	return env
}

func (c config) jvmOptions(heap int) ([]string, error) {
	var users []string
	if err := json.Unmarshal([]byte(cmp.Or(c.Settings[wire.SettingJVMOptions], "[]")), &users); err != nil {
		return nil, fmt.Errorf("the setting %s is not a list of strings", wire.SettingJVMOptions)
	}
	options := []string{
		fmt.Sprintf("-XX:MaxDirectMemorySize=%dM", heap/2),
		"-javaagent:" + c.Jolokia + "=config=" + c.confPath(jolokiaFile),
		// Without this, 5.0 refuses to try a failed bootstrap again.
		"-Dcassandra.reset_bootstrap_progress=true",
		// By default the server forgets a repair after a day, even one that still runs.
		"-Dcassandra.parent_repair_status_expiry_seconds=2592000",
		// A dump would put the passwords on the node's disk, and might fill it.
		"-XX:-HeapDumpOnOutOfMemoryError",
		// The image counts the host's cores. Go counts those that the pod may use.
		fmt.Sprintf("-XX:ParallelGCThreads=%d", runtime.GOMAXPROCS(0)),
		fmt.Sprintf("-XX:ConcGCThreads=%d", runtime.GOMAXPROCS(0)),
	}
	if c.ipv6() {
		options = append(options, "-Djava.net.preferIPv4Stack=false")
	}
	if c.founding {
		// The wait is for other nodes, which may have made the default superuser already.
		options = append(options, "-Dcassandra.superuser_setup_delay_ms=0")
	}
	if c.replace != "" {
		options = append(options, "-Dcassandra.replace_address_first_boot="+c.replace)
	}
	for _, option := range users {
		// Java would take anything else for the class to run.
		if !strings.HasPrefix(option, "-") || strings.ContainsRune(option, 0) {
			return nil, fmt.Errorf("%.100q is not an option of the JVM", option)
		}
	}
	return append(options, users...), nil
}

// copyConf follows links, and leaves out the file from which the snitch would guess at unknown nodes.
func (c config) copyConf() error {
	if err := cmp.Or(os.RemoveAll(c.confPath("")), os.Mkdir(c.confPath(""), 0o700)); err != nil {
		return err
	}
	target, err := os.OpenRoot(c.confPath(""))
	if err != nil {
		return err
	}
	defer target.Close()
	conf := os.DirFS(c.Image.Conf)
	return fs.WalkDir(conf, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || path == "cassandra-topology.properties" {
			return err
		}
		if info, err := fs.Stat(conf, path); err == nil && info.IsDir() {
			return target.MkdirAll(path, 0o700)
		}
		content, err := fs.ReadFile(conf, path)
		if err != nil {
			return err
		}
		return target.WriteFile(path, content, 0o600)
	})
}

// argumentFile is in the syntax of java's @file.
func argumentFile(arguments []string) string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`, "\f", `\f`)
	var file strings.Builder
	for _, argument := range arguments {
		file.WriteString(`"` + escape.Replace(argument) + "\"\n")
	}
	return file.String()
}

// properties takes keys and values in turn. Java reads such a file as Latin-1.
func properties(pairs ...string) string {
	var file strings.Builder
	for i := 0; i+1 < len(pairs); i += 2 {
		file.WriteString(pairs[i] + "=")
		for _, unit := range utf16.Encode([]rune(pairs[i+1])) {
			if unit <= ' ' || unit > '~' || unit == '\\' {
				fmt.Fprintf(&file, `\u%04x`, unit)
			} else {
				file.WriteRune(rune(unit))
			}
		}
		file.WriteString("\n")
	}
	return file.String()
}
