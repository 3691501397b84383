package waittest

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

const (
	// longRun is the virtual time after which the watchdog suspects a run of being endless.
	longRun = time.Hour
	// forever is the virtual time after which a function is taken to be
	// deadlocked. With no timer pending, the clock gets there at once.
	forever = 50 * 365 * 24 * time.Hour
	// grace is the virtual time that goroutines have to exit after the function.
	grace = time.Minute
)

// errExited is what t.Fatal and t.Skip look like from outside.
var errExited = errors.New("the function or a handler called runtime.Goexit, or Fatal or Skip on another test's t")

// measureVirtual calls f in a new bubble, while the calling goroutine keeps watch on
// the real clock. It also returns the goroutines that libraries left behind.
func measureVirtual(f func(*Env)) (Result, []goroutine, error) {
	var (
		e       = new(Env)
		result  Result
		started = make(chan struct{})
		done    = make(chan any, 1)
	)
	go func() {
		defer func() { done <- recover() }()
		inBubble(func() {
			e.bubble = currentBubble()
			e.ctx, e.cancel = context.WithCancel(context.Background())
			e.recorder = e.newRecorder()
			close(started)
			result = e.run(f)
		})
	}()

	dog := watchdog{e: e}
	for {
		select {
		case <-time.After(watchInterval):
			<-started
			if err := dog.check(); err != nil {
				e.fail(err)
				e.abandoned.Store(true)
				hangUp(e.bubble, done)
				return Result{}, nil, e.failure()
			}
		case p := <-done:
			var left []goroutine
			switch {
			case p == nil:
			case e.bubble == "":
				e.fail(fmt.Errorf("cannot start a virtual clock: %v\n"+
					"Call waittest from the test itself, not inside synctest.Test or another run", p))
			default: // synctest panics if goroutines remain
				if left = goroutinesIn(e.bubble); !onlyLibraries(left) {
					e.fail(leakError(left))
				}
			}
			return result, left, e.failure()
		}
	}
}

// onlyLibraries reports whether leftover goroutines are the work of libraries
// alone. Some, such as the janitor of a cache, can never be stopped, and to fail
// for them would put the library beyond measuring.
func onlyLibraries(left []goroutine) bool {
	return !slices.ContainsFunc(left, func(g goroutine) bool { return g.origin() != libraryCode })
}

// inBubble calls f in a new synctest bubble. It may end the calling goroutine.
//
// synctest.Test wants a *testing.T, which a benchmark does not have. A zero T
// serves, although that is not documented. Tests get one too: on the real T,
// synctest would turn a t.Fatal into a panic, and an abandoned bubble would
// outlive its test.
func inBubble(f func()) {
	synctest.Test(new(testing.T), func(*testing.T) { f() })
}

// run is the bubble's main goroutine. It calls f on another, so that it is
// still there to clean up whatever becomes of f.
func (e *Env) run(f func(*Env)) Result {
	start := time.Now()
	if !e.await(e.spawnFunction(f)) {
		// Waking the function now could make it report to a finished test.
		return Result{}
	}
	e.returned.Store(true)
	// Whatever else happens at this instant counts, whoever is scheduled first.
	synctest.Wait()
	result := e.result(time.Since(start))
	e.cancel()
	if !e.cleanUp(e.await) {
		return Result{}
	}
	time.Sleep(min(e.outstanding(), forever) + grace)
	if !e.cleanUp(e.await) || !e.await(e.spawn("closing a database or server", e.close)) {
		return Result{}
	}
	time.Sleep(time.Second) // a server lingers over a connection that it has cut short
	return result
}

// await reports whether done is closed before the run is given up. It looks up
// at doubling intervals, because only the main goroutine can stop the clock of
// an endless run, by returning.
func (e *Env) await(done <-chan struct{}) bool {
	timer := time.NewTimer(longRun)
	defer timer.Stop()
	for d := longRun; d < forever; d *= 2 {
		timer.Reset(d)
		select {
		case <-done:
			return true
		case <-timer.C:
		}
		e.overtime.Store(true)
		if e.abandoned.Load() {
			return false
		}
	}
	e.fail(deadlockError(goroutinesIn(e.bubble)))
	return false
}

// guard calls f, the user's code, and voids the run if f does not return.
func (e *Env) guard(what string, f func()) {
	returned := false
	defer func() {
		if p := recover(); p != nil {
			e.fail(fmt.Errorf("%s panicked: %v%s\n\n%s", what, p, rawAdvice(p), panicStack()))
		} else if !returned {
			e.fail(errExited)
		}
	}()
	f()
	returned = true
}

// panicStack returns the stack of the panic that is being recovered.
func panicStack() string {
	stack := string(debug.Stack())
	if i := strings.LastIndex(stack, "\npanic("); i >= 0 {
		stack = stack[i:]
	}
	return tidy(strings.TrimSpace(stack))
}
