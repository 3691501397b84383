package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/waitbench/waitbench/internal/timeline"
	"github.com/waitbench/waitbench/loop"
	"github.com/waitbench/waitbench/scenarios"
	"github.com/waitbench/waitbench/waittest"
)

// A runner samples one case, as often as it is asked to. It keeps the case's
// fixture and JavaScript engine between samples, so that their start is not
// timed. It must be closed.
type runner struct {
	scenarios.Case
	virtual *waittest.Env // nil on the real clock
	fixture
	process *engine         // nil until one is needed
	waits   []timeline.Wait // of the last sample that was reported
}

// warmUpSize is enough for a compiler to see an isolated scenario's code, and
// too small to show in its memory.
const warmUpSize = 2000

// sample takes one sample of size n, and checks it. For an isolated scenario it also
// takes the peak memory of the JavaScript engine or, on loop and go, of this process.
func (r *runner) sample(ctx context.Context, n int) (scenarios.Sample, error) {
	if r.Scenario.Isolated {
		if _, err := r.run(ctx, min(n, warmUpSize)); err != nil {
			return scenarios.Sample{}, err
		}
	}
	runs, err := r.run(ctx, n)
	if err != nil {
		return scenarios.Sample{}, err
	}
	s, err := sampleOf(r.Case, n, runs)
	if err != nil || !r.Scenario.Isolated {
		return s, err
	}
	pid := os.Getpid()
	if r.Engine.JavaScript() {
		pid = r.process.pid
	}
	s.PeakRSS, err = peakRSS(pid)
	return s, err
}

// run starts what the case still lacks, and makes the runs of one sample.
func (r *runner) run(ctx context.Context, n int) (_ []scenarios.Sample, err error) {
	if err := r.openFixture(r.Scenario, r.virtual); err != nil {
		return nil, err
	}
	if !r.Engine.JavaScript() {
		return r.runGo(ctx, n)
	}
	if r.process == nil {
		r.process, err = startEngine(r.Engine)
		if err != nil {
			return nil, fmt.Errorf("starting %s: %w", r.Engine, err)
		}
	}
	return r.process.run(ctx, r.Case, n, r.location)
}

// close ends the engine and releases the fixture.
func (r *runner) close() {
	if r.process != nil {
		r.process.stop()
	}
	if r.release != nil {
		r.release()
	}
}

// sampleVirtual takes one sample of a case on the virtual clock, and checks it.
func sampleVirtual(c scenarios.Case, virtual *waittest.Env) (scenarios.Sample, error) {
	r := &runner{Case: c, virtual: virtual}
	defer r.close()
	return r.sample(virtual.Context(), c.Style.N)
}

// runsPerSample counts a scenario's repeats, and as many before them to warm up.
func runsPerSample(s *scenarios.Scenario) int { return max(2*s.Repeats, 1) }

// sampleOf checks every run, and returns the last with the mean time of those
// that follow the warm-up.
func sampleOf(c scenarios.Case, n int, runs []scenarios.Sample) (scenarios.Sample, error) {
	for _, run := range runs {
		if err := check(c, run, n); err != nil {
			return run, err
		}
	}
	timed := runs[c.Scenario.Repeats:]
	var total time.Duration
	for _, run := range timed {
		total += run.Elapsed
	}
	s := runs[len(runs)-1]
	s.Elapsed = total / time.Duration(len(timed))
	s.Late = s.Elapsed - c.Style.Ideal
	return s, nil
}

// errStyleReturned ends a loop that would otherwise wait for its timers.
var errStyleReturned = errors.New("the style returned")

// runGo makes the runs of one sample on the engine loop or go. Whatever the style
// leaves running, such as the loser of a race, ends with them.
func (r *runner) runGo(ctx context.Context, n int) ([]scenarios.Sample, error) {
	runs := make([]scenarios.Sample, runsPerSample(r.Scenario))
	if r.Engine == scenarios.Go {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		for i := range runs {
			runs[i] = record(r, n, nil, func(e *scenarios.Env) (any, error) { return r.Style.Go(ctx, e) })
		}
		return runs, nil
	}
	err := loop.Run(ctx, func(t *loop.Task) error {
		for i := range runs {
			runs[i] = record(r, n, t.Loop, func(e *scenarios.Env) (any, error) { return r.Style.Loop(e, t) })
		}
		return errStyleReturned
	})
	if !errors.Is(err, errStyleReturned) {
		return nil, err
	}
	return runs, nil
}
