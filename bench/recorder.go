package bench

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/waitbench/waitbench/internal/timeline"
	"github.com/waitbench/waitbench/loop"
	"github.com/waitbench/waitbench/scenarios"
)

// A recorder is the [scenarios.Recorder] of one run.
type recorder struct {
	loop     *loop.Loop // nil on the engine go
	waits    *timeline.Recorder
	start    time.Time
	inFlight atomic.Int64

	mu       sync.Mutex
	sample   scenarios.Sample
	stopped  bool
	probeSet time.Time // zero unless a probe has yet to fire
}

// record runs a style once, and returns what it did.
func record(e scenarios.Env, style func(*scenarios.Env) (any, error)) scenarios.Sample {
	r := &recorder{loop: e.Loop, waits: timeline.NewRecorder(), start: time.Now()}
	e.Recorder = r
	value, err := style(&e)
	r.StopClock()

	r.mu.Lock()
	defer r.mu.Unlock()
	r.sample.Value = encode(value, err)
	r.sample.Waits = r.waits.Waits()
	return r.sample
}

func (r *recorder) StopClock() {
	elapsed := time.Since(r.start)
	r.endProbe() // it has waited at least this long
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.stopped {
		r.stopped = true
		r.sample.Elapsed = elapsed
	}
}

func (r *recorder) Record(label string) (end func()) {
	recorded := r.waits.Begin(label)
	r.inFlight.Add(1)
	return func() {
		recorded()
		r.inFlight.Add(-1)
	}
}

func (r *recorder) InFlight() int { return int(r.inFlight.Load()) }

func (r *recorder) Log(event string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sample.Events = append(r.sample.Events, event)
}

func (r *recorder) Probe() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.probeSet.IsZero() {
		return
	}
	r.probeSet = time.Now()
	if r.loop != nil {
		r.loop.SetTimeout(0, r.endProbe)
	} else {
		time.AfterFunc(0, r.endProbe)
	}
}

func (r *recorder) endProbe() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.probeSet.IsZero() {
		r.sample.Lags = append(r.sample.Lags, time.Since(r.probeSet))
		r.probeSet = time.Time{}
	}
}
