package scenarios

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/waitbench/waitbench/loop"
	"github.com/waitbench/waitbench/waittest"
)

// A Runner runs one case on the real clock, as often as it is asked to. It
// keeps the case's fixture and JavaScript engine between runs, so that their
// start is not timed.
type Runner struct {
	c        Case
	location string
	release  func()
	process  *process
}

// NewRunner returns a runner for c. It must be closed.
func NewRunner(c Case) *Runner { return &Runner{c: c} }

// Run runs the case once, at size n, and checks what it did.
func (r *Runner) Run(ctx context.Context, n int) (s Sample, err error) {
	if r.release == nil {
		if r.location, r.release, err = r.c.setUp(new(env)); err != nil {
			return s, err
		}
	}
	if r.c.Engine.JavaScript() || r.c.Scenario.Isolated {
		s, err = r.runInProcess(ctx, n)
	} else {
		s, err = r.c.run(ctx, &env{n: n, location: r.location})
	}
	if err != nil {
		return s, err
	}
	s.Late = s.Elapsed - r.c.Style.Ideal
	return s, r.c.check(s, n)
}

// Close releases the fixture and ends the engine.
func (r *Runner) Close() {
	r.stopProcess()
	if r.release != nil {
		r.release()
	}
}

// RunVirtual runs the case once on the virtual clock, and checks what it did.
func (c Case) RunVirtual(virtual *waittest.Env) (Sample, error) {
	e := &env{n: c.Style.N, virtual: virtual}
	location, release, err := c.setUp(e)
	if err != nil {
		return Sample{}, err
	}
	defer release()
	e.location = location
	s, err := c.run(virtual.Context(), e)
	if err != nil {
		return s, err
	}
	return s, c.check(s, e.n)
}

func (c Case) setUp(e *env) (location string, release func(), err error) {
	if c.Scenario.fixture == nil {
		return "", func() {}, nil
	}
	if location, release, err = c.Scenario.fixture(e); err != nil {
		return "", nil, fmt.Errorf("setting up: %w", err)
	}
	return location, release, nil
}

var errStyleReturned = errors.New("the style returned")

// run runs a case of the engine loop or go. Whatever the style leaves running,
// such as the loser of a race, ends with it.
func (c Case) run(ctx context.Context, e *env) (s Sample, _ error) {
	sample := func(style func(*env) (any, error)) {
		for range c.Scenario.repeats {
			e.time(style)
		}
		runs, total := max(c.Scenario.repeats, 1), time.Duration(0)
		for range runs {
			s = e.time(style)
			total += s.Elapsed
		}
		s.Elapsed = total / time.Duration(runs)
	}
	if c.Engine == Go {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		sample(func(e *env) (any, error) { return c.Style.onGo(ctx, e) })
		return s, nil
	}
	err := loop.Run(ctx, func(t *loop.Task) error {
		e.loop = t.Loop
		sample(func(e *env) (any, error) { return c.Style.onLoop(e, t) })
		return errStyleReturned
	})
	if errors.Is(err, errStyleReturned) {
		err = nil
	}
	return s, err
}
