//go:build e2e

package cassandramodel

import (
	"slices"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

var scripts = map[string]func(stage){
	"grow and shrink":    growAndShrink,
	"replace and remove": replaceAndRemove,
	"second datacenter":  secondDatacenter,
}

func replicate(factors map[string]int) wire.Task {
	return wire.Task{Kind: wire.Replicate, Factors: factors}
}

// pair makes two nodes that each hold all logins.
func pair(s stage) {
	s.grow("a1")
	s.do("a1", replicate(map[string]int{"a": 2}))
	s.grow("a2")
}

// dieLeaving crashes a member in the middle of its decommission.
func dieLeaving(s stage, member string) {
	s.begin(member, wire.Task{Kind: wire.Decommission, Force: true})
	s.awaitState("a1", func(v wire.State) bool { return v.Ring[0].Mode == wire.Leaving || v.Ring[1].Mode == wire.Leaving })
	s.kill(member)
	s.check(member + " has died while leaving")
}

func growAndShrink(s stage) {
	s.grow("a1")
	s.grow("a2")
	s.do("a1", wire.Task{Kind: wire.Cleanup})
	s.do("a1", replicate(map[string]int{"a": 2}))
	s.do("a1", wire.Task{Kind: wire.RepairLogins})
	s.do("a2", wire.Task{Kind: wire.RepairLogins})
	s.do("a2", wire.Task{Kind: wire.Decommission})
	s.do("a1", wire.Task{Kind: wire.Replicate, Factors: map[string]int{"a": 1}, Schema: "an old one"})
	s.do("a1", replicate(map[string]int{"a": 1}))

	dieLeaving(s, "a2")
	s.start("a2", "a2")
	s.check("it waits for the word")
	s.enter("a2", s.address("a2"))
	s.check("it has stayed")

	s.do("a2", wire.Task{Kind: wire.Decommission, Force: true})
	s.kill("a2")
	s.start("a2", "")
	s.check("one that has left starts no server")
}

func replaceAndRemove(s stage) {
	pair(s)
	s.kill("a2")
	s.start("a3", "")
	s.check("a2 is dead")
	s.enter("a3", s.address("a2"))
	joining := s.awaitState("a1", func(v wire.State) bool {
		return slices.ContainsFunc(v.Ring, func(n wire.Node) bool { return n.Mode == wire.Joining })
	})
	if len(joining.Ring) != 3 {
		s.t.Fatalf("during the replacement the ring is %+v", joining.Ring)
	}
	s.check("a3 has replaced it")
	s.do("a3", wire.Task{Kind: wire.Repair})

	s.kill("a3")
	s.start("a4", "a3")
	s.check("a3 is dead")
	s.enter("a4", s.address("a3"))
	s.awaitMode("a4", wire.Joining)
	s.kill("a4")
	s.start("a4", "a4")
	s.check("a replacement on the same address is cut short")
	s.enter("a4", s.address("a3"))
	s.check("a4 has replaced it")

	remove := wire.Task{Kind: wire.RemoveNode, HostID: s.awaitMode("a4", wire.Normal).HostID}
	s.do("a1", remove)
	dieLeaving(s, "a4")
	s.do("a1", wire.Task{Kind: wire.OweRepair})
	s.do("a1", wire.Task{Kind: wire.Repair})
	s.do("a1", remove)
	s.do("a1", wire.Task{Kind: wire.Repair})
}

func secondDatacenter(s stage) {
	s.grow("a1")
	s.do("a1", replicate(map[string]int{"a": 1, "b": 1}))
	s.do("a1", replicate(map[string]int{"a": 1}))
	s.grow("b1")
	s.do("a1", replicate(map[string]int{"a": 2}))
	s.do("a1", replicate(map[string]int{"a": 1, "b": 1}))
	s.do("b1", wire.Task{Kind: wire.Rebuild, Source: "c"})
	s.do("b1", wire.Task{Kind: wire.Rebuild, Source: "a"})
	s.do("b1", wire.Task{Kind: wire.RepairLogins})
}
