// Package measure runs the suite's benchmarks with no Go toolchain, by starting
// this program again as a test binary. The program must call
// [bench.ServeIfAsked] first.
package measure

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/waitbench/waitbench/bench"
	"github.com/waitbench/waitbench/internal/sampler"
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
	Clock scenarios.Clock
	Cases []scenarios.Case // those of a scenario together
	Count int              // samples of each

	// Progress is told of each case that starts. It may be called concurrently.
	Progress func(done int, starting scenarios.Case)
	// Scenario is given the output of each scenario, in order, as it finishes.
	Scenario func(output string) error
}

type result struct {
	output []byte
	err    error
}

// Run carries the plan out, and returns the output of all its cases as one run
// of go test would print it, less the header. A case that fails does not stop
// the others: its output is in the run, and its error among the failures.
func (p Plan) Run(ctx context.Context) (output string, failures []error, err error) {
	self, err := os.Executable()
	if err != nil {
		return "", nil, err
	}
	// A child that is killed cannot remove its own files.
	tmp, err := os.MkdirTemp("", "waitbench-")
	if err != nil {
		return "", nil, fmt.Errorf("%w; set TMPDIR to a directory that can be written", err)
	}
	defer os.RemoveAll(tmp)
	binary := sampler.Binary{Path: self, Args: []string{bench.ChildArg(p.Clock)}, Env: []string{"TMPDIR=" + tmp, "TMP=" + tmp}}

	results := make([]chan result, len(p.Cases))
	for i := range results {
		results[i] = make(chan result, 1)
	}
	var children sync.WaitGroup
	defer children.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	children.Go(func() { p.start(ctx, binary, &children, results) })

	var run merger
	for i, c := range p.Cases {
		var r result
		select {
		case r = <-results[i]:
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			return "", nil, context.Cause(ctx)
		}
		if failed, ok := errors.AsType[*sampler.RunError](r.err); ok {
			r.output = failed.Output
		}
		if r.err != nil {
			run.failed = true
			switch {
			case wrongValue(r.err):
			case c.Engine.JavaScript():
				failures = append(failures, fmt.Errorf("%w\nLater benchmarks on %s were skipped; -engine loop,go leaves it out", r.err, c.Engine))
			default:
				failures = append(failures, r.err)
			}
		}
		run.add(string(r.output))
		if i+1 == len(p.Cases) || p.Cases[i+1].Scenario != c.Scenario {
			if err := p.Scenario(run.flush()); err != nil {
				return "", nil, err
			}
		}
	}
	return run.String(), failures, nil
}

// start starts the cases in order, each when there is room for it.
func (p Plan) start(ctx context.Context, binary sampler.Binary, children *sync.WaitGroup, results []chan result) {
	var (
		room   = semaphore.NewWeighted(sideBySide)
		done   atomic.Int64
		broken sync.Map // the JavaScript engines that crashed or hung
	)
	for i, c := range p.Cases {
		weight := int64(1)
		if c.Scenario.Busy && p.Clock == scenarios.Real {
			weight = sideBySide
		}
		if room.Acquire(ctx, weight) != nil {
			return
		}
		p.Progress(int(done.Load()), c)
		children.Go(func() {
			defer room.Release(weight)
			defer done.Add(1)
			if _, ok := broken.Load(c.Engine); ok {
				// It would only fail again, and perhaps slowly.
				results[i] <- result{output: []byte(bench.Note(bench.NoteSkipped, c.Name()+", because its engine had failed"))}
				return
			}
			output, err := binary.Run(ctx, sampler.Request{
				Name:      "Benchmark" + c.Name(),
				Benchtime: c.Scenario.Benchtime,
				Count:     p.Count,
				Timeout:   time.Duration(p.Count+1) * 3 * time.Minute,
			})
			if err != nil && c.Engine.JavaScript() && !wrongValue(err) {
				broken.Store(c.Engine, true)
			}
			results[i] <- result{output, err}
		})
		if weight == 1 && p.Clock == scenarios.Real {
			time.Sleep(stagger)
		}
	}
}

// wrongValue reports whether a child failed by giving a wrong value. That is a
// failed claim, which the run itself records.
func wrongValue(err error) bool { return strings.Contains(err.Error(), "# "+bench.NoteWrong+": ") }
