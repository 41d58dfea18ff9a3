package cli

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/spf13/cobra"
	"golang.org/x/term"
)

var (
	plain   = lipgloss.NewStyle()
	strong  = plain.Bold(true)
	faint   = plain.Faint(true)
	good    = plain.Foreground(lipgloss.Green)
	caution = plain.Foreground(lipgloss.Yellow)
	bad     = plain.Foreground(lipgloss.Red)
	moving  = plain.Foreground(lipgloss.Cyan)
)

// show writes lines. Lipgloss drops the styles for a pipe, and the colours for NO_COLOR.
func show(w io.Writer, lines ...string) {
	_, _ = lipgloss.Fprintln(w, strings.Join(lines, "\n"))
}

func showJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// columns aligns cells, which may be styled. A column that is empty throughout takes no room.
func columns(rows [][]string) []string {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], lipgloss.Width(cell))
		}
	}
	lines := make([]string, len(rows))
	for n, row := range rows {
		for i, cell := range row {
			if widths[i] > 0 {
				lines[n] += cell + strings.Repeat(" ", widths[i]-lipgloss.Width(cell)+2)
			}
		}
		lines[n] = strings.TrimRight(lines[n], " ")
	}
	return lines
}

func table(header []string, rows [][]string) []string {
	lines := columns(append([][]string{header}, rows...))
	lines[0] = faint.Render(lines[0])
	return lines
}

// terminal returns the stream's file descriptor, if it is a terminal.
func terminal[Stream any](stream Stream) (fd int, ok bool) {
	file, ok := any(stream).(*os.File)
	if !ok {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

// format is the value of -o.
type format string

const (
	formatText format = "text"
	formatJSON format = "json"
)

func (f *format) addFlag(cmd *cobra.Command) {
	*f = formatText
	cmd.Flags().VarP(f, "output", "o", "text or json")
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions([]string{"text", "json"}, cobra.ShellCompDirectiveNoFileComp))
}

func (f *format) String() string { return string(*f) }
func (f *format) Type() string   { return "format" }

func (f *format) Set(value string) error {
	if *f = format(value); *f != formatText && *f != formatJSON {
		return errors.New("must be text or json")
	}
	return nil
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
