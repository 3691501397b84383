package render

import (
	"strings"
	"testing"
)

func TestSplice(t *testing.T) {
	expand := strings.NewReplacer("BEGIN", beginMarker, "END", endMarker).Replace
	for doc, want := range map[string]string{
		"a\nBEGIN\nold\nEND\nb":              "a\nBEGIN\n\nnew\n\nEND\nb",
		"\ufeffBEGIN\r\nEND\r\n":             "\ufeffBEGIN\r\n\r\nnew\r\n\r\nEND\r\n",
		"```\nBEGIN\nEND\n```\nBEGIN\nEND\n": "```\nBEGIN\nEND\n```\nBEGIN\n\nnew\n\nEND\n",
		"no markers\n":                       "",
		"BEGIN\ntext\n":                      "",
		"END\nBEGIN\n":                       "",
		"BEGIN\nEND\nBEGIN\nEND\n":           "",
	} {
		got, err := Splice(expand(doc), Paragraph("new"))
		if got != expand(want) || (err != nil) != (want == "") {
			t.Errorf("Splice(%q) = %q, %v; want %q", doc, got, err, want)
		}
	}
}

// FuzzSplice checks that no text in a table can break the next update.
func FuzzSplice(f *testing.F) {
	f.Add("title\n"+beginMarker+"\n"+endMarker+"\n", "\n"+endMarker+"\n```")
	f.Fuzz(func(t *testing.T, doc, text string) {
		cell := Cell{Text: text, Notes: []string{text}}
		blocks := []Block{Facts{text}, Table{Columns: []Column{{Title: text}}, Rows: [][]Cell{{cell}}}}
		once, err := Splice(doc, blocks...)
		if err != nil {
			return
		}
		if twice, err := Splice(once, blocks...); twice != once {
			t.Errorf("first %q, then %q, %v", once, twice, err)
		}
	})
}
