package waittest

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/waitbench/waitbench/internal/timeline"
)

// An Env provides the things that a measured function waits for. It is safe for
// concurrent use. Neither it nor what it returns may be used after the run.
type Env struct {
	ctx      context.Context
	cancel   context.CancelFunc
	recorder *timeline.Recorder
	bubble   string // identifies the run's goroutines in a stack dump

	mainGoroutine int // the function's own
	ancestry      ancestry

	realClock bool
	hurry     chan struct{} // on the real clock, closed to make open waits run out

	// The watchdog shares these from outside the bubble.
	overtime  atomic.Bool // the virtual clock has passed longRun
	returned  atomic.Bool // the function has returned or exited
	abandoned atomic.Bool // the run has been given up or, on the real clock, is over

	mu       sync.Mutex
	err      error     // the first reason why the run is void
	horizon  time.Time // when the last wait of known length is due
	cleanups []func()  // the user's
	closers  []func()  // of servers and databases
}

// Context returns a context that is canceled when the function returns.
func (e *Env) Context() context.Context { return e.ctx }

// parkIfAbandoned keeps a runaway loop from slowing the tests that follow.
// On the real clock it only pauses, since t.Cleanup may yet wait for the caller.
func (e *Env) parkIfAbandoned() {
	if !e.abandoned.Load() {
		return
	}
	if !e.realClock {
		select {}
	}
	time.Sleep(10 * time.Millisecond)
}

// sleep blocks for d, or until ctx is done.
func (e *Env) sleep(ctx context.Context, d time.Duration) error {
	due := time.Now().Add(d)
	e.mu.Lock()
	if due.After(e.horizon) {
		e.horizon = due
	}
	e.mu.Unlock()

	if ctx != e.ctx {
		// Waiting on a context from outside the bubble would stop the clock.
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
	}
	var fired <-chan time.Time
	// Simultaneous timers fire in random order, so let the deadline win a tie.
	if deadline, ok := ctx.Deadline(); !ok || deadline.After(due) {
		if d <= 0 {
			// Timers that are due at once can crash the race detector (go.dev/issue/78156).
			return ctx.Err()
		}
		timer := time.NewTimer(d)
		defer timer.Stop()
		fired = timer.C
	}
	select {
	case <-fired:
		return nil
	case <-ctx.Done():
	case <-e.hurry:
	}
	return ctx.Err()
}

// fail voids the run. The first reason stands: later ones tend to follow from it.
func (e *Env) fail(err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.err == nil {
		e.err = err
	}
}

func (e *Env) failure() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.err
}

// onClose registers f to be called at the end of the run.
func (e *Env) onClose(f func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closers = append(e.closers, f)
}

// close takes down the servers and databases.
func (e *Env) close() {
	e.mu.Lock()
	closers := e.closers
	e.mu.Unlock()
	for _, f := range closers {
		f()
	}
}

// outstanding returns the time until every wait of known length has run out.
func (e *Env) outstanding() time.Duration {
	e.mu.Lock()
	defer e.mu.Unlock()
	return max(time.Until(e.horizon), 0)
}
