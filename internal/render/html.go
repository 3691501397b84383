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
	if class != "" {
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
	tag := fmt.Sprint("h", min(max(h.Level, 1), 6))
	if h.Linked {
		fmt.Fprintf(w, `<%s id="%s">%s</%[1]s>`, tag, anchor(h.Text), escape(h.Text))
		return
	}
	w.element(tag, toneClasses[h.Tone], escape(h.Text))
}

func (c Contents) html(w *htmlWriter) {
	link := func(l Link) string { return fmt.Sprintf(`<a href="#%s">%s</a>`, anchor(l.Heading), escape(l.Text)) }
	w.WriteString("<nav><ul>")
	for _, section := range c {
		w.element("li", "", section.format(link))
	}
	w.WriteString("</ul></nav>")
}

func (p Paragraph) html(w *htmlWriter) {
	w.element("p", "", escape(oneLine(string(p))))
}

func (l List) html(w *htmlWriter)  { w.list("", l) }
func (f Facts) html(w *htmlWriter) { w.list("facts", f) }

func (c Code) html(w *htmlWriter) {
	text := strings.Join(c.lines(), "\n")
	if c.Title == "" {
		w.element("pre", "", html.EscapeString(text))
		return
	}
	w.WriteString(`<figure class="listing">`)
	w.element("figcaption", "", escape(c.Title))
	w.element("pre", "", highlight(text))
	w.WriteString("</figure>")
}

func (d Details) html(w *htmlWriter) {
	if d.Closed {
		w.WriteString(`<details class="aside">`)
	} else {
		w.WriteString("<details open>")
	}
	w.element("summary", "", escape(d.Summary))
	for _, b := range d.Blocks {
		b.html(w)
	}
	w.WriteString("</details>")
}

func (f Figure) html(w *htmlWriter) {
	fmt.Fprintf(w, `<figure role="img" aria-label="%s">%s</figure>`, escape(f.Alt), f.SVG)
}

func (t Table) html(w *htmlWriter) {
	w.WriteString(`<div class="scroll" tabindex="0">`)
	switch {
	case t.KeepColumns:
		w.WriteString(`<table class="columns">`)
	case t.Plots != nil:
		w.WriteString(`<table class="plotted">`)
	default:
		w.WriteString("<table>")
	}
	if t.Caption != "" {
		w.element("caption", "", escape(t.Caption))
	}
	t.htmlHead(w)
	var notes footnotes
	t.htmlBody(w, &notes)
	w.WriteString("</table></div>")
	if len(notes.lines) > 0 {
		w.list("facts", notes.lines)
	}
}

func (t Table) htmlHead(w *htmlWriter) {
	w.WriteString("<thead><tr>")
	for _, c := range t.Columns {
		lines := c.heading()
		for i, line := range lines {
			lines[i] = escape(line)
		}
		w.element("th", c.class(Plain), strings.Join(lines, " <br>"))
	}
	if t.Plots != nil {
		title := ""
		if t.SharedAxis {
			title = "<div>samples, from zero</div>"
		}
		w.element("th", "plot", title+legend(t.Series))
	}
	w.WriteString("</tr></thead>")
}

func (t Table) htmlBody(w *htmlWriter, notes *footnotes) {
	w.WriteString("<tbody>\n")
	axis := t.axis()
	for r, row := range t.Rows {
		w.WriteString("<tr>")
		for i, column := range t.Columns {
			var c Cell
			if i < len(row) {
				c = row[i]
			}
			w.element("td", column.class(c.Tone), escape(c.Text)+notes.mark(c.Notes))
		}
		if t.Plots != nil {
			plot := t.Plots[r]
			w.element("td", "plot", plot.svg(axis(plot)))
		}
		w.WriteString("</tr>\n")
	}
	w.WriteString("</tbody>")
}

// class returns the classes of a cell in the column.
func (c Column) class(tone Tone) string {
	if c.Right {
		return strings.TrimSpace("n " + toneClasses[tone])
	}
	return toneClasses[tone]
}
