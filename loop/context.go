package loop

import (
	"context"
	"time"
)

// WithCancel is [context.WithCancel] in loop order: cancel runs the context's
// [Loop.AfterFunc] callbacks before it returns, as an AbortController does.
// Only the loop's thread may call cancel; the context itself may go anywhere.
// To cancel from another goroutine, use package context.
func (l *Loop) WithCancel(parent context.Context) (ctx context.Context, cancel func()) {
	c := l.newContext(parent)
	return c, func() { c.cancel(context.Canceled) }
}

// WithTimeout is [Loop.WithCancel] with a timeout of the loop's own, which ends
// the context with [context.DeadlineExceeded]. The timeout alone does not keep
// the loop alive.
func (l *Loop) WithTimeout(parent context.Context, d time.Duration) (ctx context.Context, cancel func()) {
	c := l.newContext(parent)
	c.deadline = time.Now().Add(d)
	c.endsByItself = true
	if d <= 0 {
		c.cancel(context.DeadlineExceeded)
	}
	if !c.cancelled {
		timeout := l.SetTimeout(d, func() { c.cancel(context.DeadlineExceeded) })
		timeout.Unref()
		c.listeners.add(timeout.Clear)
	}
	return c, func() { c.cancel(context.Canceled) }
}

// A contextKey finds the nearest context of a loop.
type contextKey struct{ loop *Loop }

// ownContext returns the loop's context that ends exactly when ctx does, or nil.
func (l *Loop) ownContext(ctx context.Context) *loopContext {
	c, ok := ctx.Value(contextKey{l}).(*loopContext)
	if ok && c.Done() == ctx.Done() {
		return c
	}
	return nil
}

// A loopContext is a context that the loop cancels.
type loopContext struct {
	parent       context.Context
	loop         *Loop
	deadline     time.Time
	listeners    listeners
	cancelled    bool // its listeners have been told
	endsByItself bool // a timeout or another goroutine can end it

	// A context of the standard library can only be cancelled with the error
	// context.Canceled. So the cause of signal is this context's error, and
	// values holds its cause, where context.Cause looks for it.
	signal, values   context.Context
	setErr, setCause context.CancelCauseFunc
}

func (l *Loop) newContext(parent context.Context) *loopContext {
	l.checkThread()
	c := &loopContext{parent: parent, loop: l, endsByItself: l.endsByItself(parent)}
	c.signal, c.setErr = context.WithCancelCause(context.Background())
	c.values, c.setCause = context.WithCancelCause(context.WithoutCancel(parent))
	if err := parent.Err(); err != nil {
		c.cancel(err)
		return c
	}

	// c ends with its parent or with the run. If it is cancelled before that,
	// neither may keep it alive.
	stopListening := l.listen(parent, func() { c.cancel(parent.Err()) })
	removeCleanup := l.cleanups.add(func() { c.end(context.Canceled) })
	c.listeners.add(stopListening)
	c.listeners.add(removeCleanup)
	return c
}

// cancel ends c and tells its listeners. After the run it does nothing.
func (c *loopContext) cancel(err error) {
	if c.loop.hasEnded() || c.cancelled {
		return
	}
	c.loop.checkThread()
	c.cancelled = true
	c.end(err)
	c.listeners.fire()
}

// end ends c with err, unless its parent has ended first.
func (c *loopContext) end(err error) {
	cause := err
	if c.parent.Err() != nil {
		err, cause = c.parent.Err(), context.Cause(c.parent)
	}
	c.setCause(cause)
	c.setErr(err)
}

func (c *loopContext) Done() <-chan struct{} { return c.signal.Done() }

func (c *loopContext) Err() error { return context.Cause(c.signal) }

func (c *loopContext) Deadline() (time.Time, bool) {
	deadline, ok := c.parent.Deadline()
	parentIsFirst := ok && deadline.Before(c.deadline)
	if c.deadline.IsZero() || parentIsFirst {
		return deadline, ok
	}
	return c.deadline, true
}

func (c *loopContext) Value(key any) any {
	if key == (contextKey{c.loop}) {
		return c
	}
	return c.values.Value(key)
}

// AfterFunc spares package context a goroutine for each child of c.
func (c *loopContext) AfterFunc(f func()) (stop func() bool) {
	return context.AfterFunc(c.signal, f)
}
