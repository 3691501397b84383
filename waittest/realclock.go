package waittest

import (
	"context"
	"runtime/pprof"
	"strconv"
	"sync/atomic"
	"testing"
	"time"
)

// realGrace is the real time that goroutines have to exit after the function.
const realGrace = time.Second

var realRuns atomic.Int64

// A realRun is a run on the real clock.
type realRun struct {
	*Env
	id       string    // the profiler label of its goroutines
	deadline time.Time // when to give up, if not zero
}

// deadlineOf returns a time shortly before go test -timeout ends the process.
func deadlineOf(t testing.TB) time.Time {
	test, ok := t.(interface{ Deadline() (time.Time, bool) })
	if !ok {
		return time.Time{}
	}
	deadline, ok := test.Deadline()
	if !ok {
		return time.Time{}
	}
	return deadline.Add(-time.Until(deadline) / 10)
}

// measureReal calls f on the real clock. It also returns the user's goroutines
// that outlive it. Those may be leaks or merely slow, and it would take a real
// minute to tell.
func measureReal(f func(*Env), deadline time.Time) (Result, []goroutine, error) {
	e := &Env{realClock: true, hurry: make(chan struct{})}
	r := realRun{e, strconv.FormatInt(realRuns.Add(1), 10), deadline}
	e.ctx, e.cancel = context.WithCancel(pprof.WithLabels(context.Background(), pprof.Labels(runLabel, r.id)))
	e.recorder = e.newRecorder()
	defer e.abandoned.Store(true)

	var result Result
	start := time.Now()
	returned := r.await(e.spawnFunction(func(e *Env) {
		f(e)
		result = e.result(time.Since(start))
	}))

	// Even after a hang there may be real servers and subprocesses to stop.
	e.cancel()
	close(e.hurry)
	e.cleanUp(r.await)
	r.settle() // work that outlives the function may need the servers
	e.cleanUp(r.await)
	r.await(e.spawn("closing a database or server", e.close))
	if !returned {
		return Result{}, nil, e.failure()
	}
	left, err := r.userGoroutines()
	if err != nil {
		e.fail(err)
	}
	return result, left, e.failure()
}

// await reports whether done is closed before the run is taken to hang.
func (r realRun) await(done <-chan struct{}) bool {
	waits := r.recorder.Len()
	for quiet := 0; quiet < busyChecks; quiet++ {
		select {
		case <-done:
			return true
		case <-time.After(watchInterval):
		}
		if !r.deadline.IsZero() && time.Now().After(r.deadline) {
			break
		}
		if now := r.recorder.Len(); now != waits || r.ctx.Err() == nil && r.outstanding() > 0 {
			waits, quiet = now, 0
		}
	}
	gs, err := labelledGoroutines(r.id)
	if err == nil {
		err = hangError(gs)
	}
	r.fail(err)
	return false
}

// settle waits until the user's goroutines have exited, for realGrace at most.
func (r realRun) settle() {
	end := time.Now().Add(realGrace)
	for pause := 100 * time.Microsecond; time.Now().Before(end); pause *= 2 {
		if left, err := r.userGoroutines(); err != nil || len(left) == 0 {
			return
		}
		time.Sleep(min(pause, time.Until(end)))
	}
}

// userGoroutines leaves out those of libraries: the connections of a client
// that is shared with the rest of the test are meant to stay.
func (r realRun) userGoroutines() ([]goroutine, error) {
	gs, err := labelledGoroutines(r.id)
	return filter(gs, goroutine.runsUserCode), err
}
