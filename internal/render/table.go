package render

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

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

// layOut aligns rows of finished cells under the header.
func (t Table) layOut(buf *bytes.Buffer, r tw.Renderer, pad tw.Padding, header []string, rows [][]string) {
	align := tw.CellAlignment{PerColumn: make([]tw.Align, len(t.Columns))}
	for i, c := range t.Columns {
		align.PerColumn[i] = tw.AlignLeft
		if c.Right {
			align.PerColumn[i] = tw.AlignRight
		}
	}
	table := tablewriter.NewTable(buf,
		tablewriter.WithRenderer(r),
		tablewriter.WithHeaderAutoFormat(tw.Off), // it would turn µs into ΜS
		tablewriter.WithEastAsian(tw.Off),        // or widths depend on the locale
		tablewriter.WithTrimSpace(tw.Off),
		tablewriter.WithTrimLine(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithHeaderAlignmentConfig(align),
		tablewriter.WithRowAlignmentConfig(align),
		tablewriter.WithPadding(pad),
	)
	table.Header(header)
	// Neither call can fail: the rows are strings, and the writer is a buffer.
	for _, row := range rows {
		_ = table.Append(row)
	}
	_ = table.Render()
}
