package redistest_test

import (
	"strconv"
	"testing"

	"theseus.dev/theseus/internal/engine/redis/wire"
	"theseus.dev/theseus/test/redistest"
)

// Redis loses both marks of a classic move when both of its ends fail over.
func TestKeysOfAMoveThatLostBothMarksAreFound(t *testing.T) {
	t.Parallel()
	c := redistest.NewCluster(t, redistest.Release(t, "redis-7.4"), 2, 1)
	load := c.Converge().Fill(20_000)
	source, _ := c.Shard(0)
	target, heirs := c.Shard(1)
	from, to := c.Nodes[source.Name], c.Nodes[target.Name]

	moved := 0
	for slot := range 10 {
		keys, err := from.Must("CLUSTER", "GETKEYSINSLOT", strconv.Itoa(slot), "100").Strings()
		if err != nil {
			t.Fatal(err)
		}
		to.Must("CLUSTER", "SETSLOT", strconv.Itoa(slot), "IMPORTING", from.ID())
		for _, key := range keys {
			from.Must("MIGRATE", to.IP, strconv.Itoa(to.Port), key, "0", "5000", "AUTH2", wire.ClientUser, redistest.ClientPassword)
			moved++
		}
	}
	if moved == 0 {
		t.Fatal("no key was moved")
	}
	// The source never had a mark, and the target's goes with it.
	_ = to.Stop()
	delete(c.Nodes, target.Name)
	target.Pod = nil

	converge(t, c, "repair")
	if primary, _ := c.Shard(1); primary != heirs[0] {
		t.Errorf("%s leads, and not the replica %s", primary.Name, heirs[0].Name)
	}
	load.Check()
}
