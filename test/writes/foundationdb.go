package writes

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// FoundationDB is a Store that goes through fdbcli, since the client library would need cgo.
// The processes live long, and follow the database as an application's client does.
type FoundationDB struct{ *consoles }

// NewFoundationDB starts fdbcli by open, as often as it needs to.
func NewFoundationDB(open Terminal) FoundationDB { return FoundationDB{newConsoles(open)} }

// Put implements Store. A checker's keys and values need no escaping.
func (f FoundationDB) Put(ctx context.Context, entries []Entry) error {
	var commands []string
	for _, e := range entries {
		commands = append(commands, "set "+e.Key+" "+e.Value)
	}
	_, err := f.transact(ctx, "Committed (", commands...)
	return err
}

var pair = regexp.MustCompile("(?m)^`(.*)' is `(.*)'$")

// Get implements Store. It reads the whole range, which takes one request.
func (f FoundationDB) Get(ctx context.Context, keys []string) (map[string]string, error) {
	const noLimit = 999_999_999
	out, err := f.transact(ctx, "Nothing to commit", fmt.Sprintf(`getrange %s %s\x00 %d`, slices.Min(keys), slices.Max(keys), noLimit))
	if err != nil {
		return nil, err
	}
	found, values := map[string]string{}, map[string]string{}
	for _, match := range pair.FindAllStringSubmatch(out, -1) {
		found[match[1]] = match[2]
	}
	for _, key := range keys {
		if value, ok := found[key]; ok {
			values[key] = value
		}
	}
	return values, nil
}

// transact succeeds only if the commit is answered with the words. fdbcli gives a line up at its first error.
func (f FoundationDB) transact(ctx context.Context, words string, commands ...string) (string, error) {
	timeout := attemptTimeout
	if deadline, ok := ctx.Deadline(); ok {
		timeout = max(time.Millisecond, time.Until(deadline))
	}
	out, err := f.Run(ctx, fmt.Sprintf("writemode on; begin; option on TIMEOUT %d; %s; commit", timeout.Milliseconds(), strings.Join(commands, "; ")))
	if err != nil {
		return "", err
	}
	if _, answer, _ := strings.Cut(out, ">>> commit\n"); !strings.Contains(answer, words) {
		return "", fmt.Errorf("fdbcli: %s", complaint(out))
	}
	return out, nil
}

func complaint(out string) string {
	for line := range strings.Lines(out) {
		if strings.HasPrefix(line, "ERROR") {
			return strings.TrimSpace(line)
		}
	}
	return out[max(0, len(out)-200):]
}
