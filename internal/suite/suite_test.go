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
	run, err := Read(strings.NewReader(text), "run.txt")
	if err != nil {
		t.Fatal(err)
	}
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
		for line := range strings.SplitSeq(asText(t, run.Blocks(render.Text)...), "\n") {
			if utf8.RuneCountInString(line) > 100 {
				t.Errorf("%s: over 100 columns: %s", clock, line)
			}
		}
	}
}

func TestFailingEarlyIsNoSpeedUp(t *testing.T) {
	run := read(t, `
BenchmarkNodes/engine=go/style=settled 1 100e6 wait-ns/op
BenchmarkNodes/engine=go/style=all 1 20e6 wait-ns/op
BenchmarkNodes/engine=go/style=sequential 1 760e6 wait-ns/op
`)
	var got []string
	for _, row := range run.Findings[0].table().Rows {
		got = append(got, row[2].Text+" "+row[len(row)-1].Text)
	}
	if got, want := strings.Join(got, ","), "7 answers ,0 answers ,7 answers 7.60×"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSeconds(t *testing.T) {
	for v, want := range map[float64][2]string{
		0:        {"0", "0"},
		1:        {"1.000 s", "1 s"},
		0.5:      {"500.0 ms", "500 ms"},
		0.99999:  {"1.000 s", "1 s"},
		-0.00025: {"-250.0 µs", "-250 µs"},
		1.5e-9:   {"1.500 ns", "1.5 ns"},
		4000:     {"4000 s", "4000 s"},
	} {
		if got := [2]string{seconds(v), round(seconds(v))}; got != want {
			t.Errorf("%v: got %q, want %q", v, got, want)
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
		run := read(t, "BenchmarkEachItem/engine=loop/style=all 1 2e8 ns/op\n# waits: EachItem/engine=loop/style=all "+waits+"\n")
		_, pictures, err := Publish(run, "run.txt")
		if err != nil {
			t.Fatal(err)
		}
		for _, svg := range pictures {
			if err := xml.NewDecoder(strings.NewReader(svg)).Decode(new(struct{})); err != nil || strings.Contains(svg, "<script") {
				t.Errorf("%v\n%s", err, svg)
			}
		}
	})
}
