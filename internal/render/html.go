package render

import (
	"bytes"
	_ "embed" // for the style sheet
	"fmt"
	"html"
	"strings"
)

//go:embed page.css
var style string

// The policy makes a browser refuse any script or request, whatever the page holds.
const (
	pageStart = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>%s</title>
<style>
%s</style>
</head>
<body>
<main>
`
	pageEnd = "</main>\n</body>\n</html>\n"
)

type htmlWriter struct{ *bytes.Buffer }

var toneClasses = [...]string{Good: "good", Bad: "bad", Warn: "warn", Muted: "muted"}

func escape(s string) string { return html.EscapeString(Printable(s)) }

func (w *htmlWriter) open(first Block) {
	title := "Benchmarks"
	if h, ok := first.(Heading); ok {
		title = h.Text
	}
	fmt.Fprintf(w, pageStart, escape(title), style)
}

// element writes an element around markup that is already escaped.
func (w *htmlWriter) element(tag, class, markup string) {
	w.WriteString("<" + tag)
	if class = strings.TrimSpace(class); class != "" {
		w.WriteString(` class="` + class + `"`)
	}
	w.WriteString(">" + markup + "</" + tag + ">")
}

func (w *htmlWriter) list(class string, items []string) {
	var b strings.Builder
	for _, item := range items {
		b.WriteString("<li>" + escape(item) + "</li>")
	}
	w.element("ul", class, b.String())
}

func (h Heading) html(w *htmlWriter) {
	w.element(fmt.Sprint("h", min(max(h.Level, 1), 6)), toneClasses[h.Tone], escape(h.Text))
}

func (p Paragraph) html(w *htmlWriter) {
	w.element("p", "", escape(strings.Join(strings.Fields(string(p)), " ")))
}

func (l List) html(w *htmlWriter)  { w.list("", l) }
func (f Facts) html(w *htmlWriter) { w.list("facts", f) }

func (c Code) html(w *htmlWriter) {
	w.element("pre", "", html.EscapeString(strings.Join(c.lines(), "\n")))
}

func (d Details) html(w *htmlWriter) {
	w.WriteString("<details open>")
	w.element("summary", "", escape(d.Summary))
	for _, b := range d.Blocks {
		b.html(w)
	}
	w.WriteString("</details>")
}

func (f Figure) html(w *htmlWriter) {
	if f.SVG == "" {
		f.code().html(w)
		return
	}
	fmt.Fprintf(w, `<figure role="img" aria-label="%s">%s</figure>`, escape(f.Alt), f.SVG)
}

func (t Table) html(w *htmlWriter) {
	aligns := make([]string, len(t.Columns))
	class := ""
	if t.Plots != nil {
		class = ` class="plotted"`
	}
	fmt.Fprintf(w, `<div class="scroll" tabindex="0"><table%s><thead><tr>`, class)
	for i, c := range t.Columns {
		if c.Right {
			aligns[i] = "n "
		}
		lines := c.heading()
		for j, line := range lines {
			lines[j] = escape(line)
		}
		w.element("th", aligns[i], strings.Join(lines, " <br>"))
	}
	if t.Plots != nil {
		w.element("th", "plot", legend(t.Series))
	}
	w.WriteString("</tr></thead><tbody>\n")
	var notes footnotes
	axis := t.axis()
	for r, row := range t.Rows {
		w.WriteString("<tr>")
		for i := range t.Columns {
			var c Cell
			if i < len(row) {
				c = row[i]
			}
			w.element("td", aligns[i]+toneClasses[c.Tone], escape(c.Text)+notes.mark(c.Notes))
		}
		if t.Plots != nil {
			w.element("td", "plot", t.Plots[r].svg(axis(t.Plots[r])))
		}
		w.WriteString("</tr>\n")
	}
	w.WriteString("</tbody></table></div>")
	if len(notes.lines) > 0 {
		w.list("facts", notes.lines)
	}
}
