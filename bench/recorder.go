package bench

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/waitbench/waitbench/internal/timeline"
	"github.com/waitbench/waitbench/loop"
	"github.com/waitbench/waitbench/scenarios"
)

// A recorder is the [scenarios.Harness] of one run in Go.
type recorder struct {
	runner *runner
	loop   *loop.Loop // nil on the engine go
	waits  *timeline.Recorder
	start  time.Time

	mu       sync.Mutex
	sample   scenarios.Sample
	stopped  bool
	probeSet time.Time // zero unless a probe has yet to fire
}

// record runs a style once, and returns what it did.
func record(run *runner, n int, l *loop.Loop, style func(*scenarios.Env) (any, error)) scenarios.Sample {
	r := &recorder{runner: run, loop: l, waits: timeline.NewRecorder(), start: time.Now()}
	value, err := style(&scenarios.Env{N: n, Location: run.location, Loop: l, Harness: r})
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

// Begin also counts the wait towards the rounds, on the virtual clock.
func (r *recorder) Begin(label string) (end func()) {
	endInSample := r.waits.Begin(label)
	if r.runner.virtual == nil {
		return endInSample
	}
	endInRounds := r.runner.virtual.Begin(label)
	return func() {
		endInSample()
		endInRounds()
	}
}

func (r *recorder) InFlight() int {
	return len(slices.DeleteFunc(r.waits.Waits(), func(w timeline.Wait) bool { return !w.Open }))
}

func (r *recorder) Get(ctx context.Context, path string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.runner.location+path, nil)
	if err != nil {
		return nil, err
	}
	end := r.waits.Begin("GET " + path) // the virtual server counts it towards the rounds
	defer end()
	return r.runner.client.Do(request)
}

// Work spins. On the virtual clock a spin would never end, and a sleep holds the
// thread just as well.
func (r *recorder) Work(d time.Duration) {
	if r.runner.virtual != nil {
		time.Sleep(d)
		return
	}
	for end := time.Now().Add(d); time.Now().Before(end); {
		continue
	}
}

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
