package suite

import (
	"fmt"
	"strings"
	"testing"

	"github.com/waitbench/waitbench/internal/render"
)

// samples returns a result for each of the values.
func samples(name, unit string, values ...float64) string {
	var text strings.Builder
	for _, v := range values {
		fmt.Fprintf(&text, "Benchmark%s 1 %v %s\n", name, v, unit)
	}
	return text.String()
}

// steady returns six results within a thousandth of v.
func steady(name, unit string, v float64) string {
	return samples(name, unit, v*0.999, v*0.9995, v, v, v*1.0005, v*1.001)
}

// checkShows checks that the text of a run has each line or sentence, whatever its spacing.
func checkShows(t *testing.T, run string, want ...string) {
	t.Helper()
	text := asText(t, read(t, run).Blocks(render.Text)...)
	for _, want := range want {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestFigures(t *testing.T) {
	for want, ns := range map[string][]float64{
		"200.2 ms":    {200.0e6, 200.1e6, 200.2e6, 200.2e6, 200.3e6, 209e6},
		"230 ms ±13%": {200e6, 220e6, 231e6, 231e6, 232e6, 233e6},
		"≈21 ms":      {20e6, 21e6, 21.4e6, 21.4e6, 22e6, 640e6},
		"≈9.3 µs":     {9270, 9272, 9274, 9274, 9276, 9278},
		"0":           {0, 0, 0, 0, 0, 0},
		"231.0 ms":    {200e6, 231e6, 900e6}, // too few for an interval
	} {
		r := read(t, samples("EachItem/engine=loop/style=all", "ns/op", ns...)).Findings[0].rows[0]
		got, doubts := r.figure(r.Scenario.About).Text, r.doubts(r.Scenario.About)
		if got != want || (doubts != nil) != (len(ns) < 6) {
			t.Errorf("got %q with doubts %q, want %q", got, doubts, want)
		}
	}
}

func TestARowNotesItsDoubtsOnce(t *testing.T) {
	const onLoop, onGo = "EachItem/engine=loop/style=all", "EachItem/engine=go/style=all"
	checkShows(t, samples(onLoop, "ns/op", 200e6)+samples(onGo, "ns/op", 201e6),
		"all ¹ 200.0 ms 201.0 ms 200 ms", "¹ too few samples for an interval; measure with -count 6")
	checkShows(t, samples(onLoop, "wait-ns/op", 200e6, 200e6, 400e6), "all ¹ 200 ms", "¹ exact distribution expected")
}

func TestAStyleHasOneRow(t *testing.T) {
	checkShows(t, steady("TwoWaits/engine=node/style=all", "ns/op", 502e6)+
		steady("TwoWaits/engine=loop/style=all", "ns/op", 500e6)+
		steady("TwoWaits/engine=node/style=sequential", "ns/op", 1004e6)+
		steady("TwoWaits/engine=loop/style=sequential", "ns/op", 1000e6),
		"style loop node gain on loop ideal",
		"sequential 1.000 s 1.004 s baseline 1 s",
		"all 500.0 ms 502.0 ms 2.0× faster 500 ms")
}

func TestFailingEarlyIsNoGain(t *testing.T) {
	checkShows(t, `
BenchmarkNodes/engine=go/style=settled 1 100e6 wait-ns/op
BenchmarkNodes/engine=go/style=all 1 20e6 wait-ns/op
BenchmarkNodes/engine=go/style=sequential 1 760e6 wait-ns/op
`, "sequential 760 ms baseline 760 ms", "all 20 ms 20 ms 0 answers", "settled 100 ms 7.6× faster")
}

func TestNothingIsHeldAgainstAnInstant(t *testing.T) {
	checkShows(t, steady("BlockedTimer/engine=go/style=blocking", "lag-ns/op", 14e3)+
		steady("BlockedTimer/engine=go/style=oneproc", "lag-ns/op", 16e6),
		"style go outcome", "blocking ≈14 µs timer first", "oneproc 16.00 ms timer first")
}

func TestWinsAndLosses(t *testing.T) {
	cost := func(style string, loop, node float64) string {
		return steady("Cost/engine=loop/style="+style, "ns/op", loop) +
			steady("Cost/engine=node/style="+style, "ns/op", node)
	}
	overlapping := samples("Cost/engine=loop/style=timer", "ns/op", 10, 20, 30, 30, 50, 60) +
		samples("Cost/engine=node/style=timer", "ns/op", 15, 25, 45, 45, 55, 65)
	checkShows(t, cost("await", 2, 24)+cost("call", 200, 50)+cost("then", 30, 20)+cost("all", 30, 31)+overlapping,
		"Against node, loop wins await (12× faster); loop loses call (4.0× slower) and then (1.5× slower); "+
			"loop is level in all; loop's result may be chance in timer (1.5× faster).",
		"call 200.0 ns 50.00 ns loses 4.0×",
		"all 30.00 ns 31.00 ns level",
		"wins 1.5× ¹ ¹ may be chance",
		"- call: A call of an async function")
	// The words follow the figures.
	checkShows(t, cost("await", 24, 2)+cost("call", 50, 200),
		"Against node, loop wins call (4.0× faster); loop loses await (12× slower).")
}

func TestGoals(t *testing.T) {
	checkShows(t, steady("Doxbee/engine=loop/style=await", "ns/op", 10e6)+
		steady("Doxbee/engine=node/style=await", "ns/op", 19.8e6)+
		steady("Doxbee/engine=bun/style=await", "ns/op", 9.8e6)+
		steady("FanOut/engine=loop/style=promises/n=1000000", "late-ns/op", 50e6)+
		steady("FanOut/engine=bun/style=promises/n=1000000", "late-ns/op", 160e6),
		"meets 2 of 3 goals",
		"2× faster than node missed 1.98× faster",
		"level with bun met 1.02× slower",
		"3× less late than bun met 3.20× less late")
	checkShows(t, steady("Doxbee/engine=loop/style=await", "ns/op", 10e6)+
		steady("Doxbee/engine=node/style=await", "ns/op", 30e6),
		"meets 1 of 3 goals for its speed against JavaScript, with 2 not measured.", "level with bun not measured")
}

func TestSeconds(t *testing.T) {
	for _, test := range []struct {
		v               float64
		measured, exact string
	}{
		{0, "0", "0"},
		{1, "1.000 s", "1 s"},
		{0.5, "500.0 ms", "500 ms"},
		{0.99999, "1.000 s", "1 s"},
		{-0.00025, "-250.0 µs", "-250 µs"},
		{1.5e-9, "1.500 ns", "1.5 ns"},
		{4000, "4000 s", "4000 s"},
	} {
		if got := seconds(test.v); got != test.measured || trimZeros(got) != test.exact {
			t.Errorf("%v: got %q and %q, want %q and %q", test.v, got, trimZeros(got), test.measured, test.exact)
		}
	}
}
