package cause

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/waitbench/waitbench/internal/gate"
)

const (
	// maxRecords is the number of allocations that the profiler records in
	// about half a second.
	maxRecords = 200_000
	// trialRate is coarse enough to cost nothing, and shows how fine a rate can be afforded.
	trialRate = 32 << 10
	// allocErrors is how many standard errors a gain must be, to stand out.
	allocErrors = 4
)

// allocations finds the lines that allocate more.
//
// Recording every allocation can make a benchmark fifty times slower, and with
// fewer iterations a rare one would be missed. So it runs them all, and records
// as many as there is time for.
func (e *explainer) allocations(ctx context.Context) ([]gate.Cause, error) {
	trial, err := e.record(ctx, e.new, e.Iterations, "mem", fmt.Sprint("-test.memprofilerate=", trialRate))
	if err != nil {
		return nil, err
	}
	rate := fmt.Sprint("-test.memprofilerate=", affordableRate(trial.Profile))
	before, after, err := e.recordBoth(ctx, e.Iterations, "mem", rate, "-test.benchmem")
	if err != nil {
		return nil, err
	}
	e.change.align(before.Profile, after.Profile)
	c := allocComparison{
		samples: e.change.samples(before.Profile, after.Profile),
		ops:     float64(e.Iterations),
		rate:    float64(after.Period),
	}
	cause := c.cause(e.Units)
	counted := after.perOp("allocs/op") - before.perOp("allocs/op")
	profiled := c.gain(byCount) / c.ops
	if counted-profiled > max(0.25, counted/10) {
		cause.Summary += " Objects under 16 bytes share blocks, and a profile counts only the line that starts a block."
	}
	e.keep(&cause, before.Profile, after.Profile)
	return []gate.Cause{cause}, nil
}

// affordableRate returns the finest -memprofilerate at which the allocations
// of p, set-up and all, make at most maxRecords.
func affordableRate(p *profile.Profile) int {
	for rate := 1; ; rate *= 2 {
		records := 0.0
		for _, s := range p.Sample {
			objects, bytes := float64(s.Value[0]), float64(s.Value[1])
			records += objects * chance(bytes/max(objects, 1), float64(rate))
		}
		if records <= maxRecords {
			return rate
		}
	}
}

// chance is the probability that the profiler records an object of some size.
func chance(size, rate float64) float64 {
	if rate <= 1 {
		return 1
	}
	return -math.Expm1(-max(size, 1) / rate)
}

// An allocComparison is the allocations of equally many operations on each side.
type allocComparison struct {
	samples
	ops, rate float64
}

// variance returns the variance that sampling gives to a measure.
func (c allocComparison) variance(m measure) measure {
	return func(s sample) float64 {
		objects := max(s.count, 1)
		p := chance(s.amount/objects, c.rate)
		return m(s) * m(s) / objects * (1 - p) / p
	}
}

// cause lists the lines that gained in the units that regressed.
func (c allocComparison) cause(units []string) gate.Cause {
	lines := c.chargeTo(innermost(own)).lines()
	type suspect struct {
		line    samples
		measure measure
		share   float64 // of all the gains in its measure
	}
	suspects := make([]suspect, len(lines))
	// weigh ignores gains under floor for each operation, which go test would not show.
	weigh := func(m measure, floor float64) {
		total := 0.0
		for _, line := range lines {
			total += max(line.gain(m), 0)
		}
		for i, line := range lines {
			before, after := line.sum(c.variance(m))
			gain, noise := line.gain(m), allocErrors*math.Sqrt(before+after)
			if gain > max(noise, floor*c.ops, total/100) && gain/total > suspects[i].share {
				suspects[i] = suspect{line, m, gain / total}
			}
		}
	}
	if slices.Contains(units, "allocs/op") {
		weigh(byCount, 0.02)
	}
	if slices.Contains(units, "B/op") {
		weigh(byAmount, 0.5)
	}
	suspects = slices.DeleteFunc(suspects, func(s suspect) bool { return s.line == nil })
	slices.SortStableFunc(suspects, func(a, b suspect) int { return cmp.Compare(b.share, a.share) })

	cause := gate.Cause{Kind: gate.Allocations, Summary: "These lines allocate more."}
	if len(suspects) == 0 {
		cause.Summary = "No line stands out as allocating more."
	}
	var callers []string
	for _, s := range suspects[:min(len(suspects), maxRows)] {
		row := s.line.row(s.measure)
		row.Allocs, row.Bytes = c.figures(s.line)
		cause.Rows = append(cause.Rows, row)

		// An unchanged line allocates more because of whoever calls it.
		through := s.line.chargeTo(innermostEdit)
		if row.Touched || through.gain(s.measure) <= s.line.gain(s.measure)/2 {
			continue
		}
		caller := through.row(s.measure).Label()
		if !slices.Contains(callers, caller) {
			callers = append(callers, caller)
		}
	}
	if len(callers) > 0 {
		cause.Summary += " The change reaches them from " + strings.Join(callers, ", ") + "."
	}
	return cause
}

// figures returns what a line allocates in an operation. A count that is
// within its noise of a whole number most likely is that number.
func (c allocComparison) figures(line samples) (allocs, bytes *gate.PerOp) {
	allocs, bytes = line.perOp(byCount, c.ops), line.perOp(byAmount, c.ops)
	variance := line.perOp(c.variance(byCount), c.ops*c.ops)
	round := func(count, size *float64, variance float64) {
		whole := math.Round(*count)
		if whole > 0 && math.Abs(*count-whole) <= allocErrors*math.Sqrt(variance)+1/c.ops {
			*size = math.Round(*size * whole / *count)
			*count = whole
		}
	}
	round(&allocs.Old, &bytes.Old, variance.Old)
	round(&allocs.New, &bytes.New, variance.New)
	return allocs, bytes
}
