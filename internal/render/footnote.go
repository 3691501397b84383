package render

import (
	"strconv"
	"strings"
)

// footnotes numbers the notes of a table in the order in which they appear.
type footnotes struct {
	marks map[string]string // by note
	lines []string          // each note after its mark
}

var superscript = strings.NewReplacer(
	"0", "⁰", "1", "¹", "2", "²", "3", "³", "4", "⁴", "5", "⁵", "6", "⁶", "7", "⁷", "8", "⁸", "9", "⁹",
)

// mark returns what to write after a cell that has these notes.
func (f *footnotes) mark(notes []string) string {
	var marks strings.Builder
	for _, note := range notes {
		if f.marks[note] == "" {
			f.add(note)
		}
		marks.WriteString(" " + f.marks[note])
	}
	return marks.String()
}

func (f *footnotes) add(note string) {
	if f.marks == nil {
		f.marks = map[string]string{}
	}
	mark := superscript.Replace(strconv.Itoa(len(f.lines) + 1))
	f.marks[note] = mark
	f.lines = append(f.lines, mark+" "+note)
}
