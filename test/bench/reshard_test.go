//go:build e2e

package bench

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/engine/redis/wire"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/test/redistest"
	"theseus.dev/theseus/test/tools"
)

var keys = flag.Int("keys", 1_000_000, "how many keys of 100 bytes the cluster holds")

// BenchmarkReshard grows a cluster with one replica a shard from 3 shards to 4, while a client writes.
func BenchmarkReshard(b *testing.B) {
	for _, name := range []string{"redis-8.8", "valkey-9.1", "redis-7.4"} {
		by := func(reshard func(*testing.B, *redistest.Cluster)) func() time.Duration {
			return func() (took time.Duration) {
				b.Run(name, func(b *testing.B) { took = measure(b, redistest.Release(b, name), reshard) })
				return took
			}
		}
		work := fmt.Sprintf("Move 4,096 slots of %d keys, %s, ", *keys, name)
		if name == "redis-7.4" {
			faster(work+"classic", by(withTheseus)(), "--cluster rebalance", by(withCLI)(), 8)
			continue
		}
		ours, bare := inTurn(3, by(withTheseus), by(withBareCommands))
		faster(work+"atomic", ours, "--cluster rebalance", by(withCLI)(), 30)
		within("", ours, "the bare commands", bare, 1.3)
	}
}

// measure starts the clock when the new shard has joined and serves, and stops it when all the
// servers agree on the new owners.
func measure(b *testing.B, release tools.RedisServer, reshard func(*testing.B, *redistest.Cluster)) time.Duration {
	c := redistest.NewCluster(b, release, 3, 1).Converge()
	load := c.Fill(*keys)
	c.Spec.Shards = 4
	c.Until(movesSlots)
	c.Await(func() error { return checkServing(c) })
	load.Begin()
	took := timed(func() {
		reshard(b, c)
		c.Await(func() error { return checkBalanced(c) })
	})
	b.ReportMetric(float64(load.Check().LongestStall.Milliseconds()), "ms-longest-stall")
	return took
}

func checkServing(c *redistest.Cluster) error {
	for member, s := range c.Servers.Answered {
		if !s.Serving {
			return errors.New(member + " does not serve yet")
		}
	}
	return nil
}

func withBareCommands(b *testing.B, c *redistest.Cluster) {
	var primaries []*wire.Conn
	for shard := range c.Spec.Shards {
		primary, _ := c.Shard(shard)
		primaries = append(primaries, dial(b, c.Nodes[primary.Name].Login(wire.ControlUser, redistest.ControlPassword)))
	}
	last := primaries[3]
	if strings.HasPrefix(c.Spec.Target.Image, "redis") {
		for _, slots := range quarter {
			importSlots(b, last, slots)
		}
		return
	}
	id, err := last.Do(b.Context(), "CLUSTER", "MYID").Text()
	must(b, err)
	for i, slots := range quarter {
		must(b, last.Do(b.Context(), "ACL", "SETUSER", wire.ShardUser(strconv.Itoa(i)), "on", ">"+redistest.ControlPassword, "~*", "&*", "+@all").Err())
		must(b, primaries[i].Do(b.Context(), "CLUSTER", "MIGRATESLOTS", "SLOTSRANGE", slots[0], slots[1], "NODE", id).Err())
	}
	for _, source := range primaries[:3] {
		awaitJob(b, source, "success", "CLUSTER", "GETSLOTMIGRATIONS")
	}
}

// quarter is the slots that each of three shards gives to a fourth.
var quarter = [][2]string{{"0", "1365"}, {"5462", "6826"}, {"10923", "12287"}}

func importSlots(b *testing.B, target *wire.Conn, slots [2]string) {
	id, err := target.Do(b.Context(), "CLUSTER", "MIGRATION", "IMPORT", slots[0], slots[1]).Text()
	must(b, err)
	awaitJob(b, target, "completed", "CLUSTER", "MIGRATION", "STATUS", "ID", id)
}

func awaitJob(b *testing.B, server *wire.Conn, state string, list ...string) {
	await(b, "a move", 5*time.Millisecond, func() bool {
		jobs, err := server.Do(b.Context(), list...).Records()
		must(b, err)
		return len(jobs) > 0 && jobs[0]["state"] == state
	})
}

func dial(b *testing.B, login wire.Login) *wire.Conn {
	conn, err := wire.Dial(b.Context(), login)
	must(b, err)
	b.Cleanup(conn.Close)
	return conn
}

func movesSlots(v plan.Verdict) bool {
	return slices.ContainsFunc(v.Steps, func(step plan.Step) bool {
		_, moves := step.(planner.MoveSlots)
		return moves
	})
}

// checkBalanced allows for the client's rounding.
func checkBalanced(c *redistest.Cluster) error {
	const share, rounding = planner.SlotCount / 4, 2
	for shard := range c.Spec.Shards {
		primary, _ := c.Shard(shard)
		s := c.Servers.Answered[primary.Name]
		if count := s.Slots.Count(); count < share-rounding || count > share+rounding || len(s.Moves) > 0 {
			return fmt.Errorf("%s has %d slots and the moves %v", primary.Name, count, s.Moves)
		}
	}
	return nil
}

func withTheseus(_ *testing.B, c *redistest.Cluster) {
	c.Until(func(plan.Verdict) bool { return len(c.Servers.Silent) == 0 && checkBalanced(c) == nil })
}

func withCLI(b *testing.B, c *redistest.Cluster) {
	primary, _ := c.Shard(0)
	runCLI(b, c, "rebalance", c.Nodes[primary.Name].Address(), "--cluster-use-empty-masters")
}

func runCLI(b *testing.B, c *redistest.Cluster, args ...string) {
	cli := exec.CommandContext(b.Context(), redistest.Release(b, c.Spec.Target.Image).CLI, append([]string{"--cluster"}, args...)...)
	cli.Env = append(os.Environ(), "REDISCLI_AUTH="+redistest.ClientPassword)
	if output, err := cli.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output[max(0, len(output)-1000):])
	}
}
