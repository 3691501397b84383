package waittest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/waitbench/waitbench/internal/timeline"
)

// A Wait is one recorded wait.
type Wait struct {
	// Label is "GET /balance", the text of a query, or the label given.
	Label string
	// Start and End count from the call of the function.
	Start, End time.Duration
	// Site is the line that started the wait, then its nearest callers.
	Site string
	// Unfinished reports that the wait was canceled, or is Open.
	Unfinished bool
	// Open reports that the wait still went on when the function returned.
	Open bool
	// Critical reports that the wait is on the critical path.
	Critical bool
	// Host is the server of a request or connection.
	Host string
	// Stack is like Site, with every caller.
	Stack string
}

// A Series is three or more like waits from one line, none of which overlaps
// another: on one goroutine, or on several that take turns. If several
// goroutines each make such a run, they are one Series.
type Series struct {
	// Label is what the labels of the waits share, with a star for what differs.
	Label string
	// Site and Stack are those of the first wait. If the calls are not a loop,
	// the others reach the same line from other callers.
	Site, Stack string
	// Count is the number of waits in the longest run.
	Count int
	// Time is the time in which one of the waits went on.
	Time time.Duration
	// Saving is the most by which Elapsed could fall if the waits overlapped. It
	// is zero in the shadow of a slower wait. Whether they can overlap, or depend
	// on each other, their times do not show.
	Saving time.Duration
}

// String describes the series in a line.
func (s Series) String() string {
	what := timeline.OneLine(s.Label)
	if s.Site != "" {
		what += " at " + s.Site
	}
	return fmt.Sprintf("%s: %d in a row take %v; together they would save up to %v",
		what, s.Count, s.Time.Round(time.Microsecond), s.Saving.Round(time.Microsecond))
}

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
	// Series holds the waits that repeat in a row, largest saving first.
	Series []Series
	// RealClock reports that the times are real, and not virtual.
	RealClock bool
}

// result describes the waits so far of a function that took elapsed.
func (e *Env) result(elapsed time.Duration) Result {
	waits := e.recorder.Waits()
	t := timeline.Timeline{Waits: waits, Elapsed: elapsed, Main: e.mainGoroutine, Slack: slack(e.realClock)}
	r := Result{Elapsed: elapsed, Waits: len(waits), Peak: timeline.Peak(waits), RealClock: e.realClock}

	// Rounds needs each goroutine's own order. But the scheduler's order of waits
	// that start together would make equal runs differ.
	slices.SortStableFunc(waits, func(a, b timeline.Wait) int { return cmp.Compare(a.Start, b.Start) })
	r.Rounds = t.Rounds()
	slices.SortFunc(waits, compareWaits)

	r.Timeline = slices.Grow(r.Timeline, len(waits))
	for _, w := range waits {
		r.Timeline = append(r.Timeline, Wait{
			Label: w.Label, Start: w.Start, End: w.End, Site: w.Site,
			Unfinished: w.Unfinished, Open: w.Open, Host: w.Host, Stack: w.Stack,
		})
	}
	for _, i := range t.CriticalPath() {
		for i > 0 && r.Timeline[i-1] == r.Timeline[i] {
			i-- // equal waits are in no particular order
		}
		r.Timeline[i].Critical = true
	}
	for _, s := range t.Series(0) {
		r.Series = append(r.Series, Series{
			Label: s.Label, Site: s.Site, Stack: s.Stack, Count: s.Count, Time: s.Time, Saving: s.Saving,
		})
	}
	return r
}

// compareWaits orders waits by all that a Result shows of them.
func compareWaits(a, b timeline.Wait) int {
	switch {
	case a.Start != b.Start:
		return cmp.Compare(a.Start, b.Start)
	case a.End != b.End:
		return cmp.Compare(a.End, b.End)
	case a.Label != b.Label:
		return strings.Compare(a.Label, b.Label)
	}
	return cmp.Or(strings.Compare(a.Site, b.Site), strings.Compare(a.Host, b.Host),
		strings.Compare(a.Stack, b.Stack), cmp.Compare(outcome(a), outcome(b)))
}

// outcome puts finished waits before canceled ones, and those before open ones.
func outcome(w timeline.Wait) int {
	switch {
	case w.Open:
		return 2
	case w.Unfinished:
		return 1
	}
	return 0
}

func slack(realClock bool) time.Duration {
	if realClock {
		return timeline.RealSlack
	}
	return 0
}

// String returns the figures and a waterfall of the waits, at most a screen long.
func (r Result) String() string {
	t := r.scale()
	t.Waits = make([]timeline.Wait, len(r.Timeline))
	var path []int
	for i, w := range r.Timeline {
		t.Waits[i] = timeline.Wait{
			Label: w.Label, Start: w.Start, End: w.End, Site: w.Site,
			Unfinished: w.Unfinished, Open: w.Open, Host: w.Host, Stack: w.Stack,
		}
		if w.Critical {
			path = append(path, i)
		}
	}
	s := fmt.Sprintf("%s, peak %d\n%s", r.summary(), r.Peak, t.Waterfall(path))
	return strings.TrimSuffix(s, "\n")
}

// scale returns a timeline of r's length and clock, without its waits.
func (r Result) scale() timeline.Timeline {
	return timeline.Timeline{Elapsed: r.Elapsed, Slack: slack(r.RealClock)}
}

func (r Result) summary() string {
	elapsed := r.Elapsed
	if r.RealClock {
		elapsed = r.scale().Round(elapsed)
	}
	return fmt.Sprintf("%v for %s in %s", elapsed, count(r.Waits, "wait"), count(r.Rounds, "round"))
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
