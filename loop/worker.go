package loop

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Go calls work on a goroutine of its own, and returns a promise of its result,
// which settles in the poll phase. It is for whatever would block the loop:
// requests, files, computation. The work must not touch the loop or its
// promises.
//
// Its context is cancelled when the run ends. [Run] then waits up to a quarter
// of a second for it to return, and says so in its error if it has not.
func Go[T any](l *Loop, work func(context.Context) (T, error)) *Promise[T] {
	l.checkThread()
	w := new(worker[T])
	w.loop = l
	l.refs++
	l.workers++
	go w.run(work)
	return &w.Promise
}

const workerGrace = 250 * time.Millisecond

var errWorkerExited = errors.New("loop: a worker called runtime.Goexit")

// A worker is one call of Go. Its goroutine writes only result and panic, which
// the loop moves into the promise.
type worker[T any] struct {
	Promise[T]
	result Result[T]
	panic  *PanicError
}

func (w *worker[T]) run(work func(context.Context) (T, error)) {
	w.result.Err = errWorkerExited // stands if work neither returns nor panics
	defer func() {
		if v := recover(); v != nil {
			w.panic = newPanicError(v)
		}
		w.loop.inbox.post(w)
	}()
	w.result.Value, w.result.Err = work(w.loop.ctx)
}

func (w *worker[T]) react(*core) {
	w.loop.refs--
	w.loop.workers--
	if w.panic != nil {
		w.rejectWithPanic(w.panic)
	} else {
		w.settle(w.result.Value, w.result.Err)
	}
}

// awaitWorkers waits for the workers of a run that has ended. One that ignores
// its context must not hold up the caller for ever.
func (l *Loop) awaitWorkers() {
	if l.workers == 0 {
		return
	}
	grace := time.NewTimer(workerGrace)
	defer grace.Stop()
	for {
		l.discard(l.inbox.take()) // this counts off the workers that have returned
		if l.workers == 0 {
			return
		}
		select {
		case <-l.inbox.wake:
		case <-grace.C:
			err := fmt.Errorf("loop: workers that ignore their context are still running: %d", l.workers)
			l.err = errors.Join(l.err, err)
			return
		}
	}
}
