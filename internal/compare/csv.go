package compare

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/waitbench/waitbench/internal/render"
)

// WriteCSV writes the tables to w as benchstat does, to the byte, except for
// text that would be a formula or an escape sequence. It returns the tables'
// warnings, each after the spreadsheet's name for its cell.
func (c *Comparison) WriteCSV(w io.Writer) (warnings []string, err error) {
	s := &sheet{out: csv.NewWriter(w)}
	for i, t := range c.Tables {
		if i > 0 {
			s.endRow()
		}
		for _, setting := range c.newConfig(i) {
			s.put(0, render.SpreadsheetText(setting.String()))
			s.endRow()
		}
		s.table(t)
	}
	s.out.Flush()
	return s.warnings, s.out.Error()
}

// A sheet fills a spreadsheet from left to right, and from top to bottom.
type sheet struct {
	out      *csv.Writer
	row      []string
	rows     int
	warnings []string
}

// put writes values from column x on.
func (s *sheet) put(x int, values ...string) {
	for len(s.row) < x {
		s.row = append(s.row, "")
	}
	s.row = append(s.row, values...)
}

func (s *sheet) endRow() {
	_ = s.out.Write(s.row) // WriteCSV asks for the error
	s.row = s.row[:0]
	s.rows++
}

func (s *sheet) warn(x int, warnings []error) {
	for _, w := range warnings {
		s.warnings = append(s.warnings, fmt.Sprintf("%s%d: %v", columnName(x), s.rows+1, w))
	}
}

// columnName counts from 0 as spreadsheets do: A to Z, and then AA.
func columnName(x int) string {
	if x < 0 {
		return ""
	}
	return columnName(x/26-1) + string(rune('A'+x%26))
}

func (s *sheet) table(t *Table) {
	// After the names, the first column takes two places, and the others four.
	start := func(col int) int { return max(1, 4*col-1) }
	width := start(len(t.Columns))
	number := func(v float64) string { return strconv.FormatFloat(v, 'g', -1, 64) }

	for level := range t.Columns[0].Labels {
		for i, col := range t.Columns {
			s.put(start(i), render.SpreadsheetText(col.Labels[level].Value))
		}
		s.put(width)
		s.endRow()
	}
	unit := render.SpreadsheetText(t.Unit.Name)
	s.put(1, unit, "CI")
	for i := 1; i < len(t.Columns); i++ {
		s.put(start(i), unit, "CI", "vs base", "P")
	}
	s.endRow()

	for _, row := range t.Rows {
		s.put(0, render.SpreadsheetText(row.Name))
		for i, cell := range row.Cells {
			if cell == nil {
				continue
			}
			s.put(start(i), number(cell.Summary.Center), cell.Summary.PctRangeString())
			s.warn(start(i), cell.Summary.Warnings)
			if cell.Change != nil {
				s.put(start(i)+2, row.delta(i), cell.Change.String())
				s.warn(start(i)+2, cell.Change.Warnings)
			}
		}
		s.endRow()
	}

	s.put(0, "geomean")
	for i, col := range t.Columns {
		s.warn(start(i), col.Warnings)
		if !math.IsNaN(col.Geomean) {
			s.put(start(i), number(col.Geomean))
		}
		if i > 0 {
			s.put(start(i)+2, col.delta())
		}
	}
	s.put(width)
	s.endRow()
}
