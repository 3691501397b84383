package cause

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/waitbench/waitbench/internal/gate"
)

// manyThreads is enough that those who want a lock queue for it.
const manyThreads = 8

// blocking finds the locks and channels that are waited for longer.
func (e *explainer) blocking(ctx context.Context) (gate.Cause, error) {
	cause, parallel, err := e.profileBlocking(ctx, func(sample) bool { return true })
	if err != nil || len(cause.Rows) > 0 || !parallel {
		return cause, err
	}
	// Two or three threads spin for a lock, which the profiler does not count.
	// Many wait erratically at every lock, so only edited lines can be blamed.
	cause, _, err = e.profileBlocking(ctx, underEditedLine, fmt.Sprint("-test.cpu=", manyThreads))
	cause.Summary += fmt.Sprintf(" It was measured with -cpu %d, to bring out the waiting.", manyThreads)
	return cause, err
}

func underEditedLine(s sample) bool {
	return slices.ContainsFunc(s.stack, func(f frame) bool { return f.edited })
}

// profileBlocking compares the waits that are suspect, and reports whether the
// benchmark is parallel. The block profiler costs CPU time, so it gets a short
// run of its own.
func (e *explainer) profileBlocking(
	ctx context.Context, suspect func(sample) bool, flags ...string,
) (cause gate.Cause, parallel bool, err error) {
	n := max(e.Iterations/3, 1)
	before, after, err := e.recordBoth(ctx, n, "block", append(flags, "-test.blockprofilerate=10000")...)
	if err != nil {
		return cause, false, err
	}
	parallel = slices.ContainsFunc(after.Sample, func(s *profile.Sample) bool {
		return under(s, "testing.(*B).RunParallel")
	})
	e.change.align(before.Profile, after.Profile)
	elapsed := gate.PerOp{Old: before.perOp("sec/op"), New: after.perOp("sec/op")}
	cause = compareBlocking(e.change.samples(before.Profile, after.Profile).filter(suspect), float64(n), elapsed)
	if len(cause.Rows) > 0 {
		e.keep(&cause, before.Profile, after.Profile)
	}
	return cause, parallel, nil
}

// compareBlocking compares the waits of ops operations, each of which took elapsed.
func compareBlocking(ss samples, ops float64, elapsed gate.PerOp) gate.Cause {
	cause := gate.Cause{
		Kind:    gate.Blocking,
		Summary: "These lines wait longer for a lock or a channel. The time is summed over all goroutines.",
	}
	ss = ss.filter(inForeground).chargeTo(innermost(own)).filter(func(s sample) bool {
		return !strings.HasPrefix(s.calls, "testing.") // RunParallel waits for its goroutines
	})
	for _, line := range largestFirst(ss.lines(), byAmount) {
		// A goroutine that waits for the others to finish waits longer whatever
		// slowed them. So it is the share of the time that must have grown.
		const minGain, minFactor = 0.1, 1.5
		waited := line.perOp(byAmount, ops*1e9)
		before, after := waited.Old/elapsed.Old, waited.New/elapsed.New
		grew := waited.New > waited.Old && after > before+minGain && after > before*minFactor
		if grew && len(cause.Rows) < maxRows {
			row := line.row(byAmount)
			row.Seconds = waited
			cause.Rows = append(cause.Rows, row)
		}
	}
	return cause
}
