package loop

import (
	"container/list"
	"context"
	"time"
)

// AfterFunc runs f on the loop when ctx ends, unless stop is called first. The
// loop's own contexts run f as they are cancelled; any other is noticed in the
// poll phase. If ctx has ended already, f runs as a microtask. The end of the
// run itself does not run f.
//
// If a timeout or another goroutine can end ctx, f keeps the loop alive while
// the main task waits.
func (l *Loop) AfterFunc(ctx context.Context, f func()) (stop func()) {
	l.checkThread()
	counted := l.endsByItself(ctx)
	if counted {
		l.afterFuncs++
	}
	uncount := func() {
		if counted {
			counted = false
			l.afterFuncs--
		}
	}
	stopListening := l.listen(ctx, func() {
		uncount()
		l.call(callback(f)) // a panic in f must not stop the other listeners
	})
	return func() {
		l.checkThreadUnlessEnded()
		uncount()
		stopListening()
	}
}

// outlastsRun reports whether ctx cannot end before the run does.
func (l *Loop) outlastsRun(ctx context.Context) bool {
	done := ctx.Done()
	return done == nil || done == l.ctx.Done() || done == l.outer.Done()
}

// endsByItself reports whether ctx can end while the loop has nothing to run.
func (l *Loop) endsByItself(ctx context.Context) bool {
	if own := l.ownContext(ctx); own != nil {
		return own.endsByItself
	}
	return !l.outlastsRun(ctx)
}

// listen is AfterFunc without its hold on the loop.
func (l *Loop) listen(ctx context.Context, f func()) (stop func()) {
	if ctx.Err() != nil {
		once := new(listeners) // so that stop can still take f back
		l.QueueMicrotask(once.fire)
		return once.add(f)
	}
	if own := l.ownContext(ctx); own != nil {
		return own.listeners.add(f)
	}
	if l.outlastsRun(ctx) {
		return func() {}
	}
	return l.listenToForeign(ctx, f)
}

// listenToForeign is listen for a context that another goroutine may end. The
// news comes through the inbox.
func (l *Loop) listenToForeign(ctx context.Context, f func()) (stop func()) {
	once := new(listeners)
	stopWatching := context.AfterFunc(ctx, func() { l.inbox.post(callback(once.fire)) })

	// ctx may outlive the run, and must not keep the loop in memory. So the watch
	// ends with the run, unless ctx ends or stop is called before that.
	removeCleanup := l.cleanups.add(func() { stopWatching() })
	once.add(func() {
		removeCleanup()
		stopWatching()
	})

	remove := once.add(f)
	return func() {
		remove()
		once.fire() // without f, this only ends the watch
	}
}

// SleepContext is [Loop.Sleep], except that if ctx ends first, the timer is
// freed and the promise is rejected with the context's cause.
func (l *Loop) SleepContext(ctx context.Context, d time.Duration) *Promise[struct{}] {
	return New(l, func(r Resolver[struct{}]) {
		if ctx.Err() != nil {
			r.Reject(context.Cause(ctx))
			return
		}
		var timeout *Timer
		stop := l.AfterFunc(ctx, func() {
			timeout.Clear()
			r.Reject(context.Cause(ctx))
		})
		timeout = l.SetTimeout(d, func() {
			stop()
			r.Resolve(struct{}{})
		})
	})
}

// listeners are callbacks that run once, in the order in which they were added.
type listeners struct{ list list.List }

func (ls *listeners) add(f func()) (remove func()) {
	e := ls.list.PushBack(f)
	return func() { ls.list.Remove(e) }
}

// fire runs the listeners. Each is removed before it runs, since it may add or
// remove others, or call fire.
func (ls *listeners) fire() {
	for ls.list.Len() > 0 {
		f := ls.list.Remove(ls.list.Front()).(func())
		f()
	}
}
