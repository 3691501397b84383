package render

import (
	"bytes"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// A Format is a way to write a document, named as on the command line.
type Format string

// The formats that a [Printer] writes.
const (
	Text     Format = "text"
	Markdown Format = "markdown"
	HTML     Format = "html"
)

// A Printer writes a document a part at a time.
type Printer struct {
	w       io.Writer
	format  Format
	colour  bool
	width   int // at which prose is wrapped
	started bool
	grids   grids
}

// NewPrinter returns a Printer that writes to w. Text is coloured only if w is
// a terminal and NO_COLOR is not set.
func NewPrinter(w io.Writer, format Format) *Printer {
	return &Printer{w: w, format: format, colour: showsColour(w), width: proseWidth(w), grids: grids{heads: map[string]string{}}}
}

// Write writes a whole document.
func Write(w io.Writer, format Format, blocks ...Block) error {
	p := NewPrinter(w, format)
	if err := p.Print(blocks...); err != nil {
		return err
	}
	return p.Close()
}

// Print adds blocks to the document. If the document starts with a heading,
// that is also the title of an HTML page.
func (p *Printer) Print(blocks ...Block) error {
	var buf bytes.Buffer
	for _, b := range blocks {
		buf.Reset()
		switch {
		case p.started:
			buf.WriteByte('\n')
		case p.format == HTML:
			(&htmlWriter{&buf}).open(b)
		}
		p.started = true
		switch p.format {
		case Markdown:
			b.markdown(&markdownWriter{&buf, &p.grids})
		case HTML:
			b.html(&htmlWriter{&buf})
		default:
			b.text(&textWriter{&buf, &p.grids, p.colour, p.width})
		}
		if _, err := p.w.Write(buf.Bytes()); err != nil {
			return err
		}
	}
	return nil
}

// Close ends the document. It does not close the writer.
func (p *Printer) Close() error {
	if p.format != HTML || !p.started {
		return nil
	}
	_, err := io.WriteString(p.w, pageEnd)
	return err
}

// proseWidth returns textWidth, or the width of a terminal that is narrower.
func proseWidth(w io.Writer) int {
	if f, ok := w.(interface{ Fd() uintptr }); ok {
		if columns, _, err := term.GetSize(int(f.Fd())); err == nil && columns > 0 {
			return min(columns, textWidth)
		}
	}
	return textWidth
}

func showsColour(w io.Writer) bool {
	f, ok := w.(interface{ Fd() uintptr })
	// Windows Terminal reads escape codes unasked; the old console does not.
	oldConsole := runtime.GOOS == "windows" && os.Getenv("WT_SESSION") == ""
	return ok && term.IsTerminal(int(f.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && !oldConsole
}

// Printable spells out whatever in s would steer a terminal or reorder a line,
// as Go source does: "\x1b".
func Printable(s string) string {
	steers := func(r rune) bool {
		return r < ' ' || r > '~' && (r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp))
	}
	if !strings.ContainsFunc(s, steers) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if steers(r) {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// lines returns the printable lines of c, with tabs as four spaces.
func (c Code) lines() []string {
	lines := strings.Split(strings.TrimRight(strings.ReplaceAll(c.Text, "\t", "    "), "\n"), "\n")
	for i, line := range lines {
		lines[i] = Printable(line)
	}
	return lines
}

func (f Figure) code() Code { return Code{Text: strings.Join(f.Lines, "\n")} }
