package findreport

import (
	"strings"
	"testing"
	"time"

	"github.com/waitbench/waitbench/internal/find"
	"github.com/waitbench/waitbench/internal/find/wait"
	"github.com/waitbench/waitbench/internal/recording"
	"github.com/waitbench/waitbench/internal/timeline"
)

const ms = time.Millisecond

func finding(kind find.Kind, file string, lines ...int) find.Finding {
	f := find.Finding{Kind: kind, InModule: file}
	get := wait.Wait{Service: wait.HTTP, Access: wait.Read}
	for _, line := range lines {
		f.Calls = append(f.Calls, find.Call{Line: line, EndLine: line, Wait: get})
	}
	return f
}

// inARow returns a trace in which one goroutine waits for 10 ms at each of the stacks.
func inARow(stacks ...string) *recording.Recording {
	var r recording.Request
	for i, stack := range stacks {
		start := time.Duration(i) * 10 * ms
		r.Waits = append(r.Waits, timeline.Wait{Start: start, End: start + 10*ms, Paths: stack, Goroutine: 1})
	}
	return &recording.Recording{Requests: []recording.Request{r}}
}

func TestMeasure(t *testing.T) {
	const (
		first  = "/src/shop/get.go:5 < /src/shop/a/page.go:10 < /src/shop/main.go:3"
		second = "/src/shop/get.go:6 < /src/shop/a/page.go:10 < /src/shop/main.go:3"
		next   = "/src/shop/get.go:5 < /src/shop/a/page.go:11 < /src/shop/main.go:3"
		other  = "/src/shop/get.go:5 < /src/shop/b/page.go:10 < /src/shop/main.go:3"
	)
	loop, sequence := finding(find.Loop, "a/page.go", 10), finding(find.Sequence, "a/page.go", 10, 11)
	longLoop := finding(find.Loop, "a/page.go", 10)
	longLoop.Position.Line, longLoop.EndLine = 9, 12
	for name, test := range map[string]struct {
		finding find.Finding
		limit   int
		trace   *recording.Recording
		want    Measurement
	}{
		"loop":             {loop, 2, inARow(first, first, first), Measurement{1, 3, 30 * ms, 20 * ms}},
		"no limit":         {loop, 0, inARow(first, first, first), Measurement{1, 3, 30 * ms, 10 * ms}},
		"two waits a pass": {loop, 8, inARow(first, second, first, second), Measurement{1, 2, 40 * ms, 20 * ms}},
		"an inner loop": {
			loop, 8, inARow(first, second, second, first, second), Measurement{1, 2, 50 * ms, 30 * ms},
		},
		"other waits in it": {longLoop, 8, inARow(first, next, first, next), Measurement{1, 2, 20 * ms, 10 * ms}},
		"one call alone":    {sequence, 8, inARow(first, other, first), Measurement{}},
		"two runs":          {loop, 8, inARow(first, first, next, first, first), Measurement{2, 4, 40 * ms, 20 * ms}},
		"a namesake":        {loop, 8, inARow(other, other), Measurement{}},
		"sequence":          {sequence, 1, inARow(first, second, next), Measurement{1, 2, 30 * ms, 20 * ms}},
		"sequence, again":   {sequence, 8, inARow(first, next, first, next), Measurement{2, 4, 40 * ms, 20 * ms}},
		"a drive":           {loop, 8, inARow("C:/x/a/page.go:10", "C:/x/a/page.go:10"), Measurement{1, 2, 20 * ms, 10 * ms}},
	} {
		r := New([]find.Finding{test.finding}, Options{Limit: test.limit, Trace: test.trace})
		if got := r.Entries[0].Measured; got != test.want {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}

func TestRanksByMeasuredTime(t *testing.T) {
	findings := []find.Finding{finding(find.Loop, "cold.go", 1), finding(find.Loop, "hot.go", 1)}
	r := New(findings, Options{Limit: 8, Trace: inARow("hot.go:1", "hot.go:1", "hot.go:1")})
	var text strings.Builder
	if err := r.WriteText(&text); err != nil {
		t.Fatal(err)
	}
	const want = "3 passes took 30.00 ms, and would take 10.00 ms with 8 at a time."
	if r.Entries[0].InModule != "hot.go" || !strings.Contains(text.String(), want) {
		t.Errorf("want hot.go first, with %q:\n%s", want, &text)
	}
}
