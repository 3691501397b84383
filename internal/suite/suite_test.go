package suite

import (
	"encoding/xml"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/waitbench/waitbench/internal/render"
	"github.com/waitbench/waitbench/scenarios"
)

func read(t *testing.T, text string) *Run {
	t.Helper()
	run, reader := NewRun()
	file, err := reader.Read(strings.NewReader(text), "run.txt")
	if err != nil {
		t.Fatal(err)
	}
	run.Finish(file)
	return run
}

func asText(t *testing.T, blocks ...render.Block) string {
	t.Helper()
	var out strings.Builder
	if err := render.Write(&out, render.Text, blocks...); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestCommittedRuns(t *testing.T) {
	for _, clock := range []scenarios.Clock{scenarios.Real, scenarios.Virtual} {
		data, err := os.ReadFile("../../results/" + string(clock) + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		run := read(t, string(data))
		if _, failed := run.Claims(); len(failed)+len(run.Trouble)+run.Foreign > 0 {
			t.Errorf("%s: failed %q, trouble %q, %d unknown results", clock, failed, run.Trouble, run.Foreign)
		}
	}
}

// The runs are fixed ones, since a noisy run has more intervals, and is wider.
func TestTextFitsATerminal(t *testing.T) {
	for _, name := range []string{"real", "virtual"} {
		text := asText(t, read(t, released(t, name)).Blocks(render.Text)...)
		for line := range strings.SplitSeq(text, "\n") {
			if utf8.RuneCountInString(line) > 100 {
				t.Errorf("%s: over 100 columns: %s", name, line)
			}
		}
	}
}

// FuzzWaits checks that whatever a file has for recorded waits is drawn as
// well-formed SVG with no markup of its own, or is reported.
func FuzzWaits(f *testing.F) {
	f.Add(`[{"Label":"</text><script>&\u001b","Start":0,"End":5}]`)
	f.Add(`[{"Label":"backwards","Start":9000000000000000000,"End":-5}]`)
	f.Add(`[{"Label":`)
	f.Fuzz(func(t *testing.T, waits string) {
		const name = "EachItem/engine=loop/style=all"
		run := read(t, "Benchmark"+name+" 1 2e8 ns/op\n# waits: "+name+" "+waits+"\n")
		_, pictures, err := Publish(run, "run.txt")
		if err != nil {
			t.Fatal(err)
		}
		for _, svg := range pictures {
			err := xml.Unmarshal([]byte(svg), new(struct{}))
			if err != nil || strings.Contains(svg, "<script") {
				t.Errorf("%v\n%s", err, svg)
			}
		}
	})
}
