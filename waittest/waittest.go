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
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

// An Option changes how [Run] and [Benchmark] measure.
type Option int

// RealClock measures on the real clock, where latencies are real sleeps. It
// suits what the virtual clock cannot measure: real sockets, subprocesses, a
// mutex held across a wait, and state that is shared with the rest of the test.
//
// Elapsed then includes computing, and varies from run to run. Rounds is steady
// if latencies are tens of milliseconds.
const RealClock Option = 1

// Run calls f once, on a virtual clock, and returns how it waited.
//
// When f returns, open waits are cut off and marked unfinished, [Env.Context]
// is canceled, and f's other goroutines have a minute of virtual time to exit.
// Any that remain fail the test, or are only logged if they are a library's own.
//
// Both f and its HTTP handlers may call t.Error, t.Fatal and t.Skip. If f
// cannot be measured, Run says why and stops the test as t.Fatal does, so it
// must be called from the test's own goroutine.
func Run(t testing.TB, f func(*Env), opts ...Option) Result {
	t.Helper()
	r, left := mustMeasure(t, f, opts...)
	if len(left) > 0 {
		t.Logf("waittest: a library left a goroutine running.%s", describe(left))
	}
	return r
}

func usesRealClock(opts []Option) bool { return slices.Contains(opts, RealClock) }

// mustMeasure makes one run, and stops the test if it is void.
func mustMeasure(t testing.TB, f func(*Env), opts ...Option) (Result, []goroutine) {
	t.Helper()
	// A context makes its channel on first use. Made inside the bubble, it would
	// crash the process when the test ends.
	if ctx := t.Context(); ctx != nil {
		ctx.Done()
	}

	measure := measureVirtual
	if usesRealClock(opts) {
		measure = measureReal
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
