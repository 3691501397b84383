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
type Wait = timeline.Wait

// A Result describes the waiting of one call of a function.
type Result struct {
	// Elapsed is the virtual time until the function returned.
	Elapsed time.Duration
	// Waits is the number of waits, finished or not.
	Waits int
	// Rounds is the most waits that follow one another. It is inferred from
	// time: it does not say that one needed the result of another.
	Rounds int
	// Peak is the most waits in flight at once.
	Peak int
	// Timeline holds the waits, in order of start.
	Timeline []Wait
}

func newResult(elapsed time.Duration, waits []Wait) Result {
	// Waits that start together arrive in the scheduler's order.
	slices.SortFunc(waits, func(a, b Wait) int {
		if a.Start != b.Start {
			return cmp.Compare(a.Start, b.Start)
		}
		return cmp.Or(cmp.Compare(a.End, b.End), cmp.Compare(a.Label, b.Label), cmp.Compare(a.Site, b.Site))
	})
	return Result{
		Elapsed:  elapsed,
		Waits:    len(waits),
		Rounds:   timeline.Rounds(waits),
		Peak:     timeline.Peak(waits),
		Timeline: waits,
	}
}

// String returns the figures and a waterfall of the waits, at most a screen long.
func (r Result) String() string {
	s := fmt.Sprintf("%s, peak %d\n%s", r.summary(), r.Peak, timeline.Waterfall(r.Timeline, r.Elapsed))
	return strings.TrimSuffix(s, "\n")
}

func (r Result) summary() string {
	return fmt.Sprintf("%v for %s in %s", r.Elapsed, count(r.Waits, "wait"), count(r.Rounds, "round"))
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
