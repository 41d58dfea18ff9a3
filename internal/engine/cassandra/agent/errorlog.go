package cassandraagent

import (
	"cmp"
	"errors"
	"strings"
	"sync"

	"theseus.dev/theseus/internal/agent"
)

const (
	longestReason = 1000
	// signalled is the least status of a process that a signal has ended.
	signalled = 128
)

// errorLog picks the reason for a failure out of a server's output, which ends in stack traces.
type errorLog struct {
	mu sync.Mutex
	// fatal is why the server did not start, and last its latest error.
	fatal, last string
	// open is true if the line before began last, so that its exception may follow.
	open bool
}

// Write takes one line.
func (l *errorLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	line, open := string(p), l.open
	l.open = false
	_, startup, fatal := strings.Cut(line, ") encountered during startup: ")
	_, message, _ := strings.Cut(line, " - ")
	switch {
	case fatal && l.fatal == "" && oneLine(startup) != "null":
		l.fatal = oneLine(startup)
	case strings.HasPrefix(line, "ERROR "):
		l.last, l.open = oneLine(message), true
	case open && isException(line):
		l.last = oneLine(l.last + ": " + line)
	}
	return len(p), nil
}

func isException(line string) bool {
	class, _, _ := strings.Cut(strings.TrimSpace(line), ":")
	return !strings.Contains(class, " ") && (strings.HasSuffix(class, "Exception") || strings.HasSuffix(class, "Error"))
}

// forget keeps an error that the server has survived from being blamed for its end.
func (l *errorLog) forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.fatal, l.last = "", ""
}

func (l *errorLog) reason() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return cmp.Or(l.fatal, l.last)
}

// explain turns the end of a server that was not asked to stop into the agent's own.
func (l *errorLog) explain(exit error) error {
	ended, ok := errors.AsType[*agent.ExitError](exit)
	reason := l.reason()
	switch {
	case exit == nil:
		return errors.New(strings.TrimSuffix("the server ended unasked: "+reason, ": "))
	case !ok || reason == "" || ended.Status > signalled:
		return exit
	case strings.Contains(reason, "already exists, cancelling join"):
		return &agent.ExitError{Status: agent.ExitNeedsNewPod, Message: reason}
	}
	return &agent.ExitError{Status: ended.Status, Message: reason}
}

func oneLine(s string) string {
	s = strings.Join(strings.Fields(s), " ")
	return strings.ToValidUTF8(s[:min(len(s), longestReason)], "")
}
