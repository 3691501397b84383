package bench

import (
	"context"
	"errors"
	"fmt"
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
	release  func()
	process  *process
}

// NewRunner returns a runner for c. It must be closed.
func NewRunner(c scenarios.Case) *Runner { return &Runner{c: c} }

// Run runs the case once, at size n, and checks what it did.
func (r *Runner) Run(ctx context.Context, n int) (s scenarios.Sample, err error) {
	if r.release == nil {
		if r.location, r.release, err = setUp(r.c, new(scenarios.Env)); err != nil {
			return s, err
		}
	}
	if r.c.Engine.JavaScript() || r.c.Scenario.Isolated {
		s, err = r.runInProcess(ctx, n)
	} else {
		s, err = runHere(ctx, r.c, &scenarios.Env{N: n, Location: r.location})
	}
	if err != nil {
		return s, err
	}
	s.Late = s.Elapsed - r.c.Style.Ideal
	return s, check(r.c, s, n)
}

// Close releases the fixture and ends the engine.
func (r *Runner) Close() {
	r.stopProcess()
	if r.release != nil {
		r.release()
	}
}

// RunVirtual runs the case once on the virtual clock, and checks what it did.
func RunVirtual(c scenarios.Case, virtual *waittest.Env) (scenarios.Sample, error) {
	e := &scenarios.Env{N: c.Style.N, Virtual: virtual}
	location, release, err := setUp(c, e)
	if err != nil {
		return scenarios.Sample{}, err
	}
	defer release()
	e.Location = location
	s, err := runHere(virtual.Context(), c, e)
	if err != nil {
		return s, err
	}
	return s, check(c, s, e.N)
}

func setUp(c scenarios.Case, e *scenarios.Env) (location string, release func(), err error) {
	if c.Scenario.Fixture == nil {
		return "", func() {}, nil
	}
	if location, release, err = c.Scenario.Fixture(e); err != nil {
		return "", nil, fmt.Errorf("setting up: %w", err)
	}
	return location, release, nil
}

var errStyleReturned = errors.New("the style returned")

// runHere runs a case of the engine loop or go. Whatever the style leaves running,
// such as the loser of a race, ends with it.
func runHere(ctx context.Context, c scenarios.Case, e *scenarios.Env) (s scenarios.Sample, _ error) {
	sample := func(style func(*scenarios.Env) (any, error)) {
		for range c.Scenario.Repeats {
			record(*e, style)
		}
		runs, total := max(c.Scenario.Repeats, 1), time.Duration(0)
		for range runs {
			s = record(*e, style)
			total += s.Elapsed
		}
		s.Elapsed = total / time.Duration(runs)
	}
	if c.Engine == scenarios.Go {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		sample(func(e *scenarios.Env) (any, error) { return c.Style.Go(ctx, e) })
		return s, nil
	}
	err := loop.Run(ctx, func(t *loop.Task) error {
		e.Loop = t.Loop
		sample(func(e *scenarios.Env) (any, error) { return c.Style.Loop(e, t) })
		return errStyleReturned
	})
	if errors.Is(err, errStyleReturned) {
		err = nil
	}
	return s, err
}
