package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/waitbench/waitbench/loop"
	"github.com/waitbench/waitbench/scenarios"
	"github.com/waitbench/waitbench/waittest"
)

// A Runner runs one case on the real clock, as often as it is asked to. It
// keeps the case's fixture and JavaScript engine between runs, so that their
// start is not timed.
type Runner struct {
	c        scenarios.Case
	location string
	release  func()  // nil until the fixture is set up
	engine   *engine // nil until one is needed
}

// NewRunner returns a runner for c. It must be closed.
func NewRunner(c scenarios.Case) *Runner { return &Runner{c: c} }

// warmUpSize is enough for a compiler to see an isolated scenario's code, and
// too small to show in its memory.
const warmUpSize = 2000

// Run runs the case once, at size n, and checks what it did. The peak memory of
// an isolated case on loop or go is that of this process.
func (r *Runner) Run(ctx context.Context, n int) (s scenarios.Sample, err error) {
	isolated := r.c.Scenario.Isolated
	if isolated {
		defer r.stopEngine()
		if _, err := r.sample(ctx, min(n, warmUpSize)); err != nil {
			return s, err
		}
	}
	s, err = r.sample(ctx, n)
	if err != nil {
		return s, err
	}
	s.Late = s.Elapsed - r.c.Style.Ideal
	if isolated {
		s.PeakRSS, err = peakRSS(r.pid())
		if err != nil {
			return s, err
		}
	}
	return s, check(r.c, s, n)
}

// sample starts what the case still lacks, and runs it once.
func (r *Runner) sample(ctx context.Context, n int) (s scenarios.Sample, err error) {
	if r.release == nil {
		r.location, r.release, err = setUp(r.c, new(scenarios.Env))
		if err != nil {
			return s, err
		}
	}
	env := scenarios.Env{N: n, Location: r.location}
	if !r.c.Engine.JavaScript() {
		return runGo(ctx, r.c, env)
	}
	if r.engine == nil {
		r.engine, err = startEngine(r.c.Engine)
		if err != nil {
			return s, fmt.Errorf("starting %s: %w", r.c.Engine, err)
		}
	}
	return r.engine.run(ctx, r.c, env)
}

// pid returns the process that runs the case.
func (r *Runner) pid() int {
	if r.engine == nil {
		return os.Getpid()
	}
	return r.engine.child.Pid()
}

func (r *Runner) stopEngine() {
	if r.engine != nil {
		r.engine.stop()
		r.engine = nil
	}
}

// Close ends the engine and releases the fixture.
func (r *Runner) Close() {
	r.stopEngine()
	if r.release != nil {
		r.release()
	}
}

// RunVirtual runs the case once on the virtual clock, and checks what it did.
func RunVirtual(c scenarios.Case, virtual *waittest.Env) (scenarios.Sample, error) {
	env := scenarios.Env{N: c.Style.N, Virtual: virtual}
	location, release, err := setUp(c, &env)
	if err != nil {
		return scenarios.Sample{}, err
	}
	defer release()
	env.Location = location
	s, err := runGo(virtual.Context(), c, env)
	if err != nil {
		return s, err
	}
	return s, check(c, s, env.N)
}

func setUp(c scenarios.Case, env *scenarios.Env) (location string, release func(), err error) {
	if c.Scenario.Fixture == nil {
		return "", func() {}, nil
	}
	location, release, err = c.Scenario.Fixture(env)
	if err != nil {
		return "", nil, fmt.Errorf("setting up: %w", err)
	}
	return location, release, nil
}

// errStyleReturned ends a loop that would otherwise wait for its timers.
var errStyleReturned = errors.New("the style returned")

// runGo runs a case of the engine loop or go. Whatever the style leaves running,
// such as the loser of a race, ends with it.
func runGo(ctx context.Context, c scenarios.Case, env scenarios.Env) (s scenarios.Sample, _ error) {
	if c.Engine == scenarios.Go {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		return repeat(c, env, func(e *scenarios.Env) (any, error) { return c.Style.Go(ctx, e) }), nil
	}
	err := loop.Run(ctx, func(t *loop.Task) error {
		env.Loop = t.Loop
		s = repeat(c, env, func(e *scenarios.Env) (any, error) { return c.Style.Loop(e, t) })
		return errStyleReturned
	})
	if errors.Is(err, errStyleReturned) {
		return s, nil
	}
	return s, err
}

// repeat runs a style as often as its scenario asks, and returns the last run
// with the mean time.
func repeat(c scenarios.Case, env scenarios.Env, style func(*scenarios.Env) (any, error)) (s scenarios.Sample) {
	for range c.Scenario.Repeats {
		record(env, style) // to warm up
	}
	runs := max(c.Scenario.Repeats, 1)
	var total time.Duration
	for range runs {
		s = record(env, style)
		total += s.Elapsed
	}
	s.Elapsed = total / time.Duration(runs)
	return s
}
