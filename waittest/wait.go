package waittest

import (
	"context"
	"time"

	"github.com/waitbench/waitbench/internal/timeline"
)

// Wait blocks for d and records that as a wait. It stands for a call to
// anything slow, such as a cache or a gRPC service.
//
// If ctx is done first, Wait returns ctx.Err() and the wait is unfinished.
// If ctx is done already, nothing is recorded.
func (e *Env) Wait(ctx context.Context, label string, d time.Duration) error {
	e.parkIfAbandoned()
	if err := ctx.Err(); err != nil {
		return err
	}
	span := e.open(labelOf(ctx, label), callSite())
	if err := e.delay(ctx, span, d); err != nil {
		span.Cancel()
		return err
	}
	span.End()
	return nil
}

// Begin starts a wait and returns the function that ends it. It does not block,
// so it suits callbacks and tasks on an event loop, which bring their own delay.
// Calls of end after the first do nothing.
func (e *Env) Begin(label string) (end func()) {
	e.parkIfAbandoned()
	return e.open(label, callSite()).End
}

// delay sleeps for d as part of a wait, and notes how late the timer was.
func (e *Env) delay(ctx context.Context, span timeline.Span, d time.Duration) error {
	due := time.Now().Add(max(d, 0))
	if err := e.sleep(ctx, d); err != nil {
		return err
	}
	if e.realClock {
		span.Overran(max(time.Since(due), 0))
	}
	return nil
}

// open starts to record a wait.
func (e *Env) open(label string, c caller) timeline.Span {
	return e.openTo("", label, c)
}

// openTo is like open, for a wait on a server that has a name.
func (e *Env) openTo(host, label string, c caller) timeline.Span {
	if e.ctx.Err() != nil {
		return timeline.Span{} // the result has been taken
	}
	if c.onMain {
		c.goroutine = e.mainGoroutine
	}
	if c.entry != "" {
		c.place = e.ancestry.placeOf(c)
	}
	return e.recorder.Open(timeline.Wait{
		Label: label, Host: host, Site: c.site, Stack: c.stack, Goroutine: c.goroutine, Starter: c.starter,
	})
}

func (e *Env) newRecorder() *timeline.Recorder {
	r := timeline.NewRecorder()
	r.Slack = slack(e.realClock)
	return r
}

// spawnFunction spawns the measured function, and notes which goroutine is its own.
func (e *Env) spawnFunction(f func(*Env)) <-chan struct{} {
	return e.spawn("the function", func() { e.callFunction(f) })
}

// mainFrame is on the stack of the function's own goroutine, and of no other.
var mainFrame = thisPackage + ".(*Env).callFunction"

func (e *Env) callFunction(f func(*Env)) {
	e.mainGoroutine = currentGoroutine()
	f(e)
}
