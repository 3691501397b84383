package waittest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/waitbench/waitbench/internal/callsite"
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

var (
	// turn lets one virtual run go at a time. Two would trade timers through a
	// sync.Pool, and the process has one execution trace.
	turn sync.Mutex
	// running is the run that has the turn.
	running atomic.Pointer[Env]
)

// inVirtualRun reports whether the caller is one of a virtual run's goroutines.
func inVirtualRun() bool {
	e := running.Load()
	return e != nil && e.bubble == currentBubble()
}

// measureVirtual calls f on a virtual clock. It also returns the goroutines
// that libraries left behind.
func measureVirtual(t testing.TB, f func(*Env)) (Result, []goroutine, error) {
	turn.Lock()
	defer turn.Unlock()
	defer running.Store(nil)
	prepareFor(t)
	defer emptyPools()

	stopTrace, err := startTrace()
	if err != nil {
		return Result{}, nil, err
	}
	result, left, err := watchBubble(f)
	// Real I/O is the cause of whatever else went wrong.
	return result, left, cmp.Or(checkTrace(stopTrace), err)
}

// watchBubble calls f in a new bubble, while the calling goroutine keeps watch
// on the real clock.
func watchBubble(f func(*Env)) (Result, []goroutine, error) {
	var (
		e      = new(Env)
		result Result
		done   = make(chan any, 1)
	)
	go func() {
		defer func() { done <- recover() }()
		mark(runStarts)
		inBubble(func() {
			e.bubble = currentBubble()
			if e.bubble == "" {
				e.fail(dumpError("it does not show the run's bubble"))
				return
			}
			e.ctx, e.cancel = context.WithCancel(refuseRealHTTP(context.Background()))
			e.recorder = e.newRecorder()
			running.Store(e)
			result = e.run(f)
		})
	}()

	dog := watchdog{e: e}
	look, check := time.After(firstLook), time.After(watchInterval)
	for {
		select {
		case <-look:
			if processSleeps() {
				mark(processIdle)
			}
			look = time.After(idleInterval)
		case <-check:
			check = time.After(watchInterval)
			if running.Load() != e {
				continue // it has not started yet
			}
			if err := dog.check(); err != nil {
				e.fail(err)
				e.abandoned.Store(true)
				return Result{}, nil, e.failure()
			}
		case p := <-done:
			if p == nil {
				return result, nil, e.failure()
			}
			if e.bubble == "" {
				return Result{}, nil, fmt.Errorf("cannot start a virtual clock: %v.\nPass waittest.RealClock", p)
			}
			// synctest panics if goroutines remain.
			left, err := goroutinesIn(e.bubble)
			if err == nil && !onlyLibraries(left) {
				err = leakError(left)
			}
			return result, left, cmp.Or(e.failure(), err)
		}
	}
}

// onlyLibraries reports whether leftover goroutines are the work of libraries
// alone. Some, such as the janitor of a cache, can never be stopped, and to fail
// for them would put the library beyond measuring.
func onlyLibraries(left []goroutine) bool {
	return !slices.ContainsFunc(left, func(g goroutine) bool { return g.origin() != callsite.Library })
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
	e.fail(e.blame(deadlockError))
	return false
}
