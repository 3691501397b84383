package render

import (
	"bytes"
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strings"
)

type markdownWriter struct{ *bytes.Buffer }

var (
	markdownEscaper = strings.NewReplacer(
		`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`,
		"|", `\|`, "~", `\~`, "$", `\$`, "<", "&lt;", "&", "&amp;",
	)
	// autoLink matches what GitHub turns into a mention, a link or an emoji
	// even when it is escaped. Only a code span stops that.
	autoLink = regexp.MustCompile(`@\w|#\d|://|www\.|:[a-z_+-][\w+-]*:`)
	// blockMarker matches what would start a list, a heading or a quotation.
	blockMarker = regexp.MustCompile(`^(?:\d*[.)] |[#>+=-])`)
	backticks   = regexp.MustCompile("`{3,}")
)

// inline returns s as Markdown that shows it literally.
func inline(s string) string {
	s = Printable(s)
	if s == "~" { // "no change": alone, it strikes nothing out
		return s
	}
	// Every match has one of these characters, which are quicker to look for.
	if !strings.ContainsAny(s, "@#:w") || !autoLink.MatchString(s) {
		return markdownEscaper.Replace(s)
	}
	words := strings.Split(s, " ")
	for i, word := range words {
		if autoLink.MatchString(word) && !strings.ContainsAny(word, "`\\|<[") {
			words[i] = "`" + word + "`"
		} else {
			words[i] = markdownEscaper.Replace(word)
		}
	}
	return strings.Join(words, " ")
}

// prose is inline for text that starts a line.
func prose(s string) string {
	s = inline(oneLine(s))
	if !blockMarker.MatchString(s) {
		return s
	}
	// A digit cannot be escaped, but the sign after a list's number can.
	rest := strings.TrimLeft(s, "0123456789")
	return strings.TrimSuffix(s, rest) + `\` + rest
}

// toneMarks stand in for colour, which Markdown lacks.
var toneMarks = map[Tone]string{Good: "✅ ", Bad: "❌ ", Warn: "⚠️ "}

func (h Heading) markdown(w *markdownWriter) {
	fmt.Fprintf(w, "%s %s%s\n", strings.Repeat("#", max(h.Level, 1)), toneMarks[h.Tone], inline(h.Text))
}

func (c Contents) markdown(w *markdownWriter) {
	link := func(l Link) string { return fmt.Sprintf("[%s](#%s)", inline(l.Text), anchor(l.Heading)) }
	for _, section := range c {
		fmt.Fprintln(w, "-", section.format(link))
	}
}

func (p Paragraph) markdown(w *markdownWriter) { fmt.Fprintln(w, prose(string(p))) }

func (l List) markdown(w *markdownWriter) {
	for _, item := range l {
		fmt.Fprintln(w, "-", prose(item))
	}
}

func (c Code) markdown(w *markdownWriter) {
	w.caption(c.Title)
	// The fence must be longer than any in the text.
	fence := "```"
	for _, run := range backticks.FindAllString(c.Text, -1) {
		fence = max(fence, run+"`")
	}
	fmt.Fprintf(w, "%s%s\n%s\n%s\n", fence, c.Language, strings.Join(c.lines(), "\n"), fence)
}

func (w *markdownWriter) caption(s string) {
	if s != "" {
		fmt.Fprintf(w, "**%s**\n\n", inline(oneLine(s)))
	}
}

func (f Facts) markdown(w *markdownWriter) { List(f).markdown(w) }

func (d Details) markdown(w *markdownWriter) {
	fmt.Fprintf(w, "<details>\n<summary>%s</summary>\n\n", html.EscapeString(Printable(d.Summary)))
	for _, b := range d.Blocks {
		b.markdown(w)
		fmt.Fprintln(w)
	}
	fmt.Fprintln(w, "</details>")
}

func (f Figure) markdown(w *markdownWriter) {
	if f.Image == "" {
		Code{Text: strings.Join(f.Lines, "\n")}.markdown(w)
		return
	}
	fmt.Fprintf(w, "![%s](%s)\n", inline(f.Alt), (&url.URL{Path: f.Image}).EscapedPath())
}

func (t Table) markdown(w *markdownWriter) {
	w.caption(t.Caption)
	head := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		head[i] = inline(strings.TrimSpace(strings.Join(c.heading(), " ")))
	}
	var notes footnotes
	rows := [][]string{head}
	for _, row := range t.Rows {
		cells := make([]string, len(t.Columns))
		for i, c := range row {
			cells[i] = c.markdown() + notes.mark(c.Notes)
		}
		rows = append(rows, cells)
	}

	g := newGrid(t.Columns, rows)
	for r, row := range rows {
		w.WriteString("| ")
		g.writeRow(w.Buffer, row, " | ")
		w.WriteString(" |\n")
		if r == 0 {
			w.rule(g)
		}
	}
	for _, note := range notes.lines {
		fmt.Fprintf(w, "\n%s\n", prose(note))
	}
}

// rule writes the line under a table's head, which has a colon at the side that
// each column is aligned to.
func (w *markdownWriter) rule(g grid) {
	for i, c := range g.columns {
		dashes := strings.Repeat("-", g.widths[i]+1)
		if c.Right {
			w.WriteString("|" + dashes + ":")
		} else {
			w.WriteString("|:" + dashes)
		}
	}
	w.WriteString("|\n")
}

func (c Cell) markdown() string {
	text := inline(oneLine(c.Text))
	if c.Tone == Bad && text != "" {
		return "🔴 **" + text + "**"
	}
	return text
}
