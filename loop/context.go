package loop

import (
	"container/list"
	"context"
	"time"
)

// WithCancel is [context.WithCancel] in loop order: cancel runs the context's
// [Loop.AfterFunc] callbacks before it returns, as an AbortController does.
// Only the loop's thread may call cancel; the context itself may go anywhere.
func (l *Loop) WithCancel(parent context.Context) (ctx context.Context, cancel func()) {
	c := l.newContext(parent)
	return c, func() { c.cancel(context.Canceled) }
}

// WithTimeout is [Loop.WithCancel] with a timeout of the loop's own, which ends
// the context with [context.DeadlineExceeded]. The timeout keeps the loop alive
// only while the main task waits.
func (l *Loop) WithTimeout(parent context.Context, d time.Duration) (ctx context.Context, cancel func()) {
	c := l.newContext(parent)
	c.deadline = time.Now().Add(d)
	if d <= 0 {
		c.cancel(context.DeadlineExceeded)
	}
	if c.Err() == nil {
		timeout := l.SetTimeout(d, func() { c.cancel(context.DeadlineExceeded) })
		timeout.Unref()
		l.signals++
		c.listeners.add(func() {
			l.signals--
			timeout.Clear()
		})
	}
	return c, func() { c.cancel(context.Canceled) }
}

// AfterFunc runs f on the loop when ctx ends, unless stop is called first. The
// loop's own contexts run f as they are cancelled; any other is noticed in the
// poll phase, and keeps the loop alive while the main task waits. If ctx has
// ended already, f runs as a microtask.
func (l *Loop) AfterFunc(ctx context.Context, f func()) (stop func()) {
	l.checkThread()
	done := ctx.Done()
	switch own, _ := ctx.Value(contextKey{l}).(*loopContext); {
	case ctx.Err() != nil:
		once := new(listeners)
		l.QueueMicrotask(once.fire)
		return once.add(f)
	case done == nil || done == l.ctx.Done():
		return func() {} // it cannot end before the run does
	case own != nil && own.Done() == done:
		return own.listeners.add(f)
	}

	once := new(listeners)
	forget := context.AfterFunc(ctx, func() { l.inbox.post(callback(once.fire)) })
	unlist := l.contexts.add(func() { forget() })
	l.signals++
	once.add(func() {
		l.signals--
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

// A contextKey finds the nearest context of a loop.
type contextKey struct{ loop *Loop }

// A loopContext is a context that the loop cancels.
type loopContext struct {
	parent    context.Context
	loop      *Loop
	deadline  time.Time
	listeners listeners

	// The cause of signal is this context's error. Its own error can only be
	// context.Canceled.
	signal context.Context
	raise  context.CancelCauseFunc
}

func (l *Loop) newContext(parent context.Context) *loopContext {
	c := &loopContext{parent: parent, loop: l}
	c.signal, c.raise = context.WithCancelCause(context.Background())
	if err := parent.Err(); err != nil {
		c.cancel(err)
		return c
	}
	c.listeners.add(l.AfterFunc(parent, func() { c.cancel(parent.Err()) }))
	c.listeners.add(l.contexts.add(func() { c.raise(context.Canceled) }))
	return c
}

func (c *loopContext) cancel(err error) {
	if c.Err() == nil {
		c.loop.checkThread()
		c.raise(err)
		c.listeners.fire()
	}
}

func (c *loopContext) Done() <-chan struct{} { return c.signal.Done() }

func (c *loopContext) Err() error { return context.Cause(c.signal) }

func (c *loopContext) Deadline() (time.Time, bool) {
	deadline, ok := c.parent.Deadline()
	if c.deadline.IsZero() || ok && deadline.Before(c.deadline) {
		return deadline, ok
	}
	return c.deadline, true
}

func (c *loopContext) Value(key any) any {
	if key == (contextKey{c.loop}) {
		return c
	}
	return c.parent.Value(key)
}

// AfterFunc spares package context a goroutine for each child of c.
func (c *loopContext) AfterFunc(f func()) (stop func() bool) {
	return context.AfterFunc(c.signal, f)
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
