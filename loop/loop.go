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
	fulfilled  core      // what a task awaits in order to skip a microtask
	cleanups   listeners // what is to be released when the run ends

	main          *mainTask
	refs          int // timers, immediates and workers that keep the loop alive
	immediateRefs int // the immediates among them
	workers       int // the workers among them
	afterFuncs    int // AfterFunc callbacks that may yet wake the main task

	newTimers     batch[Timer]
	newImmediates batch[Immediate]

	onUnhandled func(error)
	monitor     *monitor // nil until Monitor is called

	err     error
	stopped atomic.Bool  // the run is to end
	status  atomic.Int32 // busy, asleep or ended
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
	l.fulfilled = core{loop: l, slot: fulfilment{}}
	l.timers.byDelay = make(map[time.Duration]*timerList)
	l.inbox.wake = make(chan struct{}, 1)
	stopWatching := context.AfterFunc(inner, func() {
		l.stopped.Store(true)
		l.inbox.notify()
	})

	// The caller may be locked to its thread, where the runtime restricts
	// coroutines. A new goroutine is not.
	returned := onGoroutine(func() { l.run(main) })

	stopWatching()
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

// run goes through Node's phases, in Node's order.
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

// alive reports whether the loop has anything left to wait for.
func (l *Loop) alive() bool {
	if l.stopped.Load() {
		return false
	}
	mainMayWake := l.afterFuncs > 0 && !l.main.done
	return l.refs > 0 || mainMayWake
}

// fail ends the run. The first cause is the one that Run returns.
func (l *Loop) fail(err error) {
	if l.err == nil {
		l.err = err
	}
	l.stopped.Store(true)
}

// failWithPanic ends the run with a panic. That is a bug, so it is reported even
// if the run has failed already.
func (l *Loop) failWithPanic(err *PanicError) {
	if l.err != nil {
		l.err = errors.Join(l.err, err)
	}
	l.fail(err)
}

// close releases all that the run still holds.
func (l *Loop) close() {
	l.stopped.Store(true)
	l.alarm.close()
	l.cleanups.fire() // first, since a deferred call may wait for what they stop
	l.tasks.unwind()
	l.cleanups.fire() // those that deferred calls made
	l.awaitWorkers()
	l.status.Store(ended)
}

// now returns the time since the run began.
func (l *Loop) now() time.Duration { return time.Since(l.epoch) }
