package fdbmodel

import (
	"slices"
	"time"

	"theseus.dev/theseus/test/sim"
)

// shard is a range of keys. It keeps all its copies until a move to another team has ended.
type shard struct {
	copies, target []*storage
	movedAt        time.Duration
}

func (db *database) distribute() {
	db.wiggle()
	db.recruitStorage()
	wanted := db.wanted()
	for i := range db.shards {
		db.move(&db.shards[i], wanted)
	}
	db.removeEmptyStorage()
}

func (db *database) move(sh *shard, wanted []*storage) {
	switch {
	case sh.target == nil:
		if sh.target = db.betterTeam(sh, wanted); sh.target != nil {
			sh.movedAt = db.Within(db.moveTime)
		}
	case !db.isTeam(sh.target, wanted):
		sh.target = nil
	case db.movesHeld:
	case db.Time >= sh.movedAt && slices.ContainsFunc(disksOf(sh.copies), db.works) && !slices.ContainsFunc(sh.target, db.isBehind):
		db.note("a shard has moved from %v to %v", sh.copies, sh.target)
		sh.copies, sh.target = sh.target, nil
	}
}

func (db *database) isTeam(servers, wanted []*storage) bool {
	return len(servers) == db.copies() && !slices.ContainsFunc(servers, func(s *storage) bool { return !slices.Contains(wanted, s) })
}

// betterTeam returns nil for a shard that is well where it is, or has nowhere to go.
func (db *database) betterTeam(sh *shard, wanted []*storage) []*storage {
	idle := sim.Filter(wanted, func(s *storage) bool { return db.load(s) == 0 && db.works(s.disk) })
	canSpare := !slices.ContainsFunc(sh.copies, func(s *storage) bool { return db.load(s) < 2 })
	if db.isTeam(sh.copies, wanted) && (len(idle) == 0 || !canSpare) {
		return nil
	}
	byLoad := slices.SortedStableFunc(slices.Values(wanted), func(a, b *storage) int { return db.load(a) - db.load(b) })
	var team []*storage
	for _, s := range slices.Concat(idle[:min(1, len(idle))], sh.copies, byLoad) {
		if len(team) < db.copies() && slices.Contains(wanted, s) && !sharesDomain(s.disk, disksOf(team)) {
			team = append(team, s)
		}
	}
	if len(team) < db.copies() {
		return nil
	}
	return team
}

// load counts the shards that a server has or is getting.
func (db *database) load(s *storage) (shards int) {
	for _, sh := range db.shards {
		if slices.Contains(sh.copies, s) || slices.Contains(sh.target, s) {
			shards++
		}
	}
	return shards
}

// fewestCopies is the least that any shard has, of those that count.
func (db *database) fewestCopies(counts func(*storage) bool) int {
	fewest := db.copies()
	for _, sh := range db.shards {
		fewest = min(fewest, len(sim.Filter(sh.copies, counts)))
	}
	return fewest
}

// knownCopies is what the database believes.
func (db *database) knownCopies() int {
	return db.fewestCopies(func(s *storage) bool { return !s.failed })
}

func (db *database) isHealthy() bool { return db.knownCopies() == db.copies() }
