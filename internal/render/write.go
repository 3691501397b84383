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

// The formats that [Write] writes.
const (
	Text     Format = "text"
	Markdown Format = "markdown"
	HTML     Format = "html"
)

// Write writes a document. If that starts with a heading, it is also the title of
// an HTML page. Text and Markdown may be written in parts, with an empty line
// between them. Text is coloured only if w is a terminal and NO_COLOR is not set.
func Write(w io.Writer, format Format, blocks ...Block) error {
	var buf bytes.Buffer
	text := newTextWriter(&buf, w)
	for i, b := range blocks {
		switch {
		case i > 0:
			buf.WriteByte('\n')
		case format == HTML:
			(&htmlWriter{&buf}).open(b)
		}
		switch format {
		case Markdown:
			b.markdown(&markdownWriter{&buf})
		case HTML:
			b.html(&htmlWriter{&buf})
		default:
			b.text(text)
		}
		if format == HTML && i == len(blocks)-1 {
			buf.WriteString(pageEnd)
		}
		if _, err := buf.WriteTo(w); err != nil {
			return err
		}
	}
	return nil
}

// newTextWriter returns a writer to buf, of text that suits w.
func newTextWriter(buf *bytes.Buffer, w io.Writer) *textWriter {
	text := &textWriter{Buffer: buf, width: textWidth}
	file, ok := w.(interface{ Fd() uintptr })
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return text
	}
	if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
		text.width = min(columns, textWidth)
	}
	// Windows Terminal reads escape codes unasked; the old console does not.
	oldConsole := runtime.GOOS == "windows" && os.Getenv("WT_SESSION") == ""
	text.colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && !oldConsole
	return text
}
