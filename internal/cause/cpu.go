package cause

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"github.com/waitbench/waitbench/internal/gate"
)

// The sides take turns under the CPU profiler for cpuTime, which at its fixed
// 100 Hz is about 150 samples of each. If nothing stands out, they go on.
const (
	cpuTime     = 3300 * time.Millisecond
	longCPUTime = 6500 * time.Millisecond
	tick        = 10 * time.Millisecond
)

// A gain stands out if it is this many standard errors. The functions that a
// change touched are few and suspect. The others are many, so that one of them
// is likely to look bad by chance.
const (
	touchedErrors = 2.0
	otherErrors   = 3.3
)

// time explains a slow-down by waiting, by work, or by both.
func (e *explainer) time(ctx context.Context) ([]gate.Cause, error) {
	work, err := e.cpu(ctx)
	if err != nil {
		return nil, err
	}
	waiting, err := e.blocking(ctx)
	switch {
	case err != nil:
		work.Summary += " Waiting could not be profiled: " + brief(err) + "."
		return []gate.Cause{work}, nil
	case len(waiting.Rows) == 0:
		return []gate.Cause{work}, nil
	case len(work.Rows) == 0:
		return []gate.Cause{waiting}, nil
	}
	return []gate.Cause{waiting, work}, nil
}

func (e *explainer) cpu(ctx context.Context) (gate.Cause, error) {
	var olds, news []*profile.Profile
	start := time.Now()
	// noTimeLeft reports whether one more turn would pass a limit.
	noTimeLeft := func(limit time.Duration) bool {
		spent := time.Since(start)
		return spent+spent/time.Duration(len(olds)) > limit
	}
	limit := cpuTime
	for {
		oldTurn, newTurn, err := e.recordBoth(ctx, e.Iterations, "cpu")
		if err != nil {
			return gate.Cause{}, err
		}
		seconds := newTurn.perOp("sec/op") * float64(e.Iterations)
		if 0 < seconds && seconds < tick.Seconds() {
			const summary = "A run is too short for the CPU profiler. Give -benchtime a time, or a larger count."
			return gate.Cause{Kind: gate.CPU, Summary: summary}, nil
		}
		olds = append(olds, oldTurn.Profile)
		news = append(news, newTurn.Profile)
		if !noTimeLeft(limit) {
			continue
		}

		before, oldErr := profile.Merge(olds)
		after, newErr := profile.Merge(news)
		if err := errors.Join(oldErr, newErr); err != nil {
			return gate.Cause{}, err
		}
		e.change.align(before, after)
		c := compareCPU(e.change.samples(before, after), e.Change)
		cause := c.cause(float64(len(olds) * e.Iterations))
		if len(cause.Rows) > 0 || c.waits || noTimeLeft(longCPUTime) {
			after.Scale(c.scale)
			e.keep(&cause, before, after)
			return cause, nil
		}
		limit = longCPUTime
	}
}

// A cpuComparison is the CPU samples of equally many operations on each side.
type cpuComparison struct {
	samples
	oldTicks, newTicks float64 // of the benchmark's own work
	// scale brings the new side to the speed that the machine had for the old,
	// and doubt is its relative error. The amounts are scaled, the counts not.
	scale, doubt float64
	waits        bool // the benchmark slowed by much more than its CPU time grew
}

// compareCPU weighs samples, given the change in time that the gate measured.
//
// A machine's speed drifts between two profiles by as much as the change that
// is sought. The gate took many more turns, so its figure sets the ratio of
// the totals, and the profiles only divide them up. That is wrong if the time
// went on something other than work, so the two must roughly agree.
func compareCPU(ss samples, change float64) cpuComparison {
	const maxDrift = 1.5
	c := cpuComparison{samples: ss, scale: 1, doubt: 0.12}
	c.oldTicks, c.newTicks = ss.filter(inForeground).sum(byCount)
	if change <= 0 {
		return c
	}
	// A side that is many times faster has too few ticks to go by.
	const enough = 20
	if c.oldTicks < enough && c.newTicks > 2*enough {
		return c
	}
	scale := (1 + change) * max(c.oldTicks, 1) / max(c.newTicks, 1)
	c.waits = scale > maxDrift
	if 1/maxDrift <= scale && scale <= maxDrift {
		c.scale, c.doubt = scale, 0.02
	}
	for i := range ss {
		if ss[i].isNew {
			ss[i].amount *= c.scale
		}
	}
	return c
}

// inForeground is false for the runtime's own goroutines, which mostly run beside the benchmark.
func inForeground(s sample) bool {
	return slices.ContainsFunc(s.stack, func(f frame) bool { return f.origin != standard })
}

// score returns the gain of some samples in standard errors.
func (c cpuComparison) score(ss samples) float64 {
	before, after := ss.sum(byCount)
	// The ticks of a side fall at random, but their total is fixed.
	oldPart, newPart := ss.filter(inForeground).sum(byCount)
	oldVariance := before * (1 - oldPart/(c.oldTicks+1))
	newVariance := after * (1 - newPart/(c.newTicks+1))
	drift := c.doubt * before
	variance := oldVariance + c.scale*c.scale*newVariance + drift*drift
	return (c.scale*after - before) / math.Sqrt(max(variance, 1))
}

// beyondNoise returns the samples of a function if their gain stands out, and
// otherwise nil. A gain that is lost in a busy function may be plain in the
// lines that were edited, and then it returns theirs.
func (c cpuComparison) beyondNoise(function samples) samples {
	need := otherErrors
	if slices.ContainsFunc(function, func(s sample) bool { return s.at.touched }) {
		need = touchedErrors
	}
	edited := function.filter(func(s sample) bool { return s.at.edited })
	for _, ss := range []samples{function, edited} {
		if c.score(ss) >= need {
			return ss
		}
	}
	return nil
}

// innermostEdit picks the innermost function that the change edited. One that
// it added has no old cost to compare, and may only hold code that was moved.
func innermostEdit(stack []frame) int {
	return slices.IndexFunc(stack, func(f frame) bool { return f.touched && !f.added })
}

// cause lists first the edited functions, with all that they call: a function
// that calls another twice is slower, though its own time is the same. Then
// come the others, each with its calls of the standard library.
func (c cpuComparison) cause(ops float64) gate.Cause {
	edited := largestFirst(c.chargeTo(innermostEdit).functions(), byAmount)
	others := c.chargeTo(innermost(dependency)).filter(func(s sample) bool { return !s.at.touched || s.at.added })
	foreground := largestFirst(others.filter(inForeground).functions(), byAmount)
	background := largestFirst(others.filter(func(s sample) bool { return !inForeground(s) }).functions(), byAmount)

	cause := gate.Cause{Kind: gate.CPU}
	for _, function := range slices.Concat(edited, foreground, background) {
		ss := c.beyondNoise(function)
		if ss != nil && len(cause.Rows) < maxRows {
			row := ss.row(byAmount)
			row.Seconds = ss.perOp(byAmount, ops*1e9)
			cause.Rows = append(cause.Rows, row)
		}
	}

	cause.Summary = "These functions gained the most CPU time. A changed one counts with all that it calls."
	if len(cause.Rows) == 0 {
		cause.Summary = fmt.Sprintf("No function stands out from the noise of %.0f CPU samples.", c.oldTicks+c.newTicks)
		var names []string
		for _, function := range edited[:min(len(edited), maxRows)] {
			names = append(names, function.row(byAmount).Label())
		}
		if len(names) > 0 {
			cause.Summary += " Of the changed code, this ran: " + strings.Join(names, ", ") + "."
		}
	}
	if c.waits {
		cause.Summary += " The time grew by more than the CPU time, so look for a sleep, I/O or a lock too."
	}
	return cause
}
