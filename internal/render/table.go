package render

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/clipperhouse/displaywidth"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"
)

// footnotes numbers the notes of a table in the order in which they appear.
type footnotes struct {
	marks map[string]string
	lines []string // each note after its mark
}

var superscript = strings.NewReplacer("0", "⁰", "1", "¹", "2", "²", "3", "³", "4", "⁴", "5", "⁵", "6", "⁶", "7", "⁷", "8", "⁸", "9", "⁹")

// mark returns what to write after a cell that has these notes.
func (f *footnotes) mark(notes []string) string {
	var marks strings.Builder
	for _, note := range notes {
		if f.marks[note] == "" {
			if f.marks == nil {
				f.marks = map[string]string{}
			}
			f.marks[note] = superscript.Replace(strconv.Itoa(len(f.lines) + 1))
			f.lines = append(f.lines, f.marks[note]+" "+note)
		}
		marks.WriteString(" " + f.marks[note])
	}
	return marks.String()
}

// heading returns the lines of a column's heading.
func (c Column) heading() []string {
	return append(slices.Clone(c.Above), c.Title)
}

// manyRows is the number of rows in a document past which tablewriter, at 9 µs
// a row and ten times that a table, would take longer than the rest of a command.
const manyRows = 500

// grids lays out the tables of one document.
type grids struct {
	rows  int
	heads map[string]string // by their columns and widths
}

// A frame is what a format puts around the cells of a row.
type frame struct {
	renderer           func() tw.Renderer
	padding            tw.Padding
	left, between, end string // what the renderer writes, for rows drawn without it
}

// layOut aligns rows of finished cells under the header.
func (g *grids) layOut(buf *bytes.Buffer, t Table, f frame, header []string, rows [][]string) {
	if g.rows += len(rows); g.rows <= manyRows {
		t.drawGrid(buf, f, header, rows)
		return
	}
	// From here on the library draws only each distinct head, over a row that is
	// as wide as the widest cells. That row then gives way to the real ones.
	widths, widest := make([]int, len(header)), make([]string, len(header))
	var key strings.Builder
	for i := range header {
		widths[i] = 1
		for line := range strings.SplitSeq(header[i], "\n") {
			widths[i] = max(widths[i], width(line))
		}
		for _, row := range rows {
			widths[i] = max(widths[i], width(row[i]))
		}
		widest[i] = strings.Repeat("x", widths[i])
		key.WriteString(header[i] + "\t" + widest[i] + strconv.FormatBool(t.Columns[i].Right))
	}
	if g.heads[key.String()] == "" {
		var sample bytes.Buffer
		t.drawGrid(&sample, f, header, [][]string{widest})
		lines := strings.SplitAfter(strings.TrimSuffix(sample.String(), "\n"), "\n")
		g.heads[key.String()] = strings.Join(lines[:len(lines)-1], "")
	}
	buf.WriteString(g.heads[key.String()])
	for _, row := range rows {
		before := f.left
		for i, cell := range row {
			first, second := cell, strings.Repeat(" ", widths[i]-width(cell))
			if t.Columns[i].Right {
				first, second = second, first
			}
			buf.WriteString(before)
			buf.WriteString(first)
			buf.WriteString(second)
			before = f.between
		}
		buf.WriteString(f.end)
	}
}

// width is the number of columns that s takes in a terminal.
func width(s string) int {
	return displaywidth.Options{ControlSequences: true}.String(s)
}

func (t Table) drawGrid(buf *bytes.Buffer, f frame, header []string, rows [][]string) {
	align := tw.CellAlignment{PerColumn: make([]tw.Align, len(t.Columns))}
	for i, c := range t.Columns {
		align.PerColumn[i] = tw.AlignLeft
		if c.Right {
			align.PerColumn[i] = tw.AlignRight
		}
	}
	table := tablewriter.NewTable(buf,
		tablewriter.WithRenderer(f.renderer()),
		tablewriter.WithHeaderAutoFormat(tw.Off), // it would turn µs into ΜS
		tablewriter.WithEastAsian(tw.Off),        // or widths depend on the locale
		tablewriter.WithTrimSpace(tw.Off),
		tablewriter.WithTrimLine(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithHeaderAlignmentConfig(align),
		tablewriter.WithRowAlignmentConfig(align),
		tablewriter.WithPadding(f.padding),
	)
	table.Header(header)
	// Neither call can fail: the rows are strings, and the writer is a buffer.
	for _, row := range rows {
		_ = table.Append(row)
	}
	_ = table.Render()
}
