package render

import (
	"bytes"
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strings"

	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

type markdownWriter struct {
	*bytes.Buffer
	*grids
}

var markdownFrame = frame{func() tw.Renderer { return renderer.NewMarkdown() }, tw.PaddingDefault, "| ", " | ", " |\n"}

var (
	markdownEscaper = strings.NewReplacer(
		`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`,
		"|", `\|`, "~", `\~`, "$", `\$`, "<", "&lt;", "&", "&amp;",
	)
	// autoLink matches what GitHub turns into a mention, a link or an emoji
	// even when it is escaped. Only a code span stops that.
	autoLink = regexp.MustCompile(`@\w|#\d|://|www\.|:[a-z_+-][\w+-]*:`)
	// blockMarker matches the last character of what would start a block.
	blockMarker = regexp.MustCompile(`^(\d*)([.)] )|^()([#>+=-])`)
	backticks   = regexp.MustCompile("`{3,}")
)

// inline returns s as Markdown that shows it literally.
func inline(s string) string {
	s = Printable(s)
	if s == "~" { // "no change": alone, it strikes nothing out
		return s
	}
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
	return blockMarker.ReplaceAllString(inline(strings.Join(strings.Fields(s), " ")), `$1$3\$2$4`)
}

func (h Heading) markdown(w *markdownWriter) {
	marks := [...]string{Good: "✅ ", Bad: "❌ ", Warn: "⚠️ ", Muted: ""}
	fmt.Fprintf(w, "%s %s%s\n", strings.Repeat("#", max(h.Level, 1)), marks[h.Tone], inline(h.Text))
}

func (p Paragraph) markdown(w *markdownWriter) { fmt.Fprintln(w, prose(string(p))) }

func (l List) markdown(w *markdownWriter) {
	for _, item := range l {
		fmt.Fprintln(w, "-", prose(item))
	}
}

func (c Code) markdown(w *markdownWriter) {
	fence := "```"
	for _, run := range backticks.FindAllString(c.Text, -1) {
		fence = max(fence, run+"`")
	}
	fmt.Fprintf(w, "%s%s\n%s\n%s\n", fence, c.Language, strings.Join(c.lines(), "\n"), fence)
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
		f.code().markdown(w)
		return
	}
	fmt.Fprintf(w, "![%s](%s)\n", inline(f.Alt), (&url.URL{Path: f.Image}).EscapedPath())
}

func (t Table) markdown(w *markdownWriter) {
	header := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		header[i] = inline(strings.TrimSpace(strings.Join(c.heading(), " ")))
	}
	var notes footnotes
	rows := make([][]string, len(t.Rows))
	for r, row := range t.Rows {
		rows[r] = make([]string, len(t.Columns))
		for i, c := range row {
			text := inline(strings.Join(strings.Fields(c.Text), " "))
			if c.Tone == Bad && text != "" {
				text = "🔴 **" + text + "**"
			}
			rows[r][i] = text + notes.mark(c.Notes)
		}
	}
	w.layOut(w.Buffer, t, markdownFrame, header, rows)
	for _, note := range notes.lines {
		fmt.Fprintf(w, "\n%s\n", prose(note))
	}
}
