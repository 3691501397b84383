package render

import (
	"bytes"
	"slices"
	"strings"
)

// textWidth is the column at which prose is wrapped.
const textWidth = 100

type textWriter struct {
	*bytes.Buffer
	colour bool
	width  int
}

// toneCodes are the terminal's codes for green, bold red, yellow and faint.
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

func (w *textWriter) caption(s string) {
	if s != "" {
		w.line(Printable(s))
	}
}

// wrap writes s in lines of at most w.width, the first of them after lead
// and the others indented as far. A word is never broken.
func (w *textWriter) wrap(lead, s string) {
	w.WriteString(lead)
	column := len(lead)
	for word := range strings.FieldsSeq(s) {
		word = Printable(word)
		switch {
		case column == len(lead): // the first word
		case column+1+width(word) > w.width:
			w.WriteString("\n" + strings.Repeat(" ", len(lead)))
			column = len(lead)
		default:
			w.WriteByte(' ')
			column++
		}
		w.WriteString(word)
		column += width(word)
	}
	w.WriteByte('\n')
}

func (h Heading) text(w *textWriter) {
	code := "1" // bold
	if h.Tone != Plain {
		code += ";" + toneCodes[h.Tone]
	}
	w.line(w.paint(Printable(h.Text), code))
}

func (c Contents) text(w *textWriter) {
	for _, section := range c {
		w.wrap("- ", section.format(func(l Link) string { return l.Text }))
	}
}

func (p Paragraph) text(w *textWriter) { w.wrap("", string(p)) }

func (l List) text(w *textWriter) {
	for _, item := range l {
		w.wrap("- ", item)
	}
}

func (c Code) text(w *textWriter) {
	w.caption(c.Title)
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
	w.caption(t.Caption)
	var notes footnotes
	head := t.textHead()
	rows := slices.Concat(head, t.textBody(w, &notes))
	g := newGrid(t.Columns, rows)

	rule := make([]string, len(t.Columns))
	for i, n := range g.widths {
		rule[i] = strings.Repeat("─", n)
	}
	var line bytes.Buffer
	for _, row := range slices.Insert(rows, len(head), rule) {
		line.Reset()
		g.writeRow(&line, row, "  ")
		w.Write(bytes.TrimRight(line.Bytes(), " "))
		w.WriteByte('\n')
	}
	Facts(notes.lines).text(w)
}

// textHead returns the rows over the rule. The titles are all in the last.
func (t Table) textHead() [][]string {
	depth := 1
	for _, c := range t.Columns {
		depth = max(depth, len(c.heading()))
	}
	rows := make([][]string, depth)
	for r := range rows {
		rows[r] = make([]string, len(t.Columns))
	}
	for i, c := range t.Columns {
		lines := c.heading()
		for j, line := range lines {
			rows[depth-len(lines)+j][i] = Printable(line)
		}
	}
	return rows
}

// textBody returns the rows under the rule, and adds their notes.
func (t Table) textBody(w *textWriter, notes *footnotes) [][]string {
	// Numbers stay aligned if each is followed by as much as the longest mark.
	markWidths := make([]int, len(t.Columns))
	for _, row := range t.Rows {
		for i, c := range row {
			markWidths[i] = max(markWidths[i], width(notes.mark(c.Notes)))
		}
	}
	rows := make([][]string, len(t.Rows))
	for r, row := range t.Rows {
		rows[r] = make([]string, len(t.Columns))
		for i, c := range row {
			mark := notes.mark(c.Notes)
			if t.Columns[i].Right {
				mark += strings.Repeat(" ", markWidths[i]-width(mark))
			}
			rows[r][i] = w.paint(Printable(c.Text), toneCodes[c.Tone]) + mark
		}
	}
	return rows
}
