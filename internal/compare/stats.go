package compare

import (
	"fmt"
	"slices"

	"golang.org/x/perf/benchmath"
)

// A Method says how samples are summarised and compared. Its methods take
// samples that are not empty and hold no NaN, and do not change them.
type Method struct {
	Alpha      float64 // a difference is significant if p is at most this
	Confidence float64 // of the interval around a median
	Exact      bool    // the unit has no noise: assume=exact
}

// Default is benchstat's method for a unit that is not exact.
var Default = Method{Alpha: 0.05, Confidence: 0.95}

// Summarize returns the median of a sample, with its confidence interval; or,
// for an exact unit, the commonest value, with the range.
func (m Method) Summarize(sample []float64) benchmath.Summary {
	s := &benchmath.Sample{Values: sorted(sample)}
	if m.Exact {
		return benchmath.AssumeExact.Summary(s, m.Confidence)
	}
	return benchmath.AssumeNothing.Summary(s, m.Confidence)
}

// Compare tests whether two samples differ. Unlike benchstat's, the p-value
// does not depend on which of them comes first.
func (m Method) Compare(a, b []float64) benchmath.Comparison {
	c := benchmath.Comparison{N1: len(a), N2: len(b), Alpha: m.Alpha}
	if m.Exact {
		return c
	}
	p, err := uTest(sorted(a), sorted(b))
	c.P = p
	if err != nil {
		c.Warnings = []error{err}
	} else if c.P > m.Alpha {
		c.Warnings = m.tooFew(max(len(a), len(b)))
	}
	return c
}

// tooFew warns if no two samples of size n could differ significantly.
func (m Method) tooFew(n int) []error {
	const most = 10 // benchstat's advice stops here
	need, op := 1, ">="
	// The smallest p is that of the two ways in which the samples do not overlap.
	for need < most && 2/binomials()[2*need][need] > m.Alpha {
		need++
	}
	if m.Alpha >= 1 || n >= need {
		return nil
	}
	if need == most {
		op = ">"
	}
	return []error{fmt.Errorf("need %s %d samples to detect a difference at alpha level %v", op, need, m.Alpha)}
}

func sorted(sample []float64) []float64 {
	if !slices.IsSorted(sample) {
		sample = slices.Clone(sample)
		slices.Sort(sample)
	}
	return sample
}
