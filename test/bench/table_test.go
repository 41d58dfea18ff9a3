//go:build e2e

package bench

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"
)

var rowsFile = flag.String("rows", "", "a file that keeps the rows, so that one table can hold those from inside the lab and outside")

var rows []string

func TestMain(m *testing.M) {
	status := m.Run()
	if err := printTable(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

func printTable() error {
	text := strings.Join(rows, "")
	if *rowsFile != "" {
		earlier, _ := os.ReadFile(*rowsFile) // the first part of a run finds none
		text = string(earlier) + text
		if err := os.WriteFile(*rowsFile, []byte(text), 0o600); err != nil {
			return err
		}
	}
	if text == "" {
		return nil
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "\nWORK\tTHESEUS\tBASELINE\t\tRATIO\tTARGET\t\n"+text)
	return table.Flush()
}

// row fails nothing, since a busy machine would then fail it.
func row(work, ours, baseline, theirs, ratio, target string, met bool) {
	verdict := map[bool]string{true: "met", false: "MISSED"}[met]
	rows = append(rows, strings.Join([]string{work, ours, baseline, theirs, ratio, target, verdict}, "\t")+"\n")
}

func faster(work string, ours time.Duration, baseline string, theirs time.Duration, target float64) {
	ratio := theirs.Seconds() / ours.Seconds()
	row(work, short(ours), baseline, short(theirs), fmt.Sprintf("%.1f times faster", ratio), fmt.Sprintf("%g times faster", target), ratio >= target)
}

func within(work string, ours time.Duration, baseline string, theirs time.Duration, target float64) {
	ratio := ours.Seconds() / theirs.Seconds()
	row(work, short(ours), baseline, short(theirs), fmt.Sprintf("%.2f times", ratio), fmt.Sprintf("within %g times", target), ratio <= target)
}

func under(work string, ours, target float64, unit string) {
	row(work, fmt.Sprintf("%.0f %s", ours, unit), "", "", "", fmt.Sprintf("under %g %s", target, unit), ours < target)
}

func short(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func timed(do func()) time.Duration {
	began := time.Now()
	do()
	return time.Since(began)
}

func median(values []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// inTurn has the two take turns, so that both meet the same machine, and returns their medians.
func inTurn(times int, first, second func() time.Duration) (a, b time.Duration) {
	var firsts, seconds []time.Duration
	for range times {
		firsts, seconds = append(firsts, first()), append(seconds, second())
	}
	return median(firsts), median(seconds)
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func await(b *testing.B, what string, every time.Duration, holds func() bool) {
	b.Helper()
	for deadline := time.Now().Add(15 * time.Minute); !holds(); time.Sleep(every) {
		if time.Now().After(deadline) {
			b.Fatal("waited in vain for " + what)
		}
	}
}

// mebibytes reads a field, such as VmRSS, of a process's status.
func mebibytes(status, field string) (kibibytes float64) {
	_, rest, _ := strings.Cut(status, field+":")
	_, _ = fmt.Sscan(rest, &kibibytes) // a process that has ended has none
	return kibibytes / 1024
}

func statusOf(cmd *exec.Cmd) string {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid)) // as above
	return string(status)
}

func buildTheseus(b *testing.B) string {
	program := filepath.Join(b.TempDir(), "theseus")
	if out, err := exec.Command("go", "build", "-o", program, "../../cmd/theseus").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	return program
}
