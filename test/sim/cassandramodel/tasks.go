package cassandramodel

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
	"theseus.dev/theseus/test/sim"
)

// task is one under way, with the cluster as it found it.
type task struct {
	wire.Task
	tokens     []int
	authFactor int
}

func (s *server) take(order wire.Task) error {
	switch {
	case s.task != nil && s.task.ID == order.ID:
		return nil
	case s.task != nil:
		return fmt.Errorf("the task %s is still running", s.task.ID)
	case !s.serving && s.mode != wire.Decommissioned:
		return errors.New("the server is not running")
	}
	s.see()
	s.disk.results = sim.Filter(s.disk.results, func(r wire.Result) bool { return r.ID != order.ID })
	s.task = &task{order, s.ring().tokens(), s.authFactor()}
	s.Changed()
	switch {
	case order.Schema != "" && order.Schema != strconv.Itoa(s.disk.schema):
		s.finish("the schema has changed since this was planned")
	case order.Kind == wire.Decommission:
		s.decommission()
	case order.Kind == wire.RemoveNode:
		s.removeNode()
	default:
		s.then(func() { s.finish(s.work()) })
	}
	return nil
}

func (s *server) work() (problem string) {
	switch t := s.task; t.Kind {
	case wire.Repair:
		return s.repair(auth, shop, logs)
	case wire.RepairLogins:
		return s.repair(auth)
	case wire.Rebuild:
		return s.rebuild(t.Source)
	case wire.Replicate:
		return s.replicate(t.Factors)
	case wire.OweRepair:
		s.disk.unrepaired = true
	case wire.Cleanup:
		s.cleanUp()
	case wire.SetCompatibility:
		if major(s.release) == "4" {
			return "release " + s.release + " has no compatibility modes"
		}
		s.disk.advance(t.Compatibility)
	}
	return ""
}

func (s *server) finish(problem string) {
	t, k := s.task, &s.disk.marks
	s.Logf("%s ends %s %s", s.Site.Member, t.ID, problem)
	s.task, s.moving, s.takes = nil, false, nil
	k.results = append(k.results, wire.Result{ID: t.ID, Kind: t.Kind, Ended: s.Now().Unix(), Error: problem})
	s.Changed()
	if problem != "" || len(t.Keyspaces) > 0 {
		return
	}
	switch t.Kind {
	case wire.Cleanup:
		k.tokens = t.tokens
	case wire.Repair:
		k.unrepaired = false
	case wire.Rebuild:
		k.unbuilt = k.unbuilt && t.authFactor == 0
	case wire.RepairLogins:
		k.authFactor = t.authFactor
	case wire.UpgradeSSTables:
		k.oldFormats = isOld(k.ran)
	}
}

func (s *server) replicate(factors map[string]int) (problem string) {
	r, sc := s.ring(), s.current()
	var placements []placement
	for _, datacenter := range slices.Sorted(maps.Keys(factors)) {
		if len(r.owners(datacenter)) == 0 {
			return "Unrecognized strategy option " + datacenter
		}
		placements = append(placements, placement{datacenter, factors[datacenter]})
	}
	// The others are altered first, and only the logins must be in every datacenter.
	logins := placements
	if i := slices.IndexFunc(r.owners(""), func(n *node) bool { return factors[n.datacenter] == 0 }); i >= 0 {
		logins, problem = sc[auth], "Following datacenters have active nodes and must be present in replication options: "+r.owners("")[i].datacenter
	}
	s.judgeFactors(logins)
	if !slices.Equal(sc[auth], logins) || !slices.Equal(sc[distributed], placements) {
		sc[auth], sc[distributed], sc[traces] = logins, placements, placements
		s.schemas = append(s.schemas, sc)
	}
	s.disk.schema = len(s.schemas) - 1
	s.judgeData()
	return problem
}

func (s *server) decommission() {
	d, n := s.disk, s.disk.node
	if s.mode == wire.Decommissioned {
		s.finish("")
		return
	}
	sc := s.current() // A client's ALTER returns only when all have it.
	for _, p := range slices.Concat(sc[:]...) {
		if !s.task.Force && (p.datacenter == "" || p.datacenter == s.datacenter) && len(s.ring().owners(p.datacenter)) <= p.factor {
			s.finish("Not enough live nodes to maintain replication factor")
			return
		}
	}
	if len(s.ring().owners("")) == 1 {
		s.finish("no other normal nodes in the ring; decommission would be pointless")
		return
	}
	s.askedToLeave, d.leaving = true, true
	s.beginMovement()
	s.announceMode(n, wire.Leaving)
	s.enter(wire.Leaving)
	s.afterRingDelay(n, func() {
		if problem := s.spread(n); problem != "" {
			s.finish(problem)
			return
		}
		// A restart from here on makes it bootstrap back in.
		d.bootstrapped, s.moving = false, false
		s.announce(n, fact{})
		s.judgeData()
		s.afterRingDelay(n, func() {
			d.decommissioned, s.serving = true, false
			s.enter(wire.Decommissioned)
			s.finish("")
		})
	})
}

func (s *server) removeNode() {
	i := slices.IndexFunc(s.nodes, func(n *node) bool { return n.id == s.task.HostID && s.disk.view.of(n).owns() })
	if i < 0 {
		s.finish("")
		return
	}
	n := s.nodes[i]
	if s.sees(n) {
		s.finish("Node " + n.id + " is alive and owns this ID. Use decommission command to remove it from the ring")
		return
	}
	s.beginMovement()
	s.takes = n
	s.announceMode(n, wire.Leaving)
	var restore func()
	restore = func() {
		if s.spread(n) != "" {
			s.then(restore) // It waits for as long as it takes.
			return
		}
		s.announce(n, fact{})
		s.finish("")
		s.judgeData()
	}
	s.afterRingDelay(n, restore)
}
