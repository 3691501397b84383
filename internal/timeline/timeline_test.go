package timeline

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// spans makes waits from pairs of start and end.
func spans(times ...time.Duration) []Wait {
	var waits []Wait
	for pair := range slices.Chunk(times, 2) {
		waits = append(waits, Wait{Start: pair[0], End: pair[1]})
	}
	return waits
}

// inARow makes a wait of a second for each label.
func inARow(labels ...string) []Wait {
	var waits []Wait
	for i, label := range labels {
		start := time.Duration(i) * time.Second
		waits = append(waits, Wait{Label: label, Start: start, End: start + time.Second})
	}
	return waits
}

func TestRecorder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := NewRecorder()
		end := r.Begin("ended")
		time.Sleep(time.Nanosecond)
		span := r.Open("canceled", "a.go:1")
		r.Begin("open")
		end()
		time.Sleep(time.Nanosecond)
		end()
		span.Cancel()
		span.End()
		time.Sleep(time.Nanosecond)
		want := []Wait{{"ended", 0, 1, "", false}, {"canceled", 1, 2, "a.go:1", true}, {"open", 1, 3, "", true}}
		if got := r.Waits(); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestRoundsAndPeak(t *testing.T) {
	tests := []struct {
		name         string
		waits        []Wait
		rounds, peak int
	}{
		{"none", nil, 0, 0},
		{"in a row", spans(0, 1, 1, 2, 5, 6), 3, 1},
		{"together", spans(0, 1, 0, 2, 0, 3), 1, 3},
		{"staggered", spans(0, 2, 1, 3, 2, 4), 2, 2},
		{"two chains", spans(0, 10, 0, 100, 10, 20, 20, 30, 100, 110), 3, 2},
		{"chains end together", spans(0, 1, 0, 2, 1, 2, 2, 3), 3, 2},
		{"instant", spans(0, 0, 0, 0, 0, 1), 1, 1},
		{"instant after a wait", spans(0, 1, 1, 1, 1, 1), 2, 1},
	}
	for _, tt := range tests {
		if rounds, peak := Rounds(tt.waits), Peak(tt.waits); rounds != tt.rounds || peak != tt.peak {
			t.Errorf("%s: %d rounds, peak %d; want %d, %d", tt.name, rounds, peak, tt.rounds, tt.peak)
		}
	}
}

func TestRoundsAndPeakMatchTheirDefinitions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		waits := make([]Wait, 1+random.IntN(12))
		for i := range waits {
			start := time.Duration(random.IntN(15))
			waits[i] = Wait{Start: start, End: start + time.Duration(1+random.IntN(5))}
		}
		rounds, peak := Rounds(waits), Peak(waits)

		slices.SortFunc(waits, func(a, b Wait) int { return cmp.Compare(a.Start, b.Start) })
		round, inFlight := make([]int, len(waits)), make([]int, len(waits))
		for i, w := range waits {
			var last time.Duration
			for _, v := range waits {
				if v.End <= w.Start {
					last = max(last, v.End)
				} else if v.Start <= w.Start {
					inFlight[i]++
				}
			}
			round[i] = 1
			for j, v := range waits {
				if v.End == last {
					round[i] = max(round[i], round[j]+1)
				}
			}
		}
		if rounds != slices.Max(round) || peak != slices.Max(inFlight) {
			t.Fatalf("%v: %d rounds, peak %d; want %d, %d", waits, rounds, peak, slices.Max(round), slices.Max(inFlight))
		}
	}
}

func TestBar(t *testing.T) {
	for want, w := range map[string]Wait{
		"██  ": {End: 50},
		"  ░░": {Start: 50, End: 900, Unfinished: true},
		" █  ": {Start: 25, End: 26},
		"   █": {Start: 100, End: 100},
	} {
		if got := Bar(w, 100, 4); got != want {
			t.Errorf("Bar(%v) = %q, want %q", w, got, want)
		}
	}
	if got := Bar(Wait{}, 0, 2); got != "█ " {
		t.Errorf("on an empty scale, Bar = %q", got)
	}
}

func TestWaterfall(t *testing.T) {
	const s = time.Second
	got := Waterfall([]Wait{
		{"GET /users/1", 0, s, "a.go:1", false},
		{"SELECT *\n\tFROM t\x1b", 0, 2 * s, "", false},
		{"GET /users/22", s, 2 * s, "a.go:1", false},
		{"GET /users/3", 2 * s, 3 * s, "b.go:2", false},
		{"log", 2 * s, 3 * s, "c.go:3", true},
	}, 3*s)
	const want = `
* |████████████████        |  0s–2s  GET /users/* (2× in a row)  a.go:1
  |████████████████        |  0s–2s  SELECT * FROM t
* |                ████████|  2s–3s  GET /users/3                b.go:2
  |                ░░░░░░░░|  2s–3s  log (unfinished)            c.go:3
* the longest chain of waits that follow one another
`
	if got != want[1:] {
		t.Errorf("got\n%swant%s", got, want)
	}
}

func TestFolding(t *testing.T) {
	var names []string
	for c := 'à'; c <= 'ö'; c++ {
		names = append(names, fmt.Sprintf("GET /users/%c/posts", c))
	}
	tests := []struct {
		waits []Wait
		want  string
	}{
		{inARow("/a/1/b", "/a/11/b"), " /a/*/b (2× in a row)"},
		{inARow("/a/1", "/b/1", "/a/2", "/b/2"), " /b/* (2× in a row)"},
		{inARow("/9f1c-aaaa?x", "/bbbb-07e2?x"), " /*?x (2× in a row)"},
		{inARow("/balance", "/rate"), " /rate\n"},
		{inARow(names...), " GET /users/*/posts (23× in a row)"},
		{spans(0, 1, 0, 2), "(2× at once)"},
		{spans(0, 1, 0, 1, 1, 2), "(3×, 2 at a time)"},
		{inARow("SELECT " + strings.Repeat("é, ", 99) + "FROM t"), "é, FROM t\n"},
	}
	for _, tt := range tests {
		if got := Waterfall(tt.waits, time.Minute); !strings.Contains(got, tt.want) {
			t.Errorf("want %q in\n%s", tt.want, got)
		}
	}
}

func TestWaterfallFitsAScreenAndKeepsTheChain(t *testing.T) {
	var waits []Wait
	for i := range 1000 {
		waits = append(waits, Wait{Site: fmt.Sprint(i), End: 1})
	}
	waits = append(waits, Wait{Label: "last", Start: 1, End: 2})
	got := Waterfall(waits, 2)
	if strings.Count(got, "\n") != maxRows+2 || !strings.Contains(got, "last") || !strings.Contains(got, "981 more") {
		t.Errorf("got\n%s", got)
	}
}
