package revision

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"golang.org/x/perf/benchfmt"

	"github.com/waitbench/waitbench/internal/compare"
	"github.com/waitbench/waitbench/internal/gate"
)

const (
	// The long runs of a suite share longTotal, within these limits. The most is
	// go test's own length. The least meets any cost that go test meets a few times.
	longTotal        = 2 * time.Second
	minLong, maxLong = 300 * time.Millisecond, time.Second
	// glanceTime is the length of the runs that look at unchanged code.
	glanceTime = 10 * time.Millisecond
	// maxIterations is the most that package testing runs.
	maxIterations = 1e9
)

// A step is one try at a number of iterations, and how long the slower side took.
type step struct{ n, seconds float64 }

// start gives a benchmark its lengths and its first rounds, in place of any others.
func (c *Comparison) start(ctx context.Context, b *benchmark, glance bool) error {
	b.Benchmark = gate.Benchmark{ID: b.ID, Glance: glance, LongOnly: true}
	length := min(max(longTotal/time.Duration(len(c.benchmarks)), minLong), maxLong)
	// A long run must be several short ones, to show what is paid once.
	length = max(length, min(5*c.SampleTime, maxLong))
	if glance {
		length = glanceTime
	}
	steps, last, err := c.ramp(ctx, b, max(length, c.SampleTime).Seconds())
	if err != nil {
		return err
	}
	b.long = steps[len(steps)-1]
	round, err := c.runRound(ctx, b, int(b.long.n), quickRound, last)
	if err != nil {
		return err
	}
	b.Long = append(b.Long, round)

	b.shortN = shortIterations(steps, c.SampleTime.Seconds())
	ownLength := last.new.result.Iters != int(b.long.n) // it sets b.N, as waittest does
	if glance || ownLength || b.old == nil || c.Iterations > 0 || b.shortN == 0 {
		return nil
	}
	b.LongOnly = false
	return c.addShort(ctx, b, quickRound)
}

// extend adds the rounds that a benchmark needs.
func (c *Comparison) extend(ctx context.Context, b *benchmark, need gate.Need) error {
	if b.Glance {
		return c.start(ctx, b, false)
	}
	if need.Short {
		limit := carefulRound
		if need.Urgency == gate.Owed {
			limit = quickRound // every benchmark is owed these, so they must be cheap
		}
		if err := c.addShort(ctx, b, limit); err != nil {
			return err
		}
	}
	if need.Long {
		round, err := c.runRound(ctx, b, int(b.long.n), quickRound)
		if err != nil {
			return err
		}
		b.Long = append(b.Long, round)
	}
	return nil
}

func (c *Comparison) addShort(ctx context.Context, b *benchmark, limit time.Duration) error {
	round, err := c.runRound(ctx, b, b.shortN, limit)
	if err != nil {
		return err
	}
	b.Short = append(b.Short, round)
	return nil
}

// ramp runs pairs of more and more iterations, until the slower side takes about
// goal seconds. Both sides get the same number, so that what happens once, or
// grows with b.N, weighs the same in both.
func (c *Comparison) ramp(ctx context.Context, b *benchmark, goal float64) (steps []step, last pair, err error) {
	var first pair
	for n := float64(max(c.Iterations, 1)); n > 0; n = nextIterations(steps, goal) {
		last, err = c.runPair(ctx, b, int(n))
		if err != nil {
			return nil, last, err
		}
		if steps == nil {
			first = last
		}
		steps = append(steps, step{n, max(last.old.seconds(first.old), last.new.seconds(first.new))})
		capped := float64(last.new.result.Iters) < n/2 // it sets b.N, so asking for more is no use
		if c.Iterations > 0 || capped || c.isExact(last.new.result) {
			break
		}
	}
	return steps, last, nil
}

// nextIterations returns the number to try after some steps, or 0 if the last
// has spent about goal seconds in the benchmark's loop, or is as long as go test's.
func nextIterations(steps []step, goal float64) float64 {
	const nearly = 0.8
	last, once := steps[len(steps)-1], paidOnce(steps)
	most := max(goal, maxLong.Seconds())
	aim := min(goal+once, most)
	if last.seconds-once >= nearly*goal || last.seconds >= nearly*most || last.n >= maxIterations {
		return 0
	}
	// A stop on the way shows a cost that grows with b.N, before it overshoots by much.
	growth := goal / 10 / last.seconds
	if last.seconds >= goal/20 {
		growth = max(aim/last.seconds, 1.25)
	}
	if len(steps) > 1 {
		before := steps[len(steps)-2]
		more, longer := last.n/before.n, last.seconds/before.seconds
		switch {
		case longer > math.Pow(more, 1.5) && more > 1.5:
			growth = math.Sqrt(growth) // the time may go with the square of b.N
		case once > nearly*last.seconds && longer < 1.1:
			growth = max(growth, 4) // the loop is still nothing beside the set-up
		}
	}
	return min(math.Ceil(last.n*min(growth, 100)), maxIterations)
}

// paidOnce returns the seconds of a run that do not depend on its iterations,
// such as set-up with the timer running. After one step that may be all of them.
func paidOnce(steps []step) float64 {
	last := steps[len(steps)-1]
	quickest := slices.MinFunc(steps, func(a, b step) int { return cmp.Compare(a.seconds, b.seconds) })
	if quickest.n == last.n {
		return last.seconds
	}
	each := (last.seconds - quickest.seconds) / (last.n - quickest.n)
	return max(0, quickest.seconds-quickest.n*each)
}

// seconds returns the length of a run, given the first run of its side. That is
// the time on its timer, unless the timer is stopped for far longer.
func (r run) seconds(first run) float64 {
	if r.result == nil {
		return 0
	}
	// The set-up that the first run did once, a later one does twice.
	beyondSetUp := max(r.wall-3*first.wall, 0).Seconds()
	each, ok := r.result.Value("sec/op")
	if !ok || math.IsNaN(each) {
		return beyondSetUp
	}
	return max(each*float64(r.result.Iters), beyondSetUp/4)
}

// shortIterations returns the iterations of a run of about some seconds, given
// the ramp to a long one, or 0 if a run can hardly be shorter than that.
func shortIterations(steps []step, seconds float64) int {
	// One iteration alone is run cold, unlike any other number.
	const least = 2
	long := steps[len(steps)-1]
	if long.n < 4*least || long.seconds < 4*seconds {
		return 0
	}
	// What is paid once must not drown the loop.
	seconds = max(seconds, 20*paidOnce(steps))

	// A disturbed step would make runs too short, so the boldest step counts.
	n := float64(least)
	for _, s := range steps {
		if s.seconds > seconds {
			s.n *= seconds / s.seconds
		}
		n = max(n, s.n)
	}
	return int(min(math.Ceil(n), long.n/4))
}

// isExact reports whether a result has no noise, and so gains nothing from length.
func (c *Comparison) isExact(r *benchfmt.Result) bool {
	exact := func(v benchfmt.Value) bool { return compare.UnitOf(v.Unit, c.found.Units).Exact }
	noisy := func(v benchfmt.Value) bool { return v.Value != 0 && !exact(v) }
	return slices.ContainsFunc(r.Values, exact) && !slices.ContainsFunc(r.Values, noisy)
}
