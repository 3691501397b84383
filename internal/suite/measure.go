package suite

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/waitbench/waitbench/bench"
	"github.com/waitbench/waitbench/scenarios"
)

// Cases that only wait run side by side. They start a little apart, so that
// their start-ups and timers do not meet.
const (
	sideBySide = 12
	stagger    = 53 * time.Millisecond
)

// A Plan says what to measure.
type Plan struct {
	Setup *bench.Setup
	Cases []scenarios.Case // those of a scenario together
	Count int              // samples of each

	// Progress is told of each case that starts.
	Progress func(done, total int, starting scenarios.Case)
	// Finished is given the finding of each scenario, in order, as it finishes.
	Finished func(*Finding) error
}

// An Outcome is what came of a plan.
type Outcome struct {
	Run      *Run
	Raw      string  // the same in the Go benchmark format
	Failures []error // of the cases that crashed or hung
}

// A job is one process: some samples of one case.
type job struct {
	scenarios.Case
	count int

	done chan struct{} // closed when the rest is set
	bench.Measurement
	err error
}

// failure returns why the job crashed or hung, if it did. A wrong value is not
// that, but a failed claim.
func (j *job) failure() error {
	_, wrong := errors.AsType[bench.WrongError](j.err)
	switch {
	case j.err == nil || wrong:
		return nil
	case j.Engine.JavaScript():
		return fmt.Errorf("%w\nLater benchmarks on %s were skipped; -engine loop,go leaves it out", j.err, j.Engine)
	}
	return j.err
}

// jobs lists the processes to run.
func (p Plan) jobs() (jobs []*job) {
	for _, s := range scenarios.All() {
		cases := slices.DeleteFunc(slices.Clone(p.Cases), func(c scenarios.Case) bool { return c.Scenario != s })
		// A machine's speed drifts from second to second, so cases whose time
		// depends on it take their samples in turns.
		turns, count := 1, p.Count
		if s.InTurns || s.Isolated {
			turns, count = p.Count, 1
		}
		for range turns {
			for _, c := range cases {
				jobs = append(jobs, &job{Case: c, count: count, done: make(chan struct{})})
			}
		}
	}
	return jobs
}

// Measure carries the plan out with [bench.Measure]. A case that fails does not
// stop the others. No child is left when it returns.
func (p Plan) Measure(ctx context.Context) (*Outcome, error) {
	jobs := p.jobs()
	var children sync.WaitGroup
	defer children.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	children.Go(func() { p.start(ctx, &children, jobs) })

	run := newLiveRun(p.Setup)
	var failures []error
	for i, j := range jobs {
		select {
		case <-j.done:
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		run.addJob(j)
		if err := j.failure(); err != nil {
			failures = append(failures, err)
		}
		moreToCome := i+1 < len(jobs) && jobs[i+1].Scenario == j.Scenario
		hasResults := run.last != nil && run.last.Scenario == j.Scenario
		if moreToCome || !hasResults {
			continue
		}
		run.sort()
		if err := p.Finished(run.Findings[len(run.Findings)-1]); err != nil {
			return nil, err
		}
	}
	return &Outcome{Run: run, Raw: raw(p.Setup, run.facts, jobs), Failures: failures}, nil
}

// start starts the jobs in order, each when there is room for it.
func (p Plan) start(ctx context.Context, children *sync.WaitGroup, jobs []*job) {
	var (
		room   = semaphore.NewWeighted(sideBySide)
		done   atomic.Int64
		broken sync.Map // the JavaScript engines that crashed or hung
	)
	clock := p.Setup.Clock
	for _, j := range jobs {
		weight := int64(1)
		if j.Scenario.Busy && clock == scenarios.Real {
			weight = sideBySide // all the room, so that it runs alone
		}
		if room.Acquire(ctx, weight) != nil {
			return
		}
		p.Progress(int(done.Load()), len(jobs), j.Case)
		children.Go(func() {
			defer close(j.done)
			defer room.Release(weight)
			defer done.Add(1)
			if _, ok := broken.Load(j.Engine); ok {
				// It would only fail again, and perhaps slowly.
				j.Notes = []bench.Note{{Kind: bench.NoteSkipped, Text: j.Name() + ", because its engine had failed"}}
				return
			}
			j.Measurement, j.err = bench.Measure(ctx, clock, j.Case, j.count)
			if j.Engine.JavaScript() && j.failure() != nil {
				broken.Store(j.Engine, true)
			}
		})
		if weight == 1 && clock == scenarios.Real {
			time.Sleep(stagger)
		}
	}
}

// newLiveRun returns a run that knows what [bench.Setup.Header] would tell it.
func newLiveRun(setup *bench.Setup) *Run {
	run, _ := NewRun()
	for _, note := range setup.Notes {
		run.addNote(note)
	}
	for _, line := range setup.Config {
		run.setFact(line.Kind, line.Text)
	}
	return run
}

func (run *Run) addJob(j *job) {
	for _, result := range j.Results {
		run.addResult(result)
	}
	for _, note := range j.Notes {
		run.addNote(note)
	}
	if j.failure() != nil {
		run.addTrouble("Benchmark%s failed", j.Name())
	}
}
