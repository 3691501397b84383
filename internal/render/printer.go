package render

import (
	"bytes"
	"io"
	"os"
	"runtime"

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
}

// NewPrinter returns a Printer that writes to w. Text is coloured only if w is
// a terminal and NO_COLOR is not set.
func NewPrinter(w io.Writer, format Format) *Printer {
	return &Printer{w: w, format: format, colour: showsColour(w), width: proseWidth(w)}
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
			b.markdown(&markdownWriter{&buf})
		case HTML:
			b.html(&htmlWriter{&buf})
		default:
			b.text(&textWriter{&buf, p.colour, p.width})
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

// A file is a writer that may be a terminal.
type file interface{ Fd() uintptr }

// proseWidth returns textWidth, or the width of a terminal that is narrower.
func proseWidth(w io.Writer) int {
	f, ok := w.(file)
	if !ok {
		return textWidth
	}
	columns, _, err := term.GetSize(int(f.Fd()))
	if err != nil || columns <= 0 {
		return textWidth
	}
	return min(columns, textWidth)
}

func showsColour(w io.Writer) bool {
	f, ok := w.(file)
	if !ok || !term.IsTerminal(int(f.Fd())) {
		return false
	}
	// Windows Terminal reads escape codes unasked; the old console does not.
	oldConsole := runtime.GOOS == "windows" && os.Getenv("WT_SESSION") == ""
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && !oldConsole
}
