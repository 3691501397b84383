package timeline

import (
	"fmt"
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

func draw(t Timeline) string { return t.Waterfall(t.CriticalPath()) }

func TestRecorder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := NewRecorder()
		end := r.Begin("ended")
		time.Sleep(time.Nanosecond)
		span := r.Open(Wait{Label: "canceled", Site: "a.go:1"})
		r.Begin("open")
		end()
		time.Sleep(time.Nanosecond)
		end()
		span.Cancel()
		span.End()
		time.Sleep(time.Nanosecond)
		want := []Wait{
			{Label: "ended", End: 1},
			{Label: "canceled", Start: 1, End: 2, Site: "a.go:1", Unfinished: true},
			{Label: "open", Start: 1, End: 3, Unfinished: true, Open: true},
		}
		if got := r.Waits(); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestResume(t *testing.T) {
	const slack = 10 * ms
	tests := []struct {
		name string
		then func(*Recorder, Span) // after a wait from 0 to 100ms
		want Wait
	}{
		{"blocked", func(_ *Recorder, s Span) {
			time.Sleep(100 * ms)
			s.Resume()
			time.Sleep(100 * ms)
			s.End()
		}, Wait{End: 300 * ms}},
		{"there already", func(_ *Recorder, s Span) {
			time.Sleep(100 * ms)
			s.Resume()
			time.Sleep(slack)
			s.Cancel()
		}, Wait{End: 100 * ms}},
		{"many quick reads", func(_ *Recorder, s Span) {
			for range 50 {
				s.Resume()
				time.Sleep(ms)
				s.End()
			}
		}, Wait{End: 150 * ms}},
		{"moved on", func(r *Recorder, s Span) {
			r.Open(Wait{Goroutine: 1})
			s.Resume()
			time.Sleep(100 * ms)
			s.End()
		}, Wait{End: 100 * ms}},
		{"canceled", func(_ *Recorder, s Span) {
			s.Resume()
			time.Sleep(100 * ms)
			s.Cancel()
		}, Wait{End: 200 * ms, Unfinished: true}},
		{"still blocked", func(_ *Recorder, s Span) {
			s.Resume()
			time.Sleep(100 * ms)
		}, Wait{End: 200 * ms, Unfinished: true, Open: true}},
	}
	for _, tt := range tests {
		synctest.Test(t, func(t *testing.T) {
			r := NewRecorder()
			r.Slack = slack
			start := time.Now()
			time.Sleep(50 * ms)
			span := r.Open(Wait{Goroutine: 1})
			span.Backdate(start)
			time.Sleep(50 * ms)
			span.End()
			tt.then(r, span)
			tt.want.Goroutine = 1
			if got := r.Waits()[0]; got != tt.want {
				t.Errorf("%s: got %+v, want %+v", tt.name, got, tt.want)
			}
		})
	}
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
		rounds, peak := (Timeline{Waits: tt.waits, Main: 1}).Rounds(), Peak(tt.waits)
		if rounds != tt.rounds || peak != tt.peak {
			t.Errorf("%s: %d rounds, peak %d; want %d, %d", tt.name, rounds, peak, tt.rounds, tt.peak)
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
	tests := []struct {
		name     string
		timeline Timeline
		want     string
	}{
		{"folded", Timeline{Elapsed: 3 * s, Waits: []Wait{
			{Label: "GET /users/1", End: s, Site: "a.go:1", Host: "one.test"},
			{Label: "SELECT *\n\tFROM t\x1b", End: 2 * s},
			{Label: "GET /users/22", Start: s, End: 2 * s, Site: "a.go:1", Host: "one.test"},
			{Label: "GET /users/3", Start: 2 * s, End: 3 * s, Site: "b.go:2", Host: "one.test"},
			{Label: "log", Start: 2 * s, End: 3 * s, Site: "c.go:3", Unfinished: true},
		}}, `
  |████████████████        |  0s–2s  GET /users/* (2× in a row)  a.go:1
* |████████████████        |  0s–2s  SELECT * FROM t
* |                ████████|  2s–3s  GET /users/3                b.go:2
  |                ░░░░░░░░|  2s–3s  log (unfinished)            c.go:3
* the critical path: the waits that decide the elapsed time
`},
		{"hosts and callers", Timeline{Elapsed: 3 * s, Waits: []Wait{
			{Label: "POST /", End: s, Site: "a.go:1", Stack: "a.go:1 < b.go:1", Host: "db1.test"},
			{Label: "POST /", Start: s, End: 2 * s, Site: "a.go:1", Stack: "a.go:1 < b.go:2", Host: "db1.test"},
			{Label: "POST /", Start: 2 * s, End: 3 * s, Site: "a.go:1", Stack: "a.go:1 < b.go:2", Host: "db2.test"},
		}}, `
* |████████                |  0s–1s  db1.test  POST /  a.go:1 < b.go:1
* |        ████████        |  1s–2s  db1.test  POST /  a.go:1 < b.go:2
* |                ████████|  2s–3s  db2.test  POST /  a.go:1
* the critical path: the waits that decide the elapsed time
`},
		{"backoff", Timeline{Elapsed: 12 * s, Main: 1, Waits: []Wait{
			{Label: "try", End: s, Goroutine: 1},
			{Label: "watch", End: 12 * s, Goroutine: 2, Unfinished: true, Open: true},
			{Label: "try", Start: 4 * s, End: 5 * s, Goroutine: 1},
			{Label: "try", Start: 11 * s, End: 12 * s, Goroutine: 1},
		}}, `
* |██      ██            ██|  0s–12s  try (3× in a row)
  |░░░░░░░░░░░░░░░░░░░░░░░░|  0s–12s  watch (unfinished)
  |  ······  ············  |  1s–11s  no recorded wait (9s in 2 gaps)
* the critical path: the waits that decide the elapsed time
`},
		{"no waits", Timeline{Elapsed: s}, `
  |························|  0s–1s  no recorded wait (1s)
`},
		{"real clock", Timeline{Elapsed: 101_834_567, Slack: RealSlack, Waits: []Wait{
			{Label: "a", Start: 41_234, End: 50_712_345},
			{Label: "b", Start: 50_798_765, End: 101_765_432},
		}}, `
* |████████████            |  0s–51ms     a
* |            ████████████|  51ms–102ms  b
* the critical path: the waits that decide the elapsed time
`},
	}
	for _, tt := range tests {
		if got := draw(tt.timeline); got != tt.want[1:] {
			t.Errorf("%s: got\n%swant%s", tt.name, got, tt.want)
		}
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
		{spans(1, 1, 1, 1), "(2×)"},
		{spans(0, 1, 0, 1, 1, 2), "(3×, 2 at a time)"},
		{inARow("SELECT " + strings.Repeat("é, ", 99) + "FROM t"), "é, FROM t\n"},
	}
	for _, tt := range tests {
		if got := draw(Timeline{Waits: tt.waits, Elapsed: time.Minute}); !strings.Contains(got, tt.want) {
			t.Errorf("want %q in\n%s", tt.want, got)
		}
	}
}

func TestWaterfallFitsAScreenAndKeepsTheCriticalPath(t *testing.T) {
	var waits []Wait
	for i := range 1000 {
		waits = append(waits, Wait{Site: fmt.Sprint(i), End: 1})
	}
	waits = append(waits, Wait{Label: "last", Start: 1, End: 2})
	got := draw(Timeline{Waits: waits, Elapsed: 2})
	if strings.Count(got, "\n") != maxRows+2 || !strings.Contains(got, "last") || !strings.Contains(got, "981 more") {
		t.Errorf("got\n%s", got)
	}
}
