package redismodel

import (
	"math/bits"
	"strconv"
	"testing"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/plan"
	"theseus.dev/theseus/test/sim"
)

// modelBench implements bench. It is also a sim.Line that never fails.
type modelBench struct {
	t      *testing.T
	model  *Model
	driver *Driver
	image  string
	sites  map[string]sim.Site
	pods   int
	// states holds what each comparison found, in order.
	states []string
}

func newModelBench(t *testing.T, image string) *modelBench {
	b := &modelBench{t: t, model: New(sim.NewEnv(1)), image: image, sites: map[string]sim.Site{}}
	b.driver = b.model.NewDriver(b)
	return b
}

func (*modelBench) Read(do func()) error {
	do()
	return nil
}

func (*modelBench) Command(_ string, do func() error) error { return do() }

func (b *modelBench) server(member string) *server {
	if n := b.model.disks[b.sites[member].Disk]; n != nil {
		return n.process
	}
	return nil
}

func (b *modelBench) newPod(member string, volume bool) {
	b.crash(member)
	b.pods++
	site := sim.Site{Member: member, Group: member[:1], IP: strconv.Itoa(b.pods), Image: b.image, Disk: member, Persistent: volume}
	if b.sites[member] = site; !volume {
		b.model.Erase(member)
	}
	if !b.restart(member) {
		b.t.Fatalf("the model did not start %s on %s", member, b.image)
	}
}

func (b *modelBench) usurp(member string) {
	b.model.Erase(member)
	b.restart(member)
}

func (b *modelBench) crash(member string) {
	if s := b.server(member); s != nil {
		s.Stop()
	}
}

func (b *modelBench) restart(member string) bool {
	_, exit := b.model.Boot(b.sites[member])
	return exit == nil
}

func (b *modelBench) observe() *planner.Servers {
	addresses := map[string]string{}
	for _, s := range b.model.servers {
		addresses[s.member] = s.ip
	}
	return b.driver.Observe(addresses)
}

func (b *modelBench) start(steps ...plan.Step) error { return b.driver.Start(b.t.Context(), steps) }

func (b *modelBench) openSlot(from, to string, bucket int) {
	t, slot := transfer{b.driver, b.server(from), b.server(to)}, planner.Slots{{First: SlotOf(bucket), Last: SlotOf(bucket)}}
	var first keys
	first[bucket] = 1
	if err := t.open(slot, slot); err != nil || t.from.migrate(first, t.to) != nil {
		b.t.Fatal("the model did not open the slot")
	}
}

func (b *modelBench) write() {
	for bucket := range Buckets {
		if !b.model.Write(bucket) {
			b.t.Fatal("the model refused a write")
		}
	}
}

func (b *modelBench) keys(member string) (counts [Buckets]int) {
	for i, bucket := range b.server(member).keys {
		counts[i] = bits.OnesCount64(bucket)
	}
	return counts
}

// settleTicks outlasts every time-out but those of a minute.
const settleTicks = 100

func (b *modelBench) tick() {
	b.model.Time += sim.Tick
	b.model.Step()
}

func (b *modelBench) await(check func() error) {
	var err error
	for range 10 * settleTicks {
		if err = check(); err == nil {
			return
		}
		b.tick()
	}
	b.t.Fatalf("the model gave up: %v", err)
}

func (b *modelBench) compare(_ string, state func() string) {
	for range settleTicks {
		state()
		b.tick()
	}
	b.states = append(b.states, state())
}
