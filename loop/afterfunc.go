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
	counted := l.endsUnaided(ctx)
	if counted {
		l.signals++
	}
	release := func() {
		if counted {
			counted = false
			l.signals--
		}
	}
	unlisten := l.listen(ctx, func() {
		release()
		l.call(callback(f)) // a panic must not keep the news from other listeners
	})
	return func() {
		release()
		unlisten()
	}
}

// outlastsRun reports whether ctx cannot end before the run does.
func (l *Loop) outlastsRun(ctx context.Context) bool {
	done := ctx.Done()
	return done == nil || done == l.ctx.Done() || done == l.outer.Done()
}

// endsUnaided reports whether ctx can end while the loop has nothing to run.
func (l *Loop) endsUnaided(ctx context.Context) bool {
	if own := l.ownContext(ctx); own != nil {
		return own.endsUnaided
	}
	return !l.outlastsRun(ctx)
}

// listen is AfterFunc without its hold on the loop.
func (l *Loop) listen(ctx context.Context, f func()) (stop func()) {
	switch own := l.ownContext(ctx); {
	case ctx.Err() != nil:
		once := new(listeners)
		l.QueueMicrotask(once.fire)
		return once.add(f)
	case own != nil:
		return own.listeners.add(f)
	case l.outlastsRun(ctx):
		return func() {}
	}

	once := new(listeners)
	forget := context.AfterFunc(ctx, func() { l.inbox.post(callback(once.fire)) })
	unlist := l.contexts.add(func() { forget() })
	once.add(func() {
		unlist()
		forget()
	})
	drop := once.add(f)
	return func() {
		drop()
		once.fire()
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

func (ls *listeners) fire() {
	for ls.list.Len() > 0 {
		ls.list.Remove(ls.list.Front()).(func())()
	}
}
