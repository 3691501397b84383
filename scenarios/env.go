package scenarios

import (
	"time"

	"github.com/waitbench/waitbench/loop"
	"github.com/waitbench/waitbench/waittest"
)

// An Env is the world of one run of a style.
type Env struct {
	N        int           // the size of the work, where that varies
	Location string        // of the scenario's fixture: a URL or a file
	Loop     *loop.Loop    // nil on the engine go
	Virtual  *waittest.Env // nil on the real clock
	Recorder
}

// A Recorder makes a [Sample] of what a style does. Any goroutine may call it.
type Recorder interface {
	// Record notes the start of a wait. Its end must be called at most once.
	Record(label string) (end func())
	// InFlight returns how many waits have started and not ended.
	InFlight() int
	// Log notes an event, for a style that declares their order.
	Log(event string)
	// Probe sets a zero-delay timer, unless the last one has yet to fire, and
	// notes how long it takes.
	Probe()
	// StopClock ends the timed part of a style that has more to check.
	StopClock()
}

// Begin records the start of a wait, and on the virtual clock also counts it
// towards the rounds. Its end must be called at most once.
func (e *Env) Begin(label string) (end func()) {
	recorded := e.Record(label)
	if e.Virtual == nil {
		return recorded
	}
	counted := e.Virtual.Begin(label)
	return func() {
		recorded()
		counted()
	}
}

// Work keeps the thread busy for d. It is not a wait. On the virtual clock a
// spin would never end, and a sleep holds the thread just as well.
func (e *Env) Work(d time.Duration) {
	if e.Virtual != nil {
		time.Sleep(d)
		return
	}
	for end := time.Now().Add(d); time.Now().Before(end); {
		continue
	}
}
