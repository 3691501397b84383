package scenarios

import (
	"sync"
	"time"

	"github.com/waitbench/waitbench/internal/timeline"
	"github.com/waitbench/waitbench/loop"
	"github.com/waitbench/waitbench/waittest"
)

// An env is the world of one run: what a style waits for, and what records it.
type env struct {
	n int // the size of the work, where that varies

	location string        // of the scenario's fixture: a URL or a file
	loop     *loop.Loop    // nil on the engine go
	virtual  *waittest.Env // nil on the real clock
	recorder *timeline.Recorder
	start    time.Time

	mu       sync.Mutex
	sample   Sample
	stopped  bool
	inFlight int
	probeSet time.Time // zero unless a probe has yet to fire
}

// time runs a style on a copy of e, and returns what it did.
func (e *env) time(style func(*env) (any, error)) Sample {
	run := &env{n: e.n, location: e.location, loop: e.loop, virtual: e.virtual}
	run.recorder, run.start = timeline.NewRecorder(), time.Now()
	value, err := style(run)
	run.stopClock()

	run.mu.Lock()
	defer run.mu.Unlock()
	run.sample.Value, run.sample.Waits = encode(value, err), run.recorder.Waits()
	return run.sample
}

// stopClock ends the timed part of a style that has more to check.
func (e *env) stopClock() {
	elapsed := time.Since(e.start)
	e.endProbe() // it has waited at least this long
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.stopped {
		e.stopped, e.sample.Elapsed = true, elapsed
	}
}

// begin records the start of a wait. Its end must be called at most once.
func (e *env) begin(label string) (end func()) {
	recorded, counted := e.recorder.Begin(label), func() {}
	if e.virtual != nil {
		counted = e.virtual.Begin(label)
	}
	e.open(1)
	return func() {
		recorded()
		counted()
		e.open(-1)
	}
}

// open adds to the number of waits in flight, and returns it.
func (e *env) open(delta int) int {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.inFlight += delta
	return e.inFlight
}

// log records an event, for a style that declares their order.
func (e *env) log(event string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.sample.Events = append(e.sample.Events, event)
}

// work keeps the thread busy for d. It is not a wait. On the virtual clock a
// spin would never end, and a sleep holds the thread just as well.
func (e *env) work(d time.Duration) {
	if e.virtual != nil {
		time.Sleep(d)
		return
	}
	for end := time.Now().Add(d); time.Now().Before(end); {
		continue
	}
}

// probe sets a zero-delay timer, unless the last one has yet to fire, to record
// how long it takes.
func (e *env) probe() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.probeSet.IsZero() {
		return
	}
	e.probeSet = time.Now()
	if e.loop != nil {
		e.loop.SetTimeout(0, e.endProbe)
	} else {
		time.AfterFunc(0, e.endProbe)
	}
}

func (e *env) endProbe() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.probeSet.IsZero() {
		e.sample.Lags = append(e.sample.Lags, time.Since(e.probeSet))
		e.probeSet = time.Time{}
	}
}
