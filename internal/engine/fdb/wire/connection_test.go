package wire_test

import (
	"testing"

	"theseus.dev/theseus/internal/engine/fdb/wire"
)

const rewritten = "# DO NOT EDIT!\n# This file is auto-generated, it is not to be edited by hand\nc_1:Zx9@c-0.c.ns.svc:4500:tls,[fd00::1]:4500\n"

func TestParseConnection(t *testing.T) {
	c, err := wire.ParseConnection(rewritten)
	if err != nil || c.Description != "c_1" || c.ID != "Zx9" || len(c.Coordinators) != 2 || wire.Hostname(c.Coordinators[0]) != "c-0.c.ns.svc" {
		t.Errorf("got %+v, %v", c, err)
	}
	for _, file := range []string{"", "# only this\n", "c-1:a@h:1", "c:a@", "c:a@h:1,", "c@h:1"} {
		if c, err := wire.ParseConnection(file); err == nil {
			t.Errorf("%q gives %+v", file, c)
		}
	}
}

func FuzzParseConnection(f *testing.F) {
	f.Add(rewritten)
	f.Fuzz(func(t *testing.T, file string) {
		c, err := wire.ParseConnection(file)
		if again, _ := wire.ParseConnection(c.String()); err == nil && (c.IsZero() || !again.Equal(c)) {
			t.Errorf("%q gives %+v, and that gives %+v", file, c, again)
		}
	})
}
