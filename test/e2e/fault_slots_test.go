//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"theseus.dev/theseus/api/v1alpha1"
)

func TestFaultSlots(t *testing.T) {
	t.Parallel()
	for product, image := range map[string]string{"Redis": redis88, "Valkey": valkey91} {
		t.Run(product, func(t *testing.T) {
			t.Parallel()
			runTrials(t, onVolumes(image, 2, 1),
				trial{"open at both ends", func(c *cluster) { c.abandonMove(func(_, _, _ string) {}) }},
				trial{"open at the source", func(c *cluster) {
					c.abandonMove(func(_, target, slot string) { c.ask(target, "cluster", "setslot", slot, "stable") })
				}},
				trial{"open at the target", func(c *cluster) {
					c.abandonMove(func(source, _, slot string) { c.ask(source, "cluster", "setslot", slot, "stable") })
				}},
				trial{"dropped by their owner", func(c *cluster) { c.dropSlots(c.shards()[0].primary) }},
				trial{"dropped by all", func(c *cluster) { c.dropSlots(keys(c.pods())...) }},
			)
		})
	}
}

// abandonMove moves one key of a slot by hand, and leaves the slot open.
func (c *cluster) abandonMove(then func(source, target, slot string)) {
	c.t.Helper()
	shards := c.shards()
	source, target := shards[0].primary, shards[1].primary
	key := c.text(source, "randomkey")
	slot := strconv.Itoa(c.slotOf(source, key))
	left := "{" + key + "}left-behind"
	c.ask(source, "set", left, "kept")
	c.whilePaused(func() {
		c.ask(target, "cluster", "setslot", slot, "importing", c.nodeID(source))
		c.ask(source, "cluster", "setslot", slot, "migrating", c.nodeID(target))
		c.wantEqual("MIGRATE", c.text(source, "migrate", c.pods()[target].Status.PodIP, "6379", key, "0", "5000", "auth", c.password(base)), "OK")
		then(source, target, slot)
	})
	c.awaitWhole()
	c.wantValue(left, "kept")
}

func (c *cluster) slotOf(member, key string) int {
	c.t.Helper()
	slot, err := c.ask(member, "cluster", "keyslot", key).AsInt64()
	c.must(err)
	return int(slot)
}

func (c *cluster) wantValue(key, value string) {
	c.t.Helper()
	c.await(key+" to be readable", func() bool {
		values, err := c.load.store.Get(c.ctx(), []string{key})
		if err == nil {
			c.wantEqual("the value of "+key, values[key], value)
		}
		return err == nil
	})
}

// dropSlots has the members forget who owns some slots of the first shard.
func (c *cluster) dropSlots(members ...string) {
	c.t.Helper()
	c.whilePaused(func() {
		for _, member := range members {
			c.ask(member, "cluster", "delslotsrange", "5000", "5099")
		}
	})
}

func TestFaultSplit(t *testing.T) {
	t.Parallel()
	runTrials(t, onVolumes(redis74, 2, 0), trial{"stalls on a conflict, and rejoins without one", func(c *cluster) {
		shards := c.shards()
		a, b := shards[0].primary, shards[1].primary
		idA, idB, theirs := c.nodeID(a), c.nodeID(b), c.peersOf(b)[c.nodeID(b)].slots
		c.wantEqual("ranges of "+b, len(theirs), 1)
		first, last, _ := strings.Cut(theirs[0], "-")
		// The load would follow the false claim.
		c.load.stop()
		keysOfB := c.info(b, "db0")

		key := c.keyIn(a, c.number(first), c.number(last))
		c.ask(a, "cluster", "forget", idB)
		c.ask(b, "cluster", "forget", idA)
		// The operator may undo the claim before a key is there.
		c.await(a+" to take a key of "+b, func() bool {
			_, _ = c.inquire(c.pods()[a], c.password(base), "cluster addslotsrange "+first+" "+last)
			_, err := c.inquire(c.pods()[a], c.password(base), "set "+key+" conflict")
			return err == nil
		})
		c.awaitCondition(v1alpha1.ConditionStalled, "SplitCluster", "both claim 8192 slots")
		c.wantEqual("the key of "+a, c.text(a, "get", key), "conflict")
		c.wantEqual("keys of "+b, c.info(b, "db0"), keysOfB)

		c.ask(a, "del", key)
		c.await(a+" to give up its claim", func() bool { return !slices.Contains(c.peersOf(a)[idA].slots, "0-16383") })
		c.load.next()
	}})
}

func (c *cluster) keyIn(member string, firstSlot, lastSlot int) string {
	c.t.Helper()
	for i := 0; ; i++ {
		key := fmt.Sprint("key-", i)
		if slot := c.slotOf(member, key); firstSlot <= slot && slot <= lastSlot {
			return key
		}
	}
}
