package fdbmodel

import (
	"errors"
	"fmt"
	"time"

	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/test/sim"
)

// server is one run of an agent.
type server struct {
	*Model
	sim.Agent
	disk    *disk
	release string

	// run names the server's process. It is empty while the agent waits for a cluster file.
	run                  string
	startedAt, reportsAt time.Duration

	job *job
	// failure is that of the last job, which ended at endedAt.
	failure string
	endedAt time.Duration

	// reading is what the agent says of the database until freshUntil.
	reading    wire.Database
	freshUntil time.Duration
}

func (s *server) start() {
	s.serial++
	s.disk.starts++
	s.disk.format = s.disk.protocol
	s.run, s.startedAt, s.reportsAt = fmt.Sprint("run", s.serial), s.Time, s.Within(s.workTime)
}

func (s *server) step() {
	if s.Site.Settings[fatalKnob] == "" {
		s.followForwards()
		s.work()
	} else if s.Time >= s.reportsAt-sim.Tick {
		s.Exit = &sim.Exit{Code: 1, Message: "the server has crashed"}
		s.Changed()
	}
}

func (s *server) takeJoin(join wire.Join) error {
	switch file := s.disk.file; {
	case file.Equal(join.Connection):
		return nil
	case !file.IsZero() && file.Description != join.Connection.Description:
		return errors.New("it belongs to another database")
	}
	s.disk.file, s.freshUntil = join.Connection, 0
	s.start()
	s.Changed()
	return nil
}

func (s *server) state() wire.State {
	state := wire.State{Hostname: s.Hostname, Release: s.release, Connection: s.disk.file, Run: s.run, Used: s.disk.used}
	if s.run != "" {
		state.UptimeSeconds = int64((s.Time - s.startedAt) / time.Second)
		if s.Site.Settings[UnknownKnob] != "" {
			state.RefusedKnobs = []string{UnknownKnob}
		}
	}
	if s.job != nil {
		state.Busy = s.job.Kind
	} else if s.Time < s.endedAt+failureShown {
		state.Failure = s.failure
	}
	return state
}

// Ready implements sim.Server.
func (s *server) Ready() bool { return s.disk.runs() }

// Busy implements sim.Server.
func (s *server) Busy() bool {
	return s.job != nil || (s.db != nil && s.db.isExcluded(s.disk) && s.db.holds(s.disk) != "")
}

// Strike implements sim.Server.
func (s *server) Strike() { s.disk.struckAt = s.Time }

// Stop implements sim.Server.
func (s *server) Stop() {
	s.servers, s.disk.server = sim.Filter(s.servers, func(other *server) bool { return other != s }), nil
	s.Changed()
}
