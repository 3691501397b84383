// Package render draws documents as text, Markdown and HTML.
//
// A document is a sequence of blocks, and says nothing of its format. Every
// string in a block is plain text, which each format escapes in its own way;
// the one exception is [Figure.SVG].
package render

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
}

// A Paragraph is prose. The format breaks its lines.
type Paragraph string

// A List is a bullet list.
type List []string

// Code is shown line for line in a fixed-width font.
type Code struct {
	Language string // such as "go"; may be empty
	Text     string
}

// Facts are short "key: value" lines, such as those that describe a machine.
type Facts []string

// Details holds blocks that Markdown and HTML fold away behind a summary.
type Details struct {
	Summary string
	Blocks  []Block
}

// A Figure is a picture, in a form for each format. A format that has no form
// of its own shows Lines.
type Figure struct {
	Lines []string // for text
	SVG   string   // for HTML: an svg element, written as is, so its maker escapes the text in it
	Image string   // for Markdown: the path of an image file
	Alt   string   // what the picture shows, in words
}

// A Table is a grid of cells. A row may have fewer cells than there are columns.
type Table struct {
	Columns []Column
	Rows    [][]Cell
	// Plots, if not nil, has an entry for each row, which HTML draws beside it.
	Plots []Plot
	// SharedAxis draws every plot on one axis from zero, to compare the rows.
	SharedAxis bool
	// Series names the samples of every plot, in order.
	Series []string
}

// A Column describes a column of a table.
type Column struct {
	Title string
	Above []string // lines over the title, such as the file that the column is from
	Right bool     // align to the right, as for numbers
}

// A Cell is an entry of a table.
type Cell struct {
	Text string
	Tone Tone
	// Notes are footnotes. The table numbers them, and lists each once.
	Notes []string
}

// A Plot is samples of one measurement, to be drawn on a common axis.
type Plot [][]float64
