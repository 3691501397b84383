// Package waittest measures how Go code waits: for how long, in how many
// rounds, and for what.
//
// [Run] calls a function on the virtual clock of package testing/synctest,
// where time moves only when every goroutine is blocked. Seconds of latency
// pass in a few milliseconds and the figures are exact, so a test can assert
// that independent requests do not wait in a row, and [Benchmark] can feed a
// gate from one sample. The code under test is unchanged. It is handed an HTTP
// client, a database or a fake from the [Env], whose waits are recorded.
//
// The function must create the channels, timers and contexts that it waits on,
// and must not use subprocesses, or real sockets except behind [Env.DB]. If it
// does, or stops the clock, deadlocks, panics or leaves a goroutine behind, the
// test fails and says why. [RealClock] measures what a virtual clock cannot.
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
// is canceled, the functions given to [Env.Cleanup] are called, and f's other
// goroutines have a minute of virtual time to exit. Any that remain fail the
// test, or are only logged if they are a library's own. With [RealClock] they
// have a second, and are only logged.
//
// Parallel tests take turns on the virtual clock.
//
// Both f and its HTTP handlers may call t.Error, t.Fatal and t.Skip. If f
// cannot be measured, Run says why and stops the test as t.Fatal does, so it
// must be called from the test's own goroutine.
func Run(t testing.TB, f func(*Env), opts ...Option) Result {
	t.Helper()
	r, left := mustMeasure(t, f, opts...)
	if len(left) > 0 {
		note := leftoverNote(left, usesRealClock(opts))
		if !usesRealClock(opts) {
			printEarly(t, note)
		}
		t.Logf("waittest: %s", note)
	}
	return r
}

func usesRealClock(opts []Option) bool { return slices.Contains(opts, RealClock) }

// mustMeasure makes one run, and stops the test if it is void.
func mustMeasure(t testing.TB, f func(*Env), opts ...Option) (Result, []goroutine) {
	t.Helper()
	r, left, err := measure(t, f, opts)
	stoppedByUser := t.Skipped() || errors.Is(err, errExited) && t.Failed()
	if stoppedByUser && len(left) > 0 && !usesRealClock(opts) {
		printEarly(t, stoppedTestNote(left))
	}
	switch {
	case err == nil:
	case t.Skipped():
		t.SkipNow()
	case stoppedByUser:
		t.FailNow()
	default:
		printEarly(t, err.Error())
		t.Fatalf("waittest: %v", err)
	}
	return r, left
}

func measure(t testing.TB, f func(*Env), opts []Option) (Result, []goroutine, error) {
	if currentBubble() != "" {
		return Result{}, nil, errNested
	}
	if usesRealClock(opts) {
		return measureReal(f, deadlineOf(t))
	}
	return measureVirtual(t, f)
}

// printEarly prints the first paragraph of a message that is about to be logged.
// A run that left something behind may yet end the process, from a deferred call
// or t.Cleanup, and without -v that loses the test's log.
func printEarly(t testing.TB, message string) {
	if !testing.Verbose() {
		first, _, _ := strings.Cut(message, "\n\n")
		fmt.Fprintf(os.Stderr, "%s: waittest: %s\n", t.Name(), first)
	}
}
