package cassandraagent

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"path/filepath"
	"testing"

	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

func testMember(t *testing.T, a *Agent) *member {
	t.Helper()
	a.Resolve = func(_ context.Context, name string) ([]netip.Addr, error) {
		ip, err := netip.ParseAddr(map[string]string{"self": "10.0.0.7", "stale": a.IP, "peer": "::ffff:10.0.0.2", "six": "fd00::1"}[name])
		return []netip.Addr{ip}[:min(ip.BitLen(), 1)], err
	}
	m, err := a.newMember()
	must(t, err)
	return m
}

func TestAVolumeThatCannotBeTrustedIsRefused(t *testing.T) {
	for _, c := range []struct{ file, content, reason string }{
		{"data/system/x", "", "data but no theseus.json"},
		{"commitlog/x", "", "data but no theseus.json"},
		{marksFile, "", "damaged"},
		{marksFile, `{"version": 1, "seeds": 3}`, "damaged"},
		{marksFile, "null", "version 0"},
		{marksFile, `{"version": 2}`, "version 2"},
		{marksFile, `{"version": 1, "hostID": "a"}`, "lost its data"},
	} {
		dir := t.TempDir()
		put(t, filepath.Join(dir, c.file), c.content)
		_, err := openVolume(dir)
		fails(t, err, c.reason)
	}
}

func TestMarksOutlastTheAgent(t *testing.T) {
	dir := t.TempDir()
	put(t, filepath.Join(dir, "lost+found/x"), "")
	put(t, filepath.Join(dir, marksFile+".new"), "half of a wri")
	v, err := openVolume(dir)
	must(t, err)
	must(t, v.mark(func(k *marks) { k.Seeds = hostile() }))
	fails(t, v.try(func(k *marks) error { k.Seeds = nil; return errors.New("refused") }), "refused")
	reopened, err := openVolume(dir)
	must(t, err)
	equal(t, reopened.read(), marks{Version: marksVersion, Seeds: hostile()})

	v.dir = filepath.Join(dir, "gone")
	fails(t, v.mark(func(k *marks) { k.Leaving = true }), "no such file")
	equal(t, v.read(), reopened.read())
}

func TestOnlyAStartThatWroteBarsTheWayBack(t *testing.T) {
	for _, wrote := range []bool{false, true} {
		v := &volume{dir: t.TempDir(), marks: marks{Release: "4.1.10"}}
		must(t, v.read().checkReadableBy("4.1.10"))
		fails(t, v.read().checkReadableBy("4.0.17"), "cannot read it")
		retract, err := v.markStart("5.0.9")
		must(t, err)
		if wrote {
			put(t, filepath.Join(v.dir, commitLogDir, "CommitLog-8-1.log"), "")
		}
		must(t, retract())
		equal(t, v.read().checkReadableBy("4.1.10") != nil, wrote)
		must(t, v.read().checkReadableBy("5.0.5"))
	}
}

func TestCompatibilityNeverGoesBack(t *testing.T) {
	k := marks{Release: "4.1.10"}
	equal(t, k.nextCompatibility("4.1.10"), "")
	equal(t, k.nextCompatibility("5.0-rc1"), wire.WithCassandra4)
	must(t, k.advanceCompatibility(wire.Native))
	must(t, k.advanceCompatibility(wire.Upgrading))
	fails(t, k.advanceCompatibility("none"), "no compatibility mode")
	equal(t, k.nextCompatibility("5.0.9"), wire.Native)
}

func TestJoin(t *testing.T) {
	a := testAgent(t)
	m := testMember(t, a)
	for reason, join := range map[string]wire.Join{
		"is for":             {For: "other"},
		"through itself":     {For: "self", Seeds: []string{"self"}},
		"no node to replace": {For: "self", Replace: "10.0.0.9"},
		"ParseAddr":          {For: "self", Seeds: []string{"peer"}, Replace: "10.0.0.9 -Dx"},
		"no compatibility":   {For: "self", Compatibility: "x"},
	} {
		fails(t, m.join(t.Context(), join), reason)
	}
	equal(t, m.volume.read(), marks{Version: marksVersion})
	fails(t, m.take(t.Context(), wire.Task{For: "other"}), "is for")
	fails(t, m.take(t.Context(), wire.Task{For: "self", ID: "1", Kind: "dance"}), "no task of the kind")
	fails(t, m.take(t.Context(), wire.Task{For: "self", ID: "1", Kind: wire.Flush}), "not running")

	must(t, m.join(t.Context(), wire.Join{For: "self", Seeds: []string{"peer"}}))
	must(t, m.join(t.Context(), wire.Join{For: "self"}))
	equal(t, m.volume.read(), marks{Version: marksVersion, Begun: true, Seeds: []string{"peer"}})
	equal(t, testMember(t, a).waiting(), true)
	must(t, m.volume.mark(func(k *marks) { k.Normal = 1 }))
	equal(t, testMember(t, a).waiting(), false)
	must(t, m.volume.mark(func(k *marks) { k.Leaving = true }))
	equal(t, testMember(t, a).waiting(), true)
}

func TestOnlyAMemberThatNeedsNoStreamsIsItsOwnSeed(t *testing.T) {
	names := []string{"self", "stale", "peer", "six", "unknown"}
	for _, c := range []struct {
		marks marks
		want  string
	}{
		{marks{Founder: true}, "[10.0.0.1]"},
		{marks{Seeds: names}, "[10.0.0.2]"},
		{marks{Seeds: names[:2]}, "[]"},
		{marks{Seeds: names, Normal: 1}, "[10.0.0.1 10.0.0.2]"},
		{marks{Seeds: names, Normal: 1, Founder: true, Leaving: true}, "[10.0.0.2]"},
	} {
		m := testMember(t, testAgent(t))
		m.volume.marks = c.marks
		equal(t, fmt.Sprint(m.seeds(t.Context())), c.want)
	}
}

func TestATokenThatComesBackIsOwedACleanup(t *testing.T) {
	var k marks
	see := func(tokens ...string) []wire.Kind {
		must(t, k.see(sight{pulse: pulse{mode: wire.Normal}, hostID: "a", tokens: tokens, authFactor: 1}, false))
		return k.owes(tokens, 1)
	}
	equal(t, see("1", "2"), nil)
	equal(t, see("1"), nil)
	equal(t, see("1", "2"), []wire.Kind{wire.Cleanup})
	fails(t, k.see(sight{hostID: "b"}, false), "another node")
}

func FuzzMarks(f *testing.F) {
	f.Add([]byte(`{"version": 1, "normal": 1, "release": "5.", "tokens": ["2", "1"], "results": [{}]}`))
	f.Fuzz(func(_ *testing.T, stored []byte) {
		if k, err := parseMarks(stored); err == nil {
			_, _ = k.checkReadableBy("5.0.9"), k.owes(k.Tokens, 1)
		}
	})
}
