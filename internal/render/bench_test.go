package render

import (
	"fmt"
	"io"
	"testing"
)

func BenchmarkTable(b *testing.B) {
	t := Table{Columns: []Column{
		{Title: "name"}, {Title: "old", Right: true}, {Title: "new", Right: true}, {Title: "change", Right: true}, {},
	}}
	for i := range 10_000 {
		t.Rows = append(t.Rows, []Cell{
			{Text: fmt.Sprint("Encode/size=", i)},
			{Text: fmt.Sprint(i, "µ ± 1%")},
			{Text: fmt.Sprint(2*i, "µ ± 2%")},
			{Text: "~"},
			{Text: "(p=0.446 n=10)"},
		})
	}
	for _, format := range []Format{Text, Markdown, HTML} {
		b.Run("format="+string(format), func(b *testing.B) {
			for b.Loop() {
				if err := Write(io.Discard, format, t); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
