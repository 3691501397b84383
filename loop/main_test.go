package loop_test

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/waitbench/waitbench/loop"
)

func TestMain(m *testing.M) {
	// Defaults, which the command line overrides.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		log.Fatal(err)
	}
	goleak.VerifyTestMain(m)
}

const ms = time.Millisecond

var errA, errB = errors.New("A"), errors.New("B")

// try runs main in a bubble, which fails the test if a goroutine is left, and
// returns the error of the run.
func try(t *testing.T, main func(*loop.Task) error) (err error) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { err = loop.Run(t.Context(), main) })
	return err
}

// run is try for a run that must succeed. It checks the trace that main and its
// callbacks leave.
func run(t *testing.T, want string, main func(*loop.Task, *trace)) {
	t.Helper()
	var tr trace
	if err := try(t, func(task *loop.Task) error {
		main(task, &tr)
		return nil
	}); err != nil {
		t.Errorf("Run: %v", err)
	}
	tr.check(t, want)
}

// elapsed is the time since the bubble began.
func elapsed() time.Duration { return time.Since(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)) }

// A trace lists what happened in a bubble and, unless that was at once, when.
type trace []string

func (tr *trace) add(event any) {
	text := fmt.Sprint(event)
	if d := elapsed(); d > 0 {
		text += "@" + d.String()
	}
	*tr = append(*tr, text)
}

func (tr *trace) adder(event any) func() { return func() { tr.add(event) } }

func (tr *trace) outcome(v any, err error) {
	if err != nil {
		v = "!" + err.Error()
	}
	tr.add(v)
}

func (tr *trace) check(t *testing.T, want string) {
	t.Helper()
	if got := strings.Join(*tr, ", "); got != want {
		t.Errorf("trace:\n got %s\nwant %s", got, want)
	}
}

func never(l *loop.Loop) *loop.Promise[int] { return loop.New(l, func(loop.Resolver[int]) {}) }

func failAfter(l *loop.Loop, d time.Duration, err error) *loop.Promise[int] {
	return loop.New(l, func(r loop.Resolver[int]) { l.SetTimeout(d, func() { r.Reject(err) }) })
}

func spawn(l *loop.Loop, f func(*loop.Task)) *loop.Promise[int] {
	return loop.Async(l, func(t *loop.Task) (int, error) {
		f(t)
		return 0, nil
	})
}

// wait awaits p where its outcome does not matter.
func wait[T any](t *loop.Task, p *loop.Promise[T]) { _, _ = p.Await(t) }

// suspend starts a task that waits for ever, with a deferred call.
func suspend(l *loop.Loop, deferred func(*loop.Task)) {
	spawn(l, func(t *loop.Task) {
		defer deferred(t)
		wait(t, never(l))
	})
}
