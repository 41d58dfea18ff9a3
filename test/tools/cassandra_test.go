package tools_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"theseus.dev/theseus/test/tools"
)

// The tests of the engine start the servers. This one checks what a mere start would not show.
func TestCassandraStartScript(t *testing.T) {
	for _, server := range tools.CassandraServers(t) {
		t.Run(server.Name, func(t *testing.T) {
			env, err := server.Env(t.TempDir())
			if err != nil {
				t.Fatal(err)
			}
			// With --dry-run, Java prints its options and runs nothing.
			const dry = `JVM_EXTRA_OPTS="--dry-run -XX:+PrintCommandLineFlags $JVM_EXTRA_OPTS" cassandra -f`
			heapAlone := "MaxHeapSize=268435456"
			if strings.HasPrefix(server.Version, "4.") {
				heapAlone = "set both"
			}
			for script, want := range map[string]string{
				"cassandra -v":                            server.Version,
				"MAX_HEAP_SIZE=256M " + dry:               heapAlone,
				"JVM_EXTRA_OPTS=-Xmx1G; " + dry:           "MaxHeapSize=1073741824",
				"CASSANDRA_LOG_DIR=/dev/null/logs " + dry: "Error opening log file",
			} {
				cmd := exec.CommandContext(t.Context(), "sh", "-c", script)
				cmd.Env = append(os.Environ(), env...)
				if out, err := cmd.CombinedOutput(); !strings.Contains(string(out), want) {
					t.Errorf("%s: want %q, got %v:\n%s", script, want, err, out)
				}
			}
		})
	}
}
