package loop

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
)

// ErrDeadlock is returned by [Run] when nothing keeps the loop alive and the
// main task still awaits.
var ErrDeadlock = errors.New("loop: the main task awaits a promise that nothing can settle")

// A RejectionError reports a promise that was rejected and had no handler when
// the microtasks ran out.
type RejectionError struct {
	Err error
}

func (e *RejectionError) Error() string { return "loop: unhandled rejection: " + e.Err.Error() }

func (e *RejectionError) Unwrap() error { return e.Err }

// A PanicError reports a panic in a callback, a task or a worker.
type PanicError struct {
	Value any
	Stack []byte // of the code that panicked
}

func (e *PanicError) Error() string { return fmt.Sprintf("loop: panic: %v\n\n%s", e.Value, e.Stack) }

// Unwrap returns the panic's value, if that is an error.
func (e *PanicError) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}

// An AggregateError rejects the result of [Any]. It holds the error of every
// promise, in order, for [errors.Is] and [errors.As].
type AggregateError struct {
	Errors []error
}

func (e *AggregateError) Error() string {
	causes := make([]string, len(e.Errors))
	for i, err := range e.Errors {
		causes[i] = err.Error()
	}
	return "all promises were rejected: [" + strings.Join(causes, "; ") + "]"
}

func (e *AggregateError) Unwrap() []error { return e.Errors }

// OnUnhandled makes f observe each [*RejectionError] and [*PanicError], which
// then does not end the run. The promise of a task, handler or worker that
// panicked is rejected with the PanicError, so that nothing awaits it for ever.
// A panic in the main task or in f still ends the run.
func (l *Loop) OnUnhandled(f func(error)) { l.onUnhandled = f }

func (l *Loop) observe(err error) {
	defer func() {
		if v := recover(); v != nil {
			l.fail(err)
			l.crash(newPanicError(v))
		}
	}()
	l.onUnhandled(err)
}

func (l *Loop) unhandledPanic(err *PanicError) {
	if l.onUnhandled == nil {
		l.crash(err)
	} else {
		l.observe(err)
	}
}

// watchRejection notes that c was rejected while it had no handler. It forgets
// the latest ones that have got one since, or a task that awaits failure after
// failure within one turn would keep them all.
func (l *Loop) watchRejection(c *core) {
	n := len(l.rejections)
	for n > 0 && !l.rejections[n-1].unhandled() {
		n--
	}
	l.rejections = append(l.rejections[:n], c)
}

func (l *Loop) reportRejections() {
	rejections := l.rejections
	l.rejections = nil
	for _, c := range rejections {
		switch {
		case !c.unhandled() || l.stopped.Load():
		case l.onUnhandled == nil:
			l.fail(&RejectionError{c.err()})
		default:
			l.observe(&RejectionError{c.err()})
		}
	}
}

// newPanicError is called from a deferred function, while the stack that
// panicked is still there.
func newPanicError(v any) *PanicError { return &PanicError{v, debug.Stack()} }

// panicked reports a panic in r.
func (l *Loop) panicked(r reaction, v any) {
	if p, ok := r.(promise); ok {
		p.base().abandon(newPanicError(v))
	} else {
		l.unhandledPanic(newPanicError(v))
	}
}

// abandon reports a panic in the code that was to settle c.
func (c *core) abandon(err *PanicError) {
	c.reject(err)
	c.markHandled()
	c.loop.unhandledPanic(err)
}
