package agent

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// cancelling ends a context when the server first prints.
type cancelling struct{ cancel context.CancelFunc }

func (c cancelling) Write(p []byte) (int, error) {
	c.cancel()
	return len(p), nil
}

func TestTheSignalIsRepeatedUntilTheServerExits(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	const declinesOnce = `trap 'trap "exit 7" TERM' TERM; echo up; for i in $(seq 600); do sleep 0.1; done`
	err := Server{Command: []string{"sh", "-c", declinesOnce}, Log: cancelling{cancel}}.Run(ctx)
	if ExitStatus(err) != 7 {
		t.Errorf("got %v", err)
	}
}

func TestAServerThatNeverStopsMayBeKilled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	const deaf = `trap '' TERM; echo up; exec sleep 600`
	err := Server{Command: []string{"sh", "-c", deaf}, Log: cancelling{cancel}, KillAfter: time.Millisecond}.Run(ctx)
	if ExitStatus(err) != 137 {
		t.Errorf("got %v", err)
	}
}

func TestSecretsAreHiddenHoweverTheyAreWritten(t *testing.T) {
	var log strings.Builder
	out := newOutput(&log, []string{"secret", "", "two\nlines"})
	for _, piece := range []string{"a sec", "ret\ntwo\n", "lines and secret"} {
		_, _ = io.WriteString(out, piece)
	}
	out.flush()
	if want := "a ***\n***\n*** and ***"; log.String() != want || strings.Join(out.last, "\n") != want {
		t.Errorf("logged %q and kept %q", log.String(), out.last)
	}
}

func TestInstallCopiesTheProgram(t *testing.T) {
	path := filepath.Join(t.TempDir(), "agent")
	for range 2 { // an init container may run again
		if err := Install(path); err != nil {
			t.Fatal(err)
		}
	}
	if info, err := os.Stat(path); err != nil || info.Size() == 0 || info.Mode()&0o100 == 0 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestInstallCopiesFurtherFiles(t *testing.T) {
	jar, dir := filepath.Join(t.TempDir(), "a.jar"), t.TempDir()
	if err := Install(filepath.Join(dir, "agent"), jar); !os.IsNotExist(err) {
		t.Errorf("a missing file gave %v", err)
	}
	if err := os.WriteFile(jar, []byte("classes"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := Install(filepath.Join(dir, "agent"), jar); err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(filepath.Join(dir, "a.jar")); string(got) != "classes" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestReadPod(t *testing.T) {
	dir := t.TempDir()
	t.Setenv(EnvPodIP, "127.0.0.1")
	t.Setenv(EnvSettings, `{"save":"60 1"}`)
	for _, control := range []string{"", "control\n"} {
		for name, password := range map[string]string{ClientPasswordFile: "", ControlPasswordFile: control} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(password), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		pod, err := ReadPod(dir)
		if (err != nil) != (control == "") || err == nil && (pod.ControlPassword != control || pod.Settings["save"] != "60 1") {
			t.Errorf("with the password %q: got %+v, %v", control, pod, err)
		}
	}
}
