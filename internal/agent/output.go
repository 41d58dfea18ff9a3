package agent

import (
	"bytes"
	"io"
	"strings"
)

const (
	// keptLines is enough for a server's reason not to start, and keptLineBytes keeps that many
	// within the 4 KiB that the kubelet takes as last words.
	keptLines     = 6
	keptLineBytes = 500
	// longestLine bounds what is held back in wait of a newline.
	longestLine = 64 << 10
)

// output passes a server's lines on without their secrets, and remembers the last few.
type output struct {
	to      io.Writer
	hide    *strings.Replacer
	partial []byte
	last    []string
}

func newOutput(to io.Writer, secrets []string) *output {
	var pairs []string
	for _, secret := range secrets {
		// Lines are judged one by one, so a secret of several lines is hidden line by line.
		for _, part := range strings.FieldsFunc(secret, func(r rune) bool { return r == '\n' }) {
			pairs = append(pairs, part, "***")
		}
	}
	return &output{to: to, hide: strings.NewReplacer(pairs...)}
}

// Write never fails: a broken log must not stop a server.
func (o *output) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		o.partial = append(o.partial, piece...)
		if bytes.HasSuffix(piece, []byte("\n")) || len(o.partial) > longestLine {
			o.flush()
		}
	}
	return len(p), nil
}

func (o *output) flush() {
	line := o.hide.Replace(string(o.partial))
	o.partial = o.partial[:0]
	_, _ = io.WriteString(o.to, line)
	if line = strings.TrimSpace(line); line != "" {
		o.last = append(o.last, line[:min(len(line), keptLineBytes)])
		o.last = o.last[max(0, len(o.last)-keptLines):]
	}
}
