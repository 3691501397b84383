package render

import (
	"bytes"
	"errors"
	"flag"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the golden files")

const hostile = "<img src=x>|*a*_[b](c)`\x1b[2J"

var sample = []Block{
	Heading{Level: 1, Text: "Slower", Tone: Bad},
	Paragraph(strings.Repeat("Twenty columns each ", 7)),
	List{"1. not a list", "# not a heading", "ask @someone", hostile},
	Facts{"goos: linux"},
	Code{Language: "go", Text: "if ok {\n\t// ```\n}\n"},
	Table{
		Columns: []Column{{Title: "name"}, {Title: "µs", Above: []string{"old"}, Right: true}, {Title: "change"}},
		Rows: [][]Cell{
			{{Text: "世界"}, {Text: "1.5", Notes: []string{"few samples"}}, {Text: "+9%", Tone: Bad}},
			{{Text: hostile}, {Text: "10.5"}, {Text: "~", Notes: []string{"equal", "few samples"}}},
			{{Text: "short"}},
		},
		Plots:  []Plot{{{1, 2}, {3, math.Inf(1)}}, {{0}, {0}}, nil},
		Series: []string{"old", hostile},
	},
	Details{Summary: hostile, Blocks: []Block{Paragraph("Folded.")}},
	Figure{Lines: []string{"a ██"}, SVG: "<svg></svg>", Image: "img/a b.svg", Alt: "A bar"},
	Contents{
		{Heading: "Each: for-of, or map + All?", Parts: []Link{{"one", "One"}, {hostile, hostile}}},
		{Heading: "Größe"},
	},
	Heading{Level: 2, Text: "Each: for-of, or map + All?", Linked: true},
	Details{Summary: "The code", Closed: true, Blocks: []Block{
		Code{"Go", "go", "return \"// <b>\" < format // if <i>\n"},
		Code{hostile, "js", "await f('it\\'s', `<i>`);\n"},
	}},
	Table{
		Caption:     hostile,
		Columns:     []Column{{}, {}, {Title: "n", Right: true}},
		Rows:        [][]Cell{{{Text: "👩‍💻 e\u0301"}, {}, {Text: "1"}}, {{Text: "abcde"}}},
		KeepColumns: true,
	},
}

func TestGolden(t *testing.T) {
	for _, format := range []Format{Text, Markdown, HTML} {
		var whole strings.Builder
		if err := Write(&whole, format, sample...); err != nil {
			t.Fatal(err)
		}
		got, file := strings.Replace(whole.String(), style, "", 1), "testdata/sample."+string(format)
		if *update {
			if err := os.WriteFile(file, []byte(got), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(string(want), got); diff != "" {
			t.Errorf("%s: %s", file, diff)
		}
	}
}

func TestPartsMakeTheWhole(t *testing.T) {
	for _, format := range []Format{Text, Markdown} {
		var whole, start, rest strings.Builder
		err := errors.Join(
			Write(&whole, format, sample...), Write(&start, format, sample[:2]...), Write(&rest, format, sample[2:]...))
		if err != nil || start.String()+"\n"+rest.String() != whole.String() {
			t.Errorf("%s differs when it is written in parts; error: %v", format, err)
		}
	}
}

func TestColourKeepsColumns(t *testing.T) {
	var plain, coloured bytes.Buffer
	if err := Write(&plain, Text, sample[5]); err != nil {
		t.Fatal(err)
	}
	sample[5].text(&textWriter{Buffer: &coloured, colour: true})
	want := strings.Replace(plain.String(), "+9%", "\x1b[1;31m+9%\x1b[0m", 1)
	if diff := cmp.Diff(want, coloured.String()); diff != "" {
		t.Error(diff)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, os.ErrInvalid }

func TestWriteErrorIsReturned(t *testing.T) {
	if err := Write(fullDisk{}, Text, sample[5]); !errors.Is(err, os.ErrInvalid) {
		t.Errorf("got %v", err)
	}
}
