package redismodel

import (
	"fmt"
	"strconv"
	"testing"

	"theseus.dev/theseus/internal/engine/redis/driver"
	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/test/redistest"
	"theseus.dev/theseus/test/tools"
)

// realBench implements bench with real servers on loopback, under the real agent and driver.
type realBench struct {
	t       *testing.T
	release tools.RedisServer
	network *redistest.Network
	driver  *driver.Driver
	nodes   map[string]*redistest.Node
	rounds  int
	// expected holds the model's states that have yet to be compared.
	expected []string
}

func newRealBench(t *testing.T, release tools.RedisServer, expected []string) *realBench {
	return &realBench{
		t: t, release: release, network: redistest.NewNetwork(t), driver: redistest.NewDriver(t),
		nodes: map[string]*redistest.Node{}, expected: expected,
	}
}

func (b *realBench) newPod(member string, volume bool) {
	n := redistest.NewNode(b.t, b.release, member, b.network.NextIP())
	if old := b.nodes[member]; old != nil {
		if _ = old.Stop(); volume {
			n.DataDir = old.DataDir
		}
	}
	n.Shard, n.Ephemeral = member[:1], !volume
	b.nodes[member] = n.Start()
}

func (b *realBench) usurp(member string) {
	n := redistest.NewNode(b.t, b.release, member, b.nodes[member].IP)
	n.Shard = member[:1]
	b.nodes[member] = n.Start()
}

func (b *realBench) crash(member string) { b.nodes[member].Kill() }

func (b *realBench) restart(member string) bool { return b.nodes[member].Start().Running() }

func (b *realBench) observe() *planner.Servers {
	var targets []driver.Target
	for _, n := range b.nodes {
		if n.Running() {
			targets = append(targets, n.Target())
		}
	}
	return b.driver.Observe(b.t.Context(), targets)
}

func (b *realBench) start(steps ...plan.Step) error { return b.driver.Start(b.t.Context(), steps) }

func (b *realBench) openSlot(from, to string, bucket int) {
	source, target, slot := b.nodes[from], b.nodes[to], strconv.Itoa(SlotOf(bucket))
	target.Must("CLUSTER", "SETSLOT", slot, "IMPORTING", source.ID())
	source.Must("CLUSTER", "SETSLOT", slot, "MIGRATING", target.ID())
	source.Must("MIGRATE", target.IP, strconv.Itoa(target.Port), keyIn(bucket, 0), "0", "5000", "AUTH", redistest.ClientPassword)
}

// write offers each key to every server, of which only the owner takes it.
func (b *realBench) write() {
	for bucket := range Buckets {
		for _, n := range b.nodes {
			n.Do("SET", keyIn(bucket, b.rounds), "v")
		}
	}
	b.rounds++
}

func (b *realBench) keys(member string) (counts [Buckets]int) {
	for bucket := range counts {
		found, _ := b.nodes[member].Do("CLUSTER", "GETKEYSINSLOT", strconv.Itoa(SlotOf(bucket)), "64").Strings()
		counts[bucket] = len(found)
	}
	return counts
}

func (b *realBench) await(check func() error) { redistest.Eventually(b.t, check) }

func (b *realBench) compare(name string, state func() string) {
	b.await(func() error {
		if actual := state(); actual != b.expected[0] {
			return fmt.Errorf("at %q the model has\n%s\nand the servers have\n%s", name, b.expected[0], actual)
		}
		return nil
	})
	b.expected = b.expected[1:]
}

// keyIn returns the nth key of a bucket.
func keyIn(bucket, nth int) string {
	for tag := 0; ; tag++ {
		if int(crc16(strconv.Itoa(tag)))%planner.SlotCount == SlotOf(bucket) {
			return fmt.Sprintf("{%d}%d", tag, nth)
		}
	}
}

func crc16(text string) (sum uint16) {
	for _, b := range []byte(text) {
		sum ^= uint16(b) << 8
		for range 8 {
			sum = sum<<1 ^ (sum>>15)*0x1021
		}
	}
	return sum
}
