// Package render draws documents as text, Markdown and HTML.
//
// A document is a sequence of blocks, and says nothing of its format. Every
// string in a block is plain text, which each format escapes in its own way;
// the one exception is [Figure.SVG].
package render

import (
	"slices"
	"strings"
)

// A Block is a part of a document: one of the types in this file.
type Block interface {
	text(w *textWriter)
	markdown(w *markdownWriter)
	html(w *htmlWriter)
}

// A Tone says how to take a piece of text. Formats may show it as colour, so
// the words must say the same.
type Tone int

// The tones.
const (
	Plain Tone = iota
	Good
	Bad
	Warn
	Muted
)

// A Heading starts a section. Level 1 is the document's title.
type Heading struct {
	Level int
	Text  string
	Tone  Tone
	// Linked says that a [Link] leads here. Such a heading has no tone, and no
	// other heading has its text.
	Linked bool
}

// Contents is a list of sections. Text, which cannot link, has only their names.
type Contents []Section

// A Section is an entry of the contents, with those under it.
type Section struct {
	Heading string // its text
	Parts   []Link
}

// format returns the section as a line, given the way to write a link.
func (s Section) format(link func(Link) string) string {
	line, separator := link(Link{s.Heading, s.Heading}), ": "
	for _, part := range s.Parts {
		line += separator + link(part)
		separator = ", "
	}
	return line
}

// A Link leads to a heading of the same document.
type Link struct {
	Text    string
	Heading string // its text
}

// A Paragraph is prose. The format breaks its lines.
type Paragraph string

// A List is a bullet list.
type List []string

// Code is shown line for line in a fixed-width font.
type Code struct {
	// Title, if any, makes it a listing in Go or JavaScript, which HTML colours
	// and sets beside the next where they fit.
	Title    string
	Language string // such as "go"; may be empty
	Text     string
}

// lines returns the printable lines of c, with tabs as four spaces.
func (c Code) lines() []string {
	text := strings.ReplaceAll(c.Text, "\t", "    ")
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = Printable(line)
	}
	return lines
}

// Facts are short "key: value" lines, such as those that describe a machine.
type Facts []string

// Details holds blocks that Markdown and HTML fold away behind a summary.
type Details struct {
	Summary string
	Blocks  []Block
	Closed  bool // at first in HTML, as it always is in Markdown
}

// A Figure is a picture, in a form for each format. Markdown shows Lines if
// there is no Image.
type Figure struct {
	Lines []string // for text
	SVG   string   // for HTML: an svg element, written as is, so its maker escapes the text in it
	Image string   // for Markdown: the path of an image file
	Alt   string   // what the picture shows, in words
}

// A Table is a grid of cells. A row may have fewer cells than there are columns.
type Table struct {
	Caption string // may be empty
	Columns []Column
	Rows    [][]Cell
	// Plots, if not nil, has an entry for each row, which HTML draws beside it.
	Plots []Plot
	// SharedAxis draws every plot on one axis from zero, to compare the rows.
	SharedAxis bool
	// Series names the samples of every plot, in order.
	Series []string
	// KeepColumns keeps each cell on one line under its title, even on a phone,
	// which then scrolls the table and leaves out its plots.
	KeepColumns bool
}

// A Column describes a column of a table.
type Column struct {
	Title string
	Above []string // lines over the title, such as the file that the column is from
	Right bool     // align to the right, as for numbers
}

// heading returns the lines of a column's heading.
func (c Column) heading() []string { return append(slices.Clone(c.Above), c.Title) }

// A Cell is an entry of a table.
type Cell struct {
	Text string
	Tone Tone
	// Notes are footnotes. The table numbers them, and lists each once.
	Notes []string
}

// A Plot is samples of one measurement, to be drawn on a common axis.
type Plot [][]float64
