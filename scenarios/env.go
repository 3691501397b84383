package scenarios

import (
	"context"
	"net/http"
	"time"

	"github.com/waitbench/waitbench/loop"
)

// An Env is the world of one run of a style.
type Env struct {
	N        int        // the size of the work, where that varies
	Location string     // the name of the scenario's File, or the URL of its Server
	Loop     *loop.Loop // nil on the engine go
	Harness
}

// A Harness makes a [Sample] of what a style does, on either clock. Any goroutine
// may call it.
type Harness interface {
	// Begin notes the start of a wait. Its end must be called at most once.
	Begin(label string) (end func())
	// InFlight returns how many waits have started and not ended.
	InFlight() int
	// Get sends a request to the scenario's Server, and notes it as a wait.
	Get(ctx context.Context, path string) (*http.Response, error)
	// Work keeps the thread busy for d. It is not a wait.
	Work(d time.Duration)
	// Log notes an event, for a style that declares their order.
	Log(event string)
	// Probe sets a zero-delay timer, unless the last one has yet to fire, and
	// notes how long it takes.
	Probe()
	// StopClock ends the timed part of a style that has more to check.
	StopClock()
}

// watchedTimer labels the wait for a timer that a style sets itself.
const watchedTimer = "zero-delay timer"

// WatchTimer returns a callback for a timer that is about to be set, and a
// promise of its call. The time until then is the timer's lag.
func (e *Env) WatchTimer() (callback func(), fired *loop.Promise[any]) {
	fired = loop.New(e.Loop, func(r loop.Resolver[any]) {
		callback = e.watch(func() { r.Resolve(nil) })
	})
	return callback, fired
}

// WatchGoTimer is WatchTimer on the engine go.
func (e *Env) WatchGoTimer() (callback func(), fired <-chan struct{}) {
	done := make(chan struct{})
	return e.watch(func() { close(done) }), done
}

func (e *Env) watch(fired func()) (callback func()) {
	end := e.Begin(watchedTimer)
	return func() {
		end()
		e.Log("timer")
		fired()
	}
}
