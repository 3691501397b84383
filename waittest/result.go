package waittest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/waitbench/waitbench/internal/timeline"
)

// A Wait is one recorded wait. Its fields are:
//
//	Label      string        // "GET /balance", the text of a query, or the label given
//	Start, End time.Duration // since the function was called
//	Site       string        // the line that started it, then its callers
//	Unfinished bool          // canceled, or still open when the function returned
//	Open       bool          // the latter
//	Host       string        // of a request or connection
//	Stack      string        // like Site, with every caller
//	Goroutine  int           // 1 for the function's own, then 2, 3, …; 0 if unknown
//	Late       time.Duration // on the real clock, by how much its latency overran
type Wait = timeline.Wait

// A Result describes the waiting of one call of a function.
type Result struct {
	// Elapsed is the time until the function returned.
	Elapsed time.Duration
	// Waits is the number of waits, finished or not.
	Waits int
	// Rounds is the most waits that follow one another, and never fewer than one
	// goroutine made in a row. It is inferred from time: it does not say that
	// one needed the result of another.
	Rounds int
	// Peak is the most waits in flight at once.
	Peak int
	// Timeline holds the waits, in order of start.
	Timeline []Wait
	// RealClock reports that the times are real, and not virtual.
	RealClock bool
}

// result describes the waits so far of a function that took elapsed.
func (e *Env) result(elapsed time.Duration) Result {
	waits := e.recorder.Waits()
	slices.SortStableFunc(waits, func(a, b Wait) int { return cmp.Compare(a.Start, b.Start) })
	r := Result{Elapsed: elapsed, Waits: len(waits), Peak: timeline.Peak(waits), Timeline: waits, RealClock: e.realClock}
	r.Rounds = r.timeline().Rounds()

	// Rounds needed each goroutine's own order. But the order of waits that start
	// together, and the runtime's numbers, would make equal runs differ.
	slices.SortFunc(waits, func(a, b Wait) int {
		if a.Start != b.Start {
			return cmp.Compare(a.Start, b.Start)
		}
		return cmp.Or(cmp.Compare(a.End, b.End), cmp.Compare(a.Label, b.Label),
			cmp.Compare(a.Site, b.Site), cmp.Compare(a.Host, b.Host), cmp.Compare(a.Stack, b.Stack))
	})
	renumber(waits, e.mainGoroutine)
	return r
}

// mainNumber is the Goroutine of the function's own waits in a Result.
const mainNumber = 1

// renumber numbers the goroutines after main in the order of their first waits.
func renumber(waits []Wait, main int) {
	numbers := map[int]int{0: 0, main: mainNumber}
	for i := range waits {
		w := &waits[i]
		if _, ok := numbers[w.Goroutine]; !ok {
			numbers[w.Goroutine] = len(numbers)
		}
		w.Goroutine = numbers[w.Goroutine]
	}
}

func (r Result) timeline() timeline.Timeline {
	return timeline.Timeline{Waits: r.Timeline, Elapsed: r.Elapsed, Main: mainNumber, Slack: slack(r.RealClock)}
}

func slack(realClock bool) time.Duration {
	if realClock {
		return timeline.RealSlack
	}
	return 0
}

// String returns the figures and a waterfall of the waits, at most a screen long.
func (r Result) String() string {
	s := fmt.Sprintf("%s, peak %d\n%s", r.summary(), r.Peak, r.timeline().Waterfall())
	return strings.TrimSuffix(s, "\n")
}

func (r Result) summary() string {
	elapsed := r.Elapsed
	if r.RealClock {
		elapsed = r.timeline().Round(elapsed)
	}
	return fmt.Sprintf("%v for %s in %s", elapsed, count(r.Waits, "wait"), count(r.Rounds, "round"))
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
