package writes

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
)

// A Terminal runs one fdbcli until its input or ctx ends. The output must be a terminal in raw
// mode, for both streams: into a pipe fdbcli holds its answers back.
type Terminal func(ctx context.Context, input io.Reader, output io.Writer) error

const (
	consoleCount = 3
	// endMark is no command. fdbcli has no prompt without a keyboard, so its complaint ends an answer.
	endMark = "end-of-answer"
)

// consoles are fdbcli processes that take one line each at a time.
type consoles struct {
	requests chan request
	mu       sync.Mutex
	stop     context.CancelFunc
}

type request struct {
	line   string
	answer chan<- answer
}

type answer struct {
	text string
	err  error
}

func newConsoles(open Terminal) *consoles {
	c := &consoles{requests: make(chan request), stop: func() {}}
	c.Reconnect(open)
	return c
}

// Reconnect ends the processes, and goes on with new ones.
func (c *consoles) Reconnect(open Terminal) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stop()
	var ctx context.Context
	ctx, c.stop = context.WithCancel(context.Background())
	for range consoleCount {
		go c.keep(ctx, open)
	}
}

// Close ends the processes.
func (c *consoles) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stop()
}

// Run returns all that fdbcli prints for one line, also its errors. If ctx ends first, the line may still run.
func (c *consoles) Run(ctx context.Context, line string) (string, error) {
	answered := make(chan answer, 1)
	select {
	case c.requests <- request{line, answered}:
	case <-ctx.Done():
		return "", fmt.Errorf("no fdbcli is free: %w", ctx.Err())
	}
	select {
	case a := <-answered:
		return a.text, a.err
	case <-ctx.Done():
		return "", fmt.Errorf("fdbcli has not answered: %w", ctx.Err())
	}
}

// keep runs one process after another. Each failure goes to a request, which also paces the attempts.
func (c *consoles) keep(ctx context.Context, open Terminal) {
	for ctx.Err() == nil {
		err := c.serve(ctx, open)
		if ctx.Err() != nil {
			return
		}
		select {
		case r := <-c.requests:
			r.answer <- answer{err: err}
		case <-ctx.Done():
		}
	}
}

func (c *consoles) serve(ctx context.Context, open Terminal) error {
	// A line that has begun may finish, or its end would count as the database's failure.
	life, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	input, keyboard := io.Pipe()
	screen, output := io.Pipe()
	go func() {
		ended := errors.Join(errors.New("fdbcli has ended"), open(life, input, output))
		input.CloseWithError(ended)
		output.CloseWithError(ended)
	}()
	defer func() { _ = errors.Join(keyboard.Close(), screen.Close()) }()

	lines := bufio.NewReader(screen)
	_, err := readUntil(lines, "Welcome to the fdbcli")
	for err == nil {
		select {
		case r := <-c.requests:
			var text string
			if _, err = io.WriteString(keyboard, r.line+"\n"+endMark+"\n"); err == nil {
				text, err = readUntil(lines, endMark)
			}
			r.answer <- answer{text, err}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return err
}

// readUntil returns the lines before the first that has the words.
func readUntil(lines *bufio.Reader, words string) (string, error) {
	var text strings.Builder
	for {
		line, err := lines.ReadString('\n')
		if strings.Contains(line, words) {
			return text.String(), nil
		}
		if text.WriteString(line); err != nil {
			return "", fmt.Errorf("%w: %s", err, complaint(text.String()))
		}
	}
}
