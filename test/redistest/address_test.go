package redistest_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"theseus.dev/theseus/test/redistest"
	"theseus.dev/theseus/test/tools"
)

// Kubernetes may give a dead pod's address to any new one.
func TestAReplicaDoesNotCopyAStrangerOnItsPrimarysAddress(t *testing.T) {
	t.Run("a new member of its shard", func(t *testing.T) { testStranger(t, "0", false) })
	t.Run("an old member of another", func(t *testing.T) { testStranger(t, "1", true) })
}

func testStranger(t *testing.T, shard string, ranBefore bool) {
	redistest.OnEach(t, []string{"redis-7.4", "redis-8.8", "valkey-9.1"}, func(t *testing.T, release tools.RedisServer) {
		c := redistest.NewCluster(t, release, 1, 1)
		c.Converge().Fill(1000)
		primary, replicas := c.Shard(0)
		old, replica := c.Nodes[primary.Name], c.Nodes[replicas[0].Name]
		keys := func() string {
			info, err := replica.Do("INFO", "keyspace").Info()
			if err != nil {
				t.Fatal(err)
			}
			return strings.Split(info["db0"], ",")[0]
		}
		c.Await(func() error {
			if keys() != "keys=1000" {
				return fmt.Errorf("the replica has %s", keys())
			}
			return nil
		})
		_ = old.Stop()

		stranger := redistest.NewNode(t, release, "stranger", old.IP)
		stranger.Shard, stranger.Port, stranger.AgentPort = shard, old.Port, old.AgentPort
		if ranBefore {
			_ = stranger.Start().Stop()
		}
		stranger.Start()
		redistest.Eventually(t, func() error {
			if !strings.Contains(replica.Output(), "WRONGPASS") && keys() == "keys=1000" {
				return errors.New("the replica has not tried the address yet")
			}
			return nil
		})
		if got := keys(); got != "keys=1000" {
			t.Errorf("the replica is left with %q", got)
		}
	})
}
