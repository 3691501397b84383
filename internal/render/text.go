package render

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

// textWidth is the column at which prose is wrapped.
const textWidth = 100

type textWriter struct {
	*bytes.Buffer
	*grids
	colour bool
	width  int
}

var textFrame = frame{ruledOnce, tw.PaddingNone, "", "  ", "\n"}

// ruledOnce draws a rule under the header, and no other.
func ruledOnce() tw.Renderer {
	return renderer.NewBlueprint(tw.Rendition{
		Borders: tw.BorderNone,
		Symbols: tw.NewSymbolCustom("rule").WithRow("─").WithColumn("  ").WithCenter("  "),
		Settings: tw.Settings{
			Separators: tw.Separators{BetweenColumns: tw.On, BetweenRows: tw.Off},
			Lines:      tw.Lines{ShowHeaderLine: tw.On},
		},
	})
}

var toneCodes = [...]string{Good: "32", Bad: "1;31", Warn: "33", Muted: "2"}

func (w *textWriter) paint(s, code string) string {
	if !w.colour || code == "" || s == "" {
		return s
	}
	return "\x1b[" + code + "m" + s + "\x1b[0m"
}

func (w *textWriter) line(s string) {
	w.WriteString(s)
	w.WriteByte('\n')
}

// wrap writes s in lines of at most w.width, the first of them after lead
// and the others indented as far. A word is never broken.
func (w *textWriter) wrap(lead, s string) {
	w.WriteString(lead)
	column := len(lead)
	for word := range strings.FieldsSeq(s) {
		word = Printable(word)
		width := utf8.RuneCountInString(word)
		switch {
		case column == len(lead):
		case column+1+width > w.width:
			w.WriteString("\n" + strings.Repeat(" ", len(lead)))
			column = len(lead)
		default:
			w.WriteByte(' ')
			column++
		}
		w.WriteString(word)
		column += width
	}
	w.WriteByte('\n')
}

func (h Heading) text(w *textWriter) {
	code := "1"
	if h.Tone != Plain {
		code += ";" + toneCodes[h.Tone]
	}
	w.line(w.paint(Printable(h.Text), code))
}

func (p Paragraph) text(w *textWriter) { w.wrap("", string(p)) }

func (l List) text(w *textWriter) {
	for _, item := range l {
		w.wrap("- ", item)
	}
}

func (c Code) text(w *textWriter) {
	for _, line := range c.lines() {
		w.line(strings.TrimRight("    "+line, " "))
	}
}

func (f Facts) text(w *textWriter) {
	for _, fact := range f {
		w.line(Printable(fact))
	}
}

func (d Details) text(w *textWriter) {
	Heading{Text: d.Summary}.text(w)
	for _, b := range d.Blocks {
		w.line("")
		b.text(w)
	}
}

func (f Figure) text(w *textWriter) { Facts(f.Lines).text(w) }

func (t Table) text(w *textWriter) {
	depth := 0
	for _, c := range t.Columns {
		depth = max(depth, len(c.Above))
	}
	header := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		lines := c.heading()
		for j, line := range lines {
			lines[j] = Printable(line)
		}
		header[i] = strings.Repeat(" \n", depth-len(c.Above)) + strings.Join(lines, "\n")
	}

	// Numbers stay aligned if each is followed by as much as the longest mark.
	var notes footnotes
	markWidths := make([]int, len(t.Columns))
	for _, row := range t.Rows {
		for i, c := range row {
			markWidths[i] = max(markWidths[i], utf8.RuneCountInString(notes.mark(c.Notes)))
		}
	}
	rows := make([][]string, len(t.Rows))
	for r, row := range t.Rows {
		rows[r] = make([]string, len(t.Columns))
		for i, c := range row {
			mark := notes.mark(c.Notes)
			if t.Columns[i].Right {
				mark += strings.Repeat(" ", markWidths[i]-utf8.RuneCountInString(mark))
			}
			rows[r][i] = w.paint(Printable(c.Text), toneCodes[c.Tone]) + mark
		}
	}

	var grid bytes.Buffer
	w.layOut(&grid, t, textFrame, header, rows)
	w.Grow(grid.Len())
	for line := range bytes.Lines(grid.Bytes()) {
		w.Write(bytes.TrimRight(line, " \n"))
		w.WriteByte('\n')
	}
	Facts(notes.lines).text(w)
}
