//go:build e2e

package fdbmodel

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"theseus.dev/theseus/internal/engine/fdb"
	"theseus.dev/theseus/internal/engine/fdb/wire"
	"theseus.dev/theseus/test/agenttest"
	"theseus.dev/theseus/test/fdbtest"
	"theseus.dev/theseus/test/sim"
)

// settling is more virtual time than the model needs for anything.
const settling = 90 * time.Second

func classAndZone(member string) (class, zone string) {
	return map[byte]string{'s': wire.Storage, 'l': wire.Log, 't': wire.Stateless}[member[0]], member[1:]
}

// direct is a sim.Line on which nothing goes wrong.
type direct struct{}

func (direct) Read(do func()) error                    { do(); return nil }
func (direct) Command(_ string, do func() error) error { return do() }

type modelBench struct {
	*Model
	t      *testing.T
	states []string
}

func newModelBench(t *testing.T) *modelBench {
	return &modelBench{t: t, Model: &Model{Env: sim.NewEnv(1), workTime: time.Second, moveTime: 2 * time.Second}}
}

func (b *modelBench) agents() fdb.Agents {
	return agents{sim.Agents[*server]{Line: direct{}, Running: &b.servers}}
}

func (b *modelBench) newPod(member string) {
	class, zone := classAndZone(member)
	b.Boot(sim.Site{Member: member, Disk: member, IP: member, Image: PatchedImage, Group: class, Command: []string{"--hostname=" + member, "--zone=" + zone}})
}

func (b *modelBench) crash(member string)        { b.disk(member).server.Stop() }
func (*modelBench) address(member string) string { return member }
func (b *modelBench) allowMoves(allowed bool)    { b.HoldMoves(!allowed) }
func (b *modelBench) maintainByHand(zone string) { b.db.maintainByHand(zone, 10*time.Minute) }

func (b *modelBench) await(check func() error) {
	for end := b.Time + settling; check() != nil; b.tick() {
		if b.Time > end {
			b.t.Fatalf("the model gave up: %v", check())
		}
	}
}

func (b *modelBench) tick() {
	b.Time += sim.Tick
	b.Step()
}

// outwait has nothing to add: each comparison waits longer than the database does.
func (*modelBench) outwait() {}

func (b *modelBench) compare(_ string, state func() string) {
	for end := b.Time + settling; b.Time < end; {
		b.tick()
	}
	b.states = append(b.states, state())
}

type realBench struct {
	t       *testing.T
	cluster *fdbtest.Cluster
	members map[string]*fdbtest.Member
	// states holds those of the model that are still to come.
	states []string
}

func newRealBench(t *testing.T, states []string) *realBench {
	return &realBench{t: t, cluster: fdbtest.NewCluster(t), members: map[string]*fdbtest.Member{}, states: states}
}

func (b *realBench) newPod(member string) {
	if b.members[member] == nil {
		class, zone := classAndZone(member)
		b.members[member] = b.cluster.NewMember(member, class, zone)
	}
	b.members[member].Start()
}

func (*realBench) agents() fdb.Agents             { return fdbtest.Agents }
func (b *realBench) crash(member string)          { b.members[member].Kill() }
func (b *realBench) address(member string) string { return b.members[member].IP }
func (b *realBench) await(check func() error)     { agenttest.Eventually(b.t, check) }
func (b *realBench) maintainByHand(zone string)   { b.byHand("maintenance on " + zone + " 600") }
func (*realBench) outwait()                       { <-time.After(30 * time.Second) }

func (b *realBench) allowMoves(allowed bool) {
	b.byHand("datadistribution " + map[bool]string{true: "on", false: "off"}[allowed])
}

func (b *realBench) byHand(command string) {
	b.await(func() error {
		_, err := b.members[witness].CLI(command)
		return err
	})
}

func (b *realBench) compare(name string, state func() string) {
	began, last := time.Now(), ""
	b.await(func() error {
		now := state()
		if now == b.states[0] {
			return nil
		}
		if missing := sim.Filter(strings.Split(now, "\n"), func(line string) bool { return !strings.Contains(b.states[0], line) }); now != last {
			b.t.Logf("%s: after %.0f s, %q", name, time.Since(began).Seconds(), missing)
		}
		last = now
		<-time.After(3 * time.Second) // each look runs fdbcli
		return fmt.Errorf("%s (-model +real):\n%s", name, cmp.Diff(strings.Split(b.states[0], "\n"), strings.Split(now, "\n")))
	})
	b.t.Logf("%s: the servers agree after %.0f s", name, time.Since(began).Seconds())
	b.states = b.states[1:]
}
