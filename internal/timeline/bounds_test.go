package timeline

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/waitbench/waitbench/internal/group"
)

func TestRoundsBetween(t *testing.T) {
	row := func(label string, n int) []span { return calls(label, n, 0, 10, 10) }
	quick := request(3, on(2, call("a", 0, 1)), on(3, call("a", 1, 2)), on(4, call("a", 2, 3)))
	quick.Slack = RealSlack
	for _, tt := range []struct {
		name         string
		timeline     Timeline
		fewest, most int
	}{
		{"no waits", request(10), 0, 0},
		{"in a row", request(50, row("a", 5)), 5, 5},
		{"a row, then a fan-out", request(40, row("a", 3), calls("b", 8, 30, 10, 0)), 4, 4},
		{"batches", request(20, calls("a", 4, 0, 10, 0), calls("a", 4, 10, 10, 0)), 2, 2},
		{"a fan-out that is slow to start", request(20, calls("a", 6, 0, 10, 2)), 1, 2},
		{"a row within a call", request(50, one(call("rpc", 0, 50, row("a", 5)...), call("b", 0, 40))), 5, 5},
		{"stages beside a long call", request(50, one(call("b", 0, 45)), row("a", 4), calls("c", 8, 40, 10, 0)), 4, 5},
		{"a pool with a long job", request(50, one(call("a", 0, 45)), row("a", 5)), 3, 5},
		{"a pool", request(55, calls("a", 10, 0, 10, 5)), 5, 5},
		{"a pool that pauses", request(70, calls("a", 2, 0, 10, 5), calls("a", 4, 30, 10, 10)), 3, 5},
		{"a worker with all the luck", request(50, on(2, row("a", 5)...), on(3, call("a", 0, 50))), 3, 5},
		{"the main goroutine's row", request(50, on(1, row("a", 5)...), on(2, call("b", 0, 50))), 5, 5},
		{"goroutines that take turns", request(20, on(2, call("a", 0, 10)), on(3, call("a", 10, 20))), 2, 2},
		{"quick ones that miss each other", quick, 1, 3},
	} {
		if fewest, _, most := tt.timeline.RoundsBetween(); fewest != tt.fewest || most != tt.most {
			t.Errorf("%s: got %d to %d rounds, want %d to %d", tt.name, fewest, most, tt.fewest, tt.most)
		}
	}
}

// pool returns a request whose workers share some jobs of three calls each. The
// times are in microseconds on a real clock. Spans do not show the workers.
func pool(random *rand.Rand, jobs, workers int, asSpans bool) Timeline {
	const us = time.Microsecond
	free := make([]time.Duration, workers)
	var spans []span
	for range jobs {
		k := slices.Index(free, slices.Min(free))
		for _, label := range []string{"load", "fetch", "save"} {
			w := Wait{Label: label, Start: free[k] + time.Duration(20+random.IntN(200))*us}
			w.End = w.Start + time.Duration(200+random.IntN(20_000))*us
			if !asSpans {
				w.Goroutine, w.Starter, w.Stack = 2+k, 1, label+".go:1"
			}
			spans, free[k] = append(spans, span{Wait: w}), w.End
		}
	}
	t := request(0, spans)
	t.Elapsed, t.Slack = slices.Max(free), RealSlack
	return t
}

func TestBoundsTellLuckFromLessConcurrency(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 8))
	for range 500 {
		jobs, workers, asSpans := 2+random.IntN(30), 2+random.IntN(8), random.IntN(2) == 0
		_, _, most := pool(random, jobs, workers, asSpans).RoundsBetween()
		again, _, _ := pool(random, jobs, workers, asSpans).RoundsBetween()
		inARow, _, _ := pool(random, jobs, 1, asSpans).RoundsBetween()
		if again > most || inARow <= most {
			t.Fatalf("%d jobs on %d workers took at most %d rounds, then at least %d, and on one worker %d",
				jobs, workers, most, again, inARow)
		}
	}
}

func TestWorkersOnARealClockFollowThemselves(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 9))
	for range 100 {
		tl, want := pool(random, 30, 5, false), 0
		for _, own := range group.By(tl.Waits, func(w Wait) int { return w.Goroutine }) {
			want = max(want, len(own))
		}
		if got := tl.Rounds(); got != want {
			t.Fatalf("got %d rounds, and the busiest worker has %d waits", got, want)
		}
	}
}

func TestSiblingsOnTimersJoinAsOnAVirtualClock(t *testing.T) {
	// One makes three calls, and hands the result to the other as that ends its first.
	tl := request(200, on(2, calls("a", 3, 0, 40, 40)...), on(3, call("b", 0, 120)), on(3, calls("c", 2, 120, 40, 40)...))
	for i := range tl.Waits {
		tl.Waits[i].Starter, tl.Waits[i].Late = 1, time.Microsecond
	}
	tl.Slack = RealSlack
	if got := tl.Rounds(); got != 5 {
		t.Errorf("got %d rounds, want 5", got)
	}
}
