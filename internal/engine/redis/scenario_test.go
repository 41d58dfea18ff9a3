package redis_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the expected output of the scenarios")

// TestScenarios runs the files of testdata/scenarios. In each, a line that starts with "> " is a
// command of world.run, one that starts with "#" is a comment, and the rest is what is printed.
func TestScenarios(t *testing.T) {
	files, err := filepath.Glob("testdata/scenarios/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no scenarios: %v", err)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txt"), func(t *testing.T) {
			want, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			got := play(t, string(want))
			if *update {
				if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			} else if diff := cmp.Diff(string(want), got); diff != "" {
				t.Errorf("-want +got (-update rewrites the file):\n%s", diff)
			}
		})
	}
}

func play(t *testing.T, script string) string {
	var out strings.Builder
	w := newWorld(t)
	for line := range strings.Lines(script) {
		command, isCommand := strings.CutPrefix(strings.TrimSpace(line), "> ")
		if isCommand || strings.HasPrefix(line, "#") || line == "\n" {
			out.WriteString(line)
		}
		if isCommand {
			for _, printed := range w.run(command) {
				fmt.Fprintln(&out, printed)
			}
		}
	}
	return out.String()
}
