// Package waittest measures how Go code waits: for how long, in how many
// rounds, and for what.
//
// [Run] calls a function on the virtual clock of package testing/synctest,
// where time moves only when every goroutine is blocked. Seconds of latency
// pass in about a millisecond and the figures are exact, so a test can assert
// that independent requests do not wait in a row, and [Benchmark] can feed a
// gate from one sample. The code under test is unchanged. It is handed an HTTP
// client, a database or a fake from the [Env], whose waits are recorded.
//
// The function must create the channels, timers and contexts that it waits on,
// and must not use the real network. If it stops the clock, deadlocks, panics
// or leaves a goroutine behind, the test fails with the stack to blame.
package waittest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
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

// Run calls f once, on a virtual clock, and returns how it waited.
//
// When f returns, open waits are cut off and marked unfinished, [Env.Context]
// is canceled, and f's other goroutines have a minute of virtual time to exit.
// Any that remain fail the test, or are only logged if they are a library's own.
//
// Both f and its HTTP handlers may call t.Error, t.Fatal and t.Skip. If f
// cannot be measured, Run says why and stops the test as t.Fatal does, so it
// must be called from the test's own goroutine.
func Run(t testing.TB, f func(*Env)) Result {
	t.Helper()
	r, left := mustMeasure(t, f)
	if len(left) > 0 {
		t.Logf("waittest: a library left a goroutine running.%s", describe(left))
	}
	return r
}

// mustMeasure is measure, except that a void run stops the test.
func mustMeasure(t testing.TB, f func(*Env)) (Result, []goroutine) {
	t.Helper()
	// A context makes its channel on first use. Made inside the bubble, it would
	// crash the process when the test ends.
	if ctx := t.Context(); ctx != nil {
		ctx.Done()
	}

	r, left, err := measure(f)
	switch {
	case errors.Is(err, errExited) && t.Skipped():
		t.SkipNow()
	case errors.Is(err, errExited) && t.Failed():
		t.FailNow()
	case errors.Is(err, errStopped) && !testing.Verbose():
		// If the stopped bubble holds a child of t.Context, canceling that is a
		// fatal error, which would lose the test's buffered log.
		cause, _, _ := strings.Cut(err.Error(), "\n\n")
		fmt.Fprintf(os.Stderr, "%s: waittest: %s\n", t.Name(), cause)
	}
	if err != nil {
		t.Fatalf("waittest: %v", err)
	}
	return r, left
}
