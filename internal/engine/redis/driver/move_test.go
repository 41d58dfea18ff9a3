package driver_test

import (
	"errors"
	"fmt"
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

// newMove takes the lowest slots of shard 0 to shard 1, by the best protocol that they have.
func newMove(c *redistest.Cluster, slots int) planner.MoveSlots {
	from := primaryOf(c, 0)
	source := c.Servers.Answered[from.Name]
	return planner.MoveSlots{From: from, To: primaryOf(c, 1), Slots: source.Slots.Lowest(slots), Protocol: source.Software.Migration}
}

// complete repeats a move as the planner would, until the slots have arrived and no mark is left.
func complete(t *testing.T, c *redistest.Cluster, move planner.MoveSlots) {
	t.Helper()
	c.Await(func() error {
		from, to := c.Servers.Answered[move.From.Name], c.Servers.Answered[move.To.Name]
		step := move
		step.Slots = move.Slots.Minus(to.Slots)
		if shown := append(from.Moves, to.Moves...); len(shown) > 0 {
			step.Slots, step.Underway = shown[0].Slots, true
		}
		if len(step.Slots) == 0 {
			return nil
		}
		return errors.Join(fmt.Errorf("slots %s are left", step.Slots), c.Start(step))
	})
}

func TestMovesSlotsUnderWrites(t *testing.T) {
	redistest.OnEach(t, current, func(t *testing.T, release tools.RedisServer) {
		c := redistest.NewCluster(t, release, 2, 1).Converge()
		load := c.Fill(10_000).Begin()
		classic := newMove(c, 300)
		classic.Protocol = planner.Classic
		complete(t, c, classic)

		const slots, perSecond = 60, 40
		c.Driver.LimitSlotsPerSecond(perSecond)
		began := time.Now()
		complete(t, c, newMove(c, slots))
		// Only a lower bound, which a slow machine cannot break. One batch goes without a wait.
		if took := time.Since(began); took < time.Second {
			t.Errorf("%d slots at %d a second took %s", slots, perSecond, took)
		}
		c.Driver.LimitSlotsPerSecond(0)

		emptying := newMove(c, planner.SlotCount)
		complete(t, c, emptying)
		c.Await(func() error {
			if s := c.Servers.Answered[emptying.From.Name]; len(s.Slots) > 0 || s.Follows == "" && s.Keys > 0 {
				return fmt.Errorf("the source is %+v", s)
			}
			return nil
		})
		load.Check()
	})
}

// halfMove is one slot with two keys, which a test takes part of the way by hand.
type halfMove struct {
	planner.MoveSlots
	from, to *redistest.Node
	slot     string
	keys     [2]string
}

// newHalfMove finds a slot of shard 0 that no earlier call has used.
func newHalfMove(c *redistest.Cluster, name string) halfMove {
	h := halfMove{MoveSlots: planner.MoveSlots{From: primaryOf(c, 0), To: primaryOf(c, 1)}}
	h.from, h.to = c.Nodes[h.From.Name], c.Nodes[h.To.Name]
	for i := 0; len(h.Slots) == 0; i++ {
		tag := fmt.Sprintf("{%s %d}", name, i)
		h.keys = [2]string{tag + "a", tag + "b"}
		// A server that lacks the slot says which it is, in MOVED slot address.
		if err := h.to.Do("GET", tag).Err(); wire.Said(err, "MOVED") {
			h.slot = strings.Fields(err.Error())[1]
			slot, _ := strconv.Atoi(h.slot)
			h.Slots = planner.Slots{{First: slot, Last: slot}}
		}
	}
	h.from.Must("MSET", h.keys[0], "new", h.keys[1], "new")
	return h
}

func (h halfMove) markTarget()   { h.to.Must("CLUSTER", "SETSLOT", h.slot, "IMPORTING", h.from.ID()) }
func (h halfMove) markSource()   { h.from.Must("CLUSTER", "SETSLOT", h.slot, "MIGRATING", h.to.ID()) }
func (h halfMove) unmarkSource() { h.from.Must("CLUSTER", "SETSLOT", h.slot, "STABLE") }
func (h halfMove) unmarkTarget() { h.to.Must("CLUSTER", "SETSLOT", h.slot, "STABLE") }
func (h halfMove) closeTarget()  { h.to.Must("CLUSTER", "SETSLOT", h.slot, "NODE", h.to.ID()) }
func (h halfMove) closeSource()  { h.from.Must("CLUSTER", "SETSLOT", h.slot, "NODE", h.to.ID()) }
func (h halfMove) moveFirst()    { h.migrate(h.keys[0]) }
func (h halfMove) moveSecond()   { h.migrate(h.keys[1]) }

func (h halfMove) migrate(key string) {
	h.from.Must("MIGRATE", h.to.IP, strconv.Itoa(h.to.Port), key, "0", "5000", "AUTH2", wire.ControlUser, redistest.ControlPassword)
}

// leaveStaleCopy does what a MIGRATE does whose reply is lost, when a client then writes the key.
func (h halfMove) leaveStaleCopy() {
	h.to.Pipeline(wire.Command{"ASKING"}, wire.Command{"SET", h.keys[0], "stale"})
}

func TestFinishesEachHalfDoneClassicMove(t *testing.T) {
	type act = func(halfMove)
	opened := func(more ...act) []act { return append([]act{halfMove.markTarget, halfMove.markSource}, more...) }
	states := map[string][]act{
		"marked on the target": {halfMove.markTarget},
		"marked on the source": {halfMove.markSource},
		"marked on both":       opened(),
		"half moved":           opened(halfMove.moveFirst),
		"source lost its mark": opened(halfMove.moveFirst, halfMove.unmarkSource),
		"target lost its mark": opened(halfMove.moveFirst, halfMove.unmarkTarget),
		"stale copy on target": opened(halfMove.leaveStaleCopy),
		"all moved":            opened(halfMove.moveFirst, halfMove.moveSecond),
		"closed on the target": opened(halfMove.moveFirst, halfMove.moveSecond, halfMove.closeTarget),
		"closed on the source": opened(halfMove.moveFirst, halfMove.moveSecond, halfMove.closeSource),
	}
	redistest.OnEach(t, current, func(t *testing.T, release tools.RedisServer) {
		c := redistest.NewCluster(t, release, 2, 1).Converge()
		for name, acts := range states {
			h := newHalfMove(c, name)
			for _, act := range acts {
				act(h)
			}
			complete(t, c, h.MoveSlots)
			if values, err := h.to.Do("MGET", h.keys[0], h.keys[1]).Strings(); fmt.Sprint(values) != "[new new]" {
				t.Errorf("%s: the target has %v, %v", name, values, err)
			}
			if keys := c.Servers.Answered[h.From.Name].Keys; keys > 0 {
				t.Errorf("%s: %d keys are stranded", name, keys)
			}
		}
	})
}

func TestAFailedMigrateLeavesTheSlotWithItsSource(t *testing.T) {
	redistest.OnEach(t, products, func(t *testing.T, release tools.RedisServer) {
		c := redistest.NewCluster(t, release, 2, 0).Converge()
		h := newHalfMove(c, "full")
		h.to.Must("CONFIG", "SET", "maxmemory", "1")
		settle(c)
		if err := c.Start(h.MoveSlots); err == nil || !strings.Contains(err.Error(), "OOM") {
			t.Errorf("a move to a full server gave %v", err)
		}
		settle(c)
		if from := c.Servers.Answered[h.From.Name]; len(from.Slots.Common(h.Slots)) == 0 || from.Keys != 2 || len(from.Moves) != 1 {
			t.Errorf("the source is %+v", from)
		}
		h.to.Must("CONFIG", "SET", "maxmemory", "0")
		complete(t, c, h.MoveSlots)
		if keys := c.Servers.Answered[h.To.Name].Keys; keys != 2 {
			t.Errorf("%d keys arrived, want 2", keys)
		}
	})
}

func TestAFailedJobIsAnError(t *testing.T) {
	redistest.OnEach(t, []string{"redis-8.8", "valkey-9.1"}, func(t *testing.T, release tools.RedisServer) {
		c := redistest.NewCluster(t, release, 2, 0).Converge()
		move := newMove(c, 10)
		source := c.Nodes[move.From.Name]
		// Valkey's source logs in to the target, and Redis's takes no job while a slot is open.
		breaking := wire.Command{"CONFIG", "SET", "masterauth", "wrong"}
		mending := wire.Command{"CONFIG", "SET", "masterauth", redistest.ControlPassword}
		if move.Protocol == planner.AtomicImport {
			slot := strconv.Itoa(move.Slots[0].Last + 1)
			breaking = wire.Command{"CLUSTER", "SETSLOT", slot, "MIGRATING", c.Nodes[move.To.Name].ID()}
			mending = wire.Command{"CLUSTER", "SETSLOT", slot, "STABLE"}
		}
		source.Must(breaking...)
		c.Await(func() error {
			if err := c.Start(move); err == nil || !strings.Contains(err.Error(), "failed: ") {
				return fmt.Errorf("the move gave %w", err)
			}
			return nil
		})
		source.Must(mending...)
		complete(t, c, move)
	})
}

func TestClassicRefusesKeysThatItWouldLeaveBehind(t *testing.T) {
	t.Parallel()
	c := redistest.NewCluster(t, redistest.Release(t, "valkey-9.0"), 2, 0)
	c.Spec.Target.Settings = plan.Settings{"cluster-databases": "2"}
	h := newHalfMove(c.Converge(), "other database")
	h.from.Pipeline(wire.Command{"SELECT", "1"}, wire.Command{"SET", h.keys[0], "kept"})
	settle(c)
	if _, refused := errors.AsType[*plan.RefusedError](c.Start(h.MoveSlots)); !refused {
		t.Error("the move was not refused")
	}
}
