package redistest_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/test/redistest"
	"theseus.dev/theseus/test/tools"
)

// When a whole shard stops, its replica may go first and miss the last writes, and then be back
// first. Theseus relies on the servers not to elect a replica that has not synced since it started.
func TestARestartedReplicaIsNotElectedBeforeItHasSynced(t *testing.T) {
	// Nothing announces an election that is not held. One would begin within a second.
	const electionWindow = 3 * time.Second
	redistest.OnEach(t, []string{"redis-7.2", "redis-8.8", "valkey-9.0", "valkey-9.1"}, func(t *testing.T, release tools.RedisServer) {
		c := redistest.NewCluster(t, release, 3, 1)
		c.Spec.Target.Volume = &plan.Volume{Bytes: 1 << 30}
		c.Converge().Fill(100)
		primary, replicas := c.Shard(0)
		primaryID := c.Nodes[primary.Name].ID()
		_ = c.Nodes[replicas[0].Name].Stop()
		missed := c.Fill(1000)
		_ = c.Nodes[primary.Name].Stop()

		c.NewPod(replicas[0])
		replica := c.Nodes[replicas[0].Name]
		line := func(marker string) string {
			nodes, _ := replica.Do("CLUSTER", "NODES").Text()
			for line := range strings.Lines(nodes) {
				if strings.HasPrefix(line, marker) {
					return line
				}
			}
			return ""
		}
		redistest.Eventually(t, func() error {
			if !strings.Contains(line(primaryID), ",fail ") {
				return errors.New("the primary is not yet known to have failed")
			}
			return nil
		})
		time.Sleep(electionWindow)
		if self := line(replica.ID()); !strings.Contains(self, "myself,slave") {
			t.Fatalf("the replica was elected: %s", self)
		}

		c.NewPod(primary)
		converge(t, c, "bring the primary back")
		missed.Check()
	})
}
