package render

import (
	"bytes"
	"strings"

	"github.com/clipperhouse/displaywidth"
)

// A grid aligns the finished cells of a table, for text and Markdown.
//
// It is written here because text/tabwriter counts characters and not the
// columns that they take, and a table library, at 9 µs a row, would take longer
// than the rest of a large comparison.
type grid struct {
	columns []Column
	widths  []int
}

// newGrid returns a grid that is wide enough for the rows, each of which has a
// cell for every column.
func newGrid(columns []Column, rows [][]string) grid {
	widths := make([]int, len(columns))
	for i := range widths {
		widths[i] = 1 // for the rule under an empty column
		for _, row := range rows {
			widths[i] = max(widths[i], width(row[i]))
		}
	}
	return grid{columns, widths}
}

// writeRow writes the cells, each padded to its column, with a separator between them.
func (g grid) writeRow(w *bytes.Buffer, row []string, separator string) {
	for i, cell := range row {
		if i > 0 {
			w.WriteString(separator)
		}
		padding := strings.Repeat(" ", g.widths[i]-width(cell))
		if g.columns[i].Right {
			w.WriteString(padding)
			w.WriteString(cell)
		} else {
			w.WriteString(cell)
			w.WriteString(padding)
		}
	}
}

// width is the number of columns that s takes in a terminal.
func width(s string) int {
	return displaywidth.Options{ControlSequences: true}.String(s)
}
