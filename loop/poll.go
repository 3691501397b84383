package loop

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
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

type worker[T any] struct {
	Promise[T]
	result Result[T]
	panic  *PanicError
}

func (w *worker[T]) run(work func(context.Context) (T, error)) {
	w.result.Err = errWorkerExited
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
		w.abandon(w.panic)
	} else {
		w.settle(w.result.Value, w.result.Err)
	}
}

// An inbox brings reactions from other goroutines to the loop.
type inbox struct {
	wake   chan struct{}
	filled atomic.Bool

	mu    sync.Mutex
	items []reaction
}

func (in *inbox) post(r reaction) {
	in.mu.Lock()
	in.items = append(in.items, r)
	in.filled.Store(true)
	in.mu.Unlock()
	in.notify()
}

func (in *inbox) notify() {
	select {
	case in.wake <- struct{}{}:
	default:
	}
}

func (in *inbox) take() []reaction {
	in.mu.Lock()
	defer in.mu.Unlock()
	items := in.items
	in.items = nil
	in.filled.Store(false)
	return items
}

// awaitWorkers waits for the workers of a run that has ended. One that ignores
// its context must not hold up the caller for ever.
func (l *Loop) awaitWorkers() {
	if l.workers == 0 {
		return
	}
	grace := time.NewTimer(workerGrace)
	defer grace.Stop()
	for l.discard(l.inbox.take()); l.workers > 0; l.discard(l.inbox.take()) {
		select {
		case <-l.inbox.wake:
		case <-grace.C:
			l.err = errors.Join(l.err, fmt.Errorf("loop: workers that ignore their context are still running: %d", l.workers))
			return
		}
	}
}

// discard drops what came too late to run. Workers still report back, so that
// no panic is lost; the handlers of their promises never run.
func (l *Loop) discard(items []reaction) {
	for _, r := range items {
		if _, isWorker := r.(promise); isWorker {
			r.react(nil)
		}
	}
}

// poll sleeps until there is something to do, and runs what other goroutines
// have sent.
func (l *Loop) poll() {
	if l.immediateRefs == 0 && !l.inbox.filled.Load() {
		l.sleep()
	}
	if l.inbox.filled.Load() {
		l.deliver(l.inbox.take())
	}
}

func (l *Loop) deliver(items []reaction) {
	defer func() { l.discard(items) }()
	for len(items) > 0 {
		if l.noticeCancel(); l.stopped.Load() {
			return
		}
		r := items[0]
		items = items[1:]
		l.turn(phasePoll, r)
	}
}

func (l *Loop) sleep() {
	var ring <-chan time.Time
	if len(l.timers.heap) > 0 {
		d := l.timers.heap[0].expiry - l.now()
		if d <= 0 {
			return
		}
		ring = l.alarm.set(d)
	}
	l.microtasks.trim()
	l.ticks.trim()
	l.immediates.trim()

	l.away.Store(true)
	select {
	case <-ring:
	case <-l.inbox.wake:
	}
	l.away.Store(false)
}
