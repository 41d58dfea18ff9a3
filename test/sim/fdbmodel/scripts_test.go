//go:build e2e

package fdbmodel

import (
	"fmt"

	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/test/agenttest"
)

var scripts = map[string]func(*stage){"exclusion": exclusion, "maintenance": maintenanceMode, "changes": changes}

// double gives every log member a log, so that none is chosen by chance.
var double = wire.Configuration{Redundancy: "double", Engine: "ssd-2", Logs: 3, CommitProxies: 1, GRVProxies: 1, Resolvers: 1}

func (s *stage) found(coordinators ...string) {
	s.members = []string{"sa", "sb", "sc", "la", "lb", "lc", "ta"}
	for _, member := range s.members {
		s.newPod(member)
	}
	for _, member := range s.members {
		s.join(member, wire.Connection{Description: "test", ID: "first", Coordinators: s.addresses(coordinators...)})
	}
}

func (s *stage) connection() wire.Connection {
	state, err := s.state(witness)
	agenttest.Must(s.t, err)
	return state.Connection
}

func (s *stage) add(member string) {
	s.members = append(s.members, member)
	s.newPod(member)
	s.join(member, s.connection())
}

func (s *stage) create() {
	s.do(wire.Order{Kind: wire.Create, Configuration: double})
	s.check("created")
}

func exclusion(s *stage) {
	s.found("la", "lb", "sa")
	s.check("never created")
	s.create()
	other := wire.Order{Kind: wire.Create, Configuration: double}
	other.Configuration.Redundancy = "single"
	s.refuse("sa", other, "volume has data")
	if failure := s.try("ta", other); failure != "" {
		s.t.Fatal(failure)
	}
	s.check("a second create changes nothing")

	s.allowMoves(false)
	s.do(wire.Order{Kind: wire.Exclude, Members: []string{"sc"}})
	s.compare("live storage has yet to drain", s.proof)
	s.allowMoves(true)
	s.check("live storage is drained")

	// With sc excluded, sb has a copy of everything.
	s.allowMoves(false)
	s.do(wire.Order{Kind: wire.Include, Members: []string{"sc"}})
	s.crash("sb")
	s.do(wire.Order{Kind: wire.Exclude, Members: []string{"sb"}})
	s.outwait()
	s.compare("dead storage has yet to drain", s.proof)
	s.allowMoves(true)
	s.check("dead storage is drained, to a member that was included")

	s.crash("lc")
	s.do(wire.Order{Kind: wire.Exclude, Members: []string{"lc"}})
	s.check("a dead log is not needed")
	s.do(wire.Order{Kind: wire.Include, Members: []string{"sb", "lc"}})
	s.check("the dead are included")
}

func maintenanceMode(s *stage) {
	s.found("la", "lb", "lc")
	s.create()
	begin, end := wire.Order{Kind: wire.BeginMaintenance, Domain: "a"}, wire.Order{Kind: wire.EndMaintenance, Domain: "a"}
	s.do(begin)
	s.crash("sa")
	s.outwait()
	// A busy machine may cause a recovery by itself, so the rest is compared only after the next.
	s.compare("storage in maintenance is not missed", func() string {
		db := s.database()
		return fmt.Sprint(db.Copies != nil && *db.Copies == 2, db.DataHealthy, db.Maintenance.Ours)
	})

	s.crash("ta")
	s.newPod("ta")
	s.outwait()
	s.check("dead storage keeps a recovery from ending")
	hasLeft := func(seconds int64) func() string {
		return func() string {
			m := s.database().Maintenance
			return fmt.Sprint(m.Domain, m.Ours, m.SecondsLeft > wire.MaintenanceSeconds-seconds)
		}
	}
	s.compare("a recovery has used up maintenance", hasLeft(130))
	s.do(begin)
	s.compare("it is renewed", hasLeft(130))
	s.newPod("sa")
	s.check("the storage is back")
	s.do(end)
	s.check("it has ended")

	s.maintainByHand("a")
	s.refuse(witness, begin, "somebody else")
	s.refuse(witness, end, "somebody else")
	s.check("somebody else's stays")
}

func changes(s *stage) {
	s.found("ta")
	s.create()
	s.crash("sc")
	s.crash("lc")
	s.check("a zone is lost")
	s.refuse(witness, wire.Order{Kind: wire.ChangeCoordinators, Coordinators: s.addresses("la", "lb", "lc")}, "unreachable")
	s.do(wire.Order{Kind: wire.ChangeCoordinators, Coordinators: s.addresses("la", "lb", "sa")})
	s.newPod("lc")
	s.check("an old coordinator forwards a latecomer")
	// Without a stateless member, chance decides which log makes way for the controller.
	s.add("tb")
	s.crash("ta")
	s.newPod("sc")
	s.outwait()
	s.check("without it, a stale cluster file stays so")
	s.join("sc", s.connection())
	s.check("a join mends it")

	triple := double
	triple.Redundancy, triple.Resolvers, triple.CommitProxies = "triple", 2, 2
	s.do(wire.Order{Kind: wire.Reconfigure, Configuration: triple})
	s.check("triple, with more roles")
	s.do(wire.Order{Kind: wire.Reconfigure, Configuration: double})
	s.check("double again")
}
