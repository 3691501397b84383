package loop

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"time"
)

// A Loop is one run of the event loop. [Run] makes it.
type Loop struct {
	outer context.Context // the caller's
	ctx   context.Context // outer, and also cancelled when the run ends
	epoch time.Time

	microtasks queue[job]
	ticks      queue[func()]
	immediates queue[*Immediate]
	rejections []*core // rejected while they had no handler
	timers     timerQueue
	tasks      scheduler
	inbox      inbox
	alarm      alarm
	settled    core      // a fulfilled promise, for those who need any
	contexts   listeners // what is to be released when the run ends

	main          *mainTask
	refs          int // timers, immediates and workers that keep the loop alive
	immediateRefs int // the immediates among them
	workers       int // the workers among them
	signals       int // AfterFunc callbacks that may yet wake the main task

	newTimers     batch[Timer]
	newImmediates batch[Immediate]

	onUnhandled func(error)
	monitor     *Monitor

	err     error
	stopped atomic.Bool // the run is to end
	away    atomic.Bool // asleep or ended, so any caller is on another thread
}

// Run runs main as a task on a new loop, and then the loop until nothing keeps
// it alive.
//
// It returns early if main returns an error, with that error; if ctx is
// cancelled, with the cause; or if nobody handles a rejection or a panic, with
// a [*RejectionError] or a [*PanicError]. It returns [ErrDeadlock] if main
// awaits something that can never settle.
//
// However the run ends, the contexts of the loop and its workers are cancelled,
// and then the deferred calls of suspended tasks run. A panic in one of those,
// or in a worker, is joined to the error. If a task or a callback calls
// [runtime.Goexit], as [testing.T.Fatal] does, so does Run.
func Run(ctx context.Context, main func(*Task) error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	inner, cancel := context.WithCancel(ctx)
	defer cancel()
	l := &Loop{outer: ctx, ctx: inner, epoch: time.Now()}
	l.settled = core{l, fulfilment{}}
	l.inbox.wake = make(chan struct{}, 1)
	forget := context.AfterFunc(inner, func() {
		l.stopped.Store(true)
		l.inbox.notify()
	})

	// Coroutines are restricted on a locked thread, and the caller's may be.
	returned := onGoroutine(func() { l.run(main) })

	forget()
	cancel()
	l.close()
	if !returned {
		runtime.Goexit()
	}
	return l.err
}

// onGoroutine calls f on a new goroutine and waits for it. It reports false
// if f called runtime.Goexit.
func onGoroutine(f func()) (returned bool) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		f()
		returned = true
	}()
	<-done
	return returned
}

// Context returns a context that is cancelled when the run ends.
func (l *Loop) Context() context.Context { return l.ctx }

func (l *Loop) run(main func(*Task) error) {
	l.main = &mainTask{task: Task{Loop: l}, f: main}
	l.turn(phaseMain, l.main)
	if l.alive() {
		l.runTimers()
	}
	for l.alive() {
		l.poll()
		l.runImmediates()
		l.runTimers()
	}
	l.noticeCancel()
	if !l.main.done {
		l.fail(ErrDeadlock)
	}
}

// noticeCancel ends the run if its context has ended. The goroutine that sets
// stopped may come later than the effects of the cancellation, such as the
// error of a worker, and those must not be taken for the cause.
func (l *Loop) noticeCancel() {
	if l.outer.Err() != nil {
		l.fail(context.Cause(l.outer))
	}
}

func (l *Loop) alive() bool {
	return !l.stopped.Load() && (l.refs > 0 || l.signals > 0 && !l.main.done)
}

// fail ends the run. The first cause is the one that Run returns.
func (l *Loop) fail(err error) {
	if l.err == nil {
		l.err = err
	}
	l.stopped.Store(true)
}

// crash ends the run with a panic. That is a bug, so it is reported even if
// the run has failed already.
func (l *Loop) crash(err *PanicError) {
	if l.err != nil {
		l.err = errors.Join(l.err, err)
	}
	l.fail(err)
}

// close releases all that the run still holds.
func (l *Loop) close() {
	l.stopped.Store(true)
	l.alarm.close()
	l.contexts.fire() // first, since a deferred call may wait for what they stop
	l.tasks.unwind()
	l.contexts.fire() // those that deferred calls made
	l.awaitWorkers()
	l.away.Store(true)
}

func (l *Loop) ended() bool { return l.away.Load() && l.tasks.closed }

// now returns the time since the run began.
func (l *Loop) now() time.Duration { return time.Since(l.epoch) }

// checkThread catches the callers that cannot be on the loop's thread. It
// cannot catch one that comes while the loop is busy; the race detector does.
func (l *Loop) checkThread() {
	if l.away.Load() {
		panic("loop: used from another goroutine or loop, or after its run ended; " +
			"bring results to a loop with loop.Go")
	}
}
