package redismodel

import (
	"slices"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/plan"
)

var (
	newest    = []string{"redis-8.8", "valkey-9.1"}
	protocols = []string{"redis-7.4", "redis-8.8", "valkey-9.1"}
)

var scripts = []struct {
	name     string
	releases []string
	run      func(stage)
}{
	{"form, replicate and fail over", []string{"redis-7.2", "valkey-9.0"}, func(s stage) {
		s.form(false, "a", "b")
		s.follow("a2", "a", false)
		s.check("replicated")
		s.repeat(func(answered map[string]*planner.Server) plan.Step {
			return unless(answered["a"].Follows != "", planner.Failover{From: member("a"), To: member("a2")})
		})
		s.check("failed over")
	}},
	{"move slots and empty the source", protocols, func(s stage) {
		s.form(false, "a", "b")
		s.follow("a2", "a", false)
		s.move("a", "b", planner.AllSlots().Lowest(600))
		s.check("moved some")
		s.move("a", "b", planner.AllSlots())
		s.check("emptied")
	}},
	{"give an empty primary all that the source has", newest, func(s stage) {
		s.form(false, "a")
		s.follow("a2", "a", false)
		s.newPod("b", false)
		s.check("joined")
		s.move("a", "b", planner.AllSlots())
		s.check("emptied")
	}},
	{"finish an open slot", newest, func(s stage) {
		s.form(false, "a", "b")
		s.write()
		s.openSlot("a", "b", 1)
		s.check("open")
		s.closeSlot("a", "b", 1)
	}},
	{"lose the source of an open slot", newest, func(s stage) {
		s.form(false, "a", "b")
		s.follow("a2", "a", false)
		s.write()
		s.check("replicated")
		s.openSlot("a", "b", 1)
		s.check("open")
		s.crash("a")
		s.takeOver("a2")
		s.closeSlot("a2", "b", 1)
	}},
	{"lose a target that has keys but no slot", []string{"redis-7.4", "valkey-9.1"}, func(s stage) {
		s.form(false, "a")
		s.newPod("b", false)
		s.follow("b2", "b", false)
		s.write()
		s.check("replicated")
		s.openSlot("a", "b", 1)
		s.check("open")
		s.crash("b")
		s.takeOver("b2")
		s.closeSlot("a", "b2", 1)
	}},
	{"restart on volumes", newest, func(s stage) {
		s.form(true, "a", "b")
		s.follow("a2", "a", true)
		s.check("replicated")
		for _, name := range []string{"a2", "a", "b"} {
			s.newPod(name, true)
		}
		s.check("back at new addresses")
	}},
	{"lose a primary without a volume, and forget it", newest, func(s stage) {
		s.form(false, "a", "b", "c")
		s.follow("a2", "a", false)
		s.check("replicated")
		s.crash("a")
		if s.restart("a") {
			s.t.Fatal("an empty primary was let start")
		}
		s.check("elected")
		s.newPod("a", false)
		s.forgetAbsent()
		s.check("forgotten")
	}},
	{"take over without a majority", newest, func(s stage) {
		s.form(false, "a")
		s.follow("a2", "a", false)
		s.check("replicated")
		s.crash("a")
		s.check("down")
		s.takeOver("a2")
		s.check("promoted")
	}},
	{"an old primary returns to a successor that it never knew", []string{"redis-7.2", "redis-8.8", "valkey-9.1"}, func(s stage) {
		s.form(true, "a")
		s.follow("a2", "a", true)
		s.check("replicated")
		s.crash("a")
		s.takeOver("a2")
		s.follow("a3", "a2", true)
		s.check("replicated again")
		s.crash("a2")
		s.takeOver("a3")
		s.newPod("a", true)
		// Whether it turns by itself depends on when it learns the other's shard ID.
		s.repeat(func(answered map[string]*planner.Server) plan.Step {
			return unless(answered["a"].Follows != "", planner.Replicate{Member: member("a"), Primary: member("a3")})
		})
		s.check("follows")
	}},
	{"an empty server at a primary's address", []string{"redis-8.8"}, func(s stage) {
		s.form(false, "a")
		s.follow("a2", "a", false)
		s.check("replicated")
		s.crash("a")
		s.usurp("a")
		s.compare("not copied", func() string { return s.describe(s.observe()) })
	}},
}

func unless(done bool, step plan.Step) plan.Step {
	if done {
		return nil
	}
	return step
}

// form starts primaries that share the slots, and writes to them.
func (s stage) form(volumes bool, names ...string) {
	free := planner.AllSlots()
	for i, name := range names {
		s.newPod(name, volumes)
		share := free.Lowest(free.Count() / (len(names) - i))
		s.repeat(func(answered map[string]*planner.Server) plan.Step {
			return unless(len(answered[name].Slots) > 0, planner.AssignSlots{Member: member(name), Slots: share})
		})
		free = free.Minus(share)
	}
	s.check("formed")
	s.write()
}

func (s stage) follow(name, primary string, volume bool) {
	s.newPod(name, volume)
	s.repeat(func(answered map[string]*planner.Server) plan.Step {
		return unless(answered[name].Follows != "", planner.Replicate{Member: member(name), Primary: member(primary)})
	})
}

// move uses the best protocol that the servers have.
func (s stage) move(from, to string, slots planner.Slots) {
	s.repeat(func(answered map[string]*planner.Server) plan.Step {
		left := slots.Common(answered[from].Slots)
		return unless(len(left) == 0, planner.MoveSlots{From: member(from), To: member(to), Slots: left, Protocol: answered[to].Software.Migration})
	})
}

func (s stage) closeSlot(from, to string, bucket int) {
	slots := planner.Slots{{First: SlotOf(bucket), Last: SlotOf(bucket)}}
	s.repeat(func(answered map[string]*planner.Server) plan.Step {
		closed := len(answered[from].Moves)+len(answered[to].Moves) == 0
		return unless(closed, planner.MoveSlots{From: member(from), To: member(to), Slots: slots, Underway: true})
	})
	s.check("closed")
}

func (s stage) takeOver(name string) {
	s.repeat(func(answered map[string]*planner.Server) plan.Step {
		return unless(answered[name].Follows == "", planner.Promote{Member: member(name), Unelected: true})
	})
}

func (s stage) forgetAbsent() {
	absent := slices.Clone(s.observe().Absent)
	if err := s.start(planner.Forget{ID: absent[0].ID}); err != nil {
		s.t.Fatal(err)
	}
}
