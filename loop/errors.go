package loop

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
)

// ErrDeadlock is returned by [Run] when nothing keeps the loop alive and the
// main task still awaits. A goroutine keeps it alive only if [Go] started it.
var ErrDeadlock = errors.New("loop: the main task awaits a promise that nothing can settle; " +
	"if a goroutine is meant to, start it with loop.Go and return its result")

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
func (l *Loop) OnUnhandled(f func(error)) {
	l.checkThreadUnlessEnded()
	l.onUnhandled = f
}

// observe gives err to the function of OnUnhandled. If that panics, the run ends
// with both errors.
func (l *Loop) observe(err error) {
	defer func() {
		if v := recover(); v != nil {
			l.fail(err)
			l.failWithPanic(newPanicError(v))
		}
	}()
	l.onUnhandled(err)
}

func (l *Loop) unhandledPanic(err *PanicError) {
	if l.onUnhandled == nil {
		l.failWithPanic(err)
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

// reportRejections reports the rejections that still have no handler.
func (l *Loop) reportRejections() {
	rejections := l.rejections
	l.rejections = nil // an observer may cause more
	for _, c := range rejections {
		if !c.unhandled() || l.stopped.Load() {
			continue
		}
		err := &RejectionError{Err: c.err()}
		if l.onUnhandled == nil {
			l.fail(err)
		} else {
			l.observe(err)
		}
	}
}

// newPanicError is called from a deferred function, while the stack that
// panicked is still there.
func newPanicError(v any) *PanicError { return &PanicError{Value: v, Stack: debug.Stack()} }

// panicked reports a panic in r.
func (l *Loop) panicked(r reaction, v any) {
	if p, ok := r.(promise); ok {
		p.base().rejectWithPanic(newPanicError(v))
	} else {
		l.unhandledPanic(newPanicError(v))
	}
}

// rejectWithPanic reports a panic in the code that was to settle c.
func (c *core) rejectWithPanic(err *PanicError) {
	c.reject(err)
	c.markHandled() // it is reported as a panic, and not again as a rejection
	c.loop.unhandledPanic(err)
}
