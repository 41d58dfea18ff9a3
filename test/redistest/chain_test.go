package redistest_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"theseus.dev/theseus/test/redistest"
	"theseus.dev/theseus/test/tools"
)

func TestAReplicaOfAReplicaTurnsToThePrimary(t *testing.T) {
	redistest.OnEach(t, []string{"redis-7.4", "valkey-9.1"}, func(t *testing.T, release tools.RedisServer) {
		c := redistest.NewCluster(t, release, 1, 2)
		load := c.Converge().Fill(100)
		_, replicas := c.Shard(0)
		node := c.Nodes[replicas[0].Name]
		node.Kill()
		// CLUSTER REPLICATE refuses to do this.
		path := filepath.Join(node.DataDir, "nodes.conf")
		before, err := os.ReadFile(path)
		after := regexp.MustCompile(`myself,slave \w+`).ReplaceAll(before, []byte("myself,slave "+c.Nodes[replicas[1].Name].ID()))
		if err != nil || string(after) == string(before) {
			t.Fatalf("cannot edit %q: %v", before, err)
		}
		if err := os.WriteFile(path, after, 0o600); err != nil {
			t.Fatal(err)
		}
		node.Start()
		converge(t, c, "repair")
		load.Check()
	})
}
