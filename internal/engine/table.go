package engine

import (
	"cmp"

	"github.com/dustin/go-humanize"
)

// Table is text in columns.
type Table struct {
	Header []string
	Rows   [][]string
	// Notes are lines about the database as a whole.
	Notes []string
}

// Add appends a row, with a dash for each empty cell.
func (t *Table) Add(cells ...string) {
	for i := range cells {
		cells[i] = cmp.Or(cells[i], "-")
	}
	t.Rows = append(t.Rows, cells)
}

// Size writes a number of bytes for people.
func Size(bytes int64) string { return humanize.IBytes(uint64(max(bytes, 0))) }
