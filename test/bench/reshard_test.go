//go:build e2e

package bench

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"testing"
	"text/tabwriter"
	"time"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/test/redistest"
	"theseus.dev/theseus/test/tools"
	"theseus.dev/theseus/test/writes"
)

const fullSize = 1_000_000

var keys = flag.Int("keys", fullSize, "how many keys of 100 bytes the cluster holds")

// contest is one server, on which both ways of resharding are timed.
type contest struct {
	release, protocol string
	// target is how many times faster Theseus is to be, at full size.
	target       float64
	theseus, cli result
}

type result struct {
	took time.Duration
	writes.Report
}

func (c contest) ratio() float64 { return c.cli.took.Seconds() / c.theseus.took.Seconds() }

// BenchmarkReshard grows a cluster with one replica a shard from 3 shards to 4, while a client writes.
func BenchmarkReshard(b *testing.B) {
	contests := []*contest{
		{release: "redis-8.8", protocol: "atomic", target: 10},
		{release: "valkey-9.1", protocol: "atomic", target: 10},
		{release: "redis-7.4", protocol: "classic", target: 3},
	}
	for _, c := range contests {
		release := redistest.Release(b, c.release)
		b.Run(c.release+"/theseus", func(b *testing.B) { c.theseus = measure(b, release, withTheseus) })
		b.Run(c.release+"/cli", func(b *testing.B) { c.cli = measure(b, release, withCLI) })
	}
	contests = slices.DeleteFunc(contests, func(c *contest) bool { return c.theseus.took == 0 || c.cli.took == 0 })
	printTable(contests)
	for _, c := range contests {
		if *keys >= fullSize && c.ratio() < c.target {
			b.Errorf("%s: %.1f times faster, and the target is %.0f", c.release, c.ratio(), c.target)
		}
	}
}

// measure starts the clock when the new shard has joined and serves, and stops it when all the
// servers agree on the new owners.
func measure(b *testing.B, release tools.RedisServer, reshard func(*testing.B, *redistest.Cluster)) result {
	b.StopTimer()
	c := redistest.NewCluster(b, release, 3, 1).Converge()
	load := c.Fill(*keys)
	c.Spec.Shards = 4
	c.Until(movesSlots)
	load.Begin()

	b.StartTimer()
	reshard(b, c)
	c.Await(func() error { return checkBalanced(c) })
	b.StopTimer()
	return result{b.Elapsed(), load.Check()}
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
	cli := exec.CommandContext(b.Context(), redistest.Release(b, c.Spec.Target.Image).CLI,
		"--cluster", "rebalance", c.Nodes[primary.Name].Address(), "--cluster-use-empty-masters")
	cli.Env = append(os.Environ(), "REDISCLI_AUTH="+redistest.ClientPassword)
	if output, err := cli.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output[max(0, len(output)-1000):])
	}
}

func printTable(contests []*contest) {
	fmt.Printf("\n%d keys of 100 bytes, from 3 shards to 4, each with a replica\n\n", *keys)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "SERVER\tMIGRATION\tTHESEUS\tCLI\tFASTER\tTARGET\tLONGEST STALL\tWITH CLI\tMISSING")
	for _, c := range contests {
		fmt.Fprintf(table, "%s\t%s\t%.2f s\t%.2f s\t%.1fx\t%.0fx\t%d ms\t%d ms\t%d\n",
			c.release, c.protocol, c.theseus.took.Seconds(), c.cli.took.Seconds(), c.ratio(), c.target,
			c.theseus.LongestStall.Milliseconds(), c.cli.LongestStall.Milliseconds(), c.theseus.Missing+c.cli.Missing)
	}
	_ = table.Flush()
	fmt.Println()
}
