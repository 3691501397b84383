package cause

import (
	"cmp"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/waitbench/waitbench/internal/gate"
	"github.com/waitbench/waitbench/internal/group"
)

// A sample is a stack of either side, and what it cost.
type sample struct {
	stack []frame // innermost first
	isNew bool
	// Each kind of profile starts with these two: ticks and nanoseconds,
	// objects and bytes, or waits and nanoseconds.
	count, amount float64

	at    frame  // the frame that it is charged to
	calls string // the function that at is calling, if any
}

// A measure is one of the costs of a sample.
type measure func(sample) float64

func byCount(s sample) float64  { return s.count }
func byAmount(s sample) float64 { return s.amount }

type samples []sample

// samples returns the samples of two aligned profiles.
func (c *change) samples(before, after *profile.Profile) samples {
	var all samples
	frames := map[profile.Line]frame{}
	for _, p := range []*profile.Profile{before, after} {
		for _, s := range p.Sample {
			var stack []frame
			for _, l := range linesOf(s) {
				if _, ok := frames[l]; !ok {
					frames[l] = c.frame(l)
				}
				stack = append(stack, frames[l])
			}
			if len(stack) > 0 {
				count, amount := float64(s.Value[0]), float64(s.Value[1])
				all = append(all, sample{stack: stack, isNew: p == after, count: count, amount: amount})
			}
		}
	}
	return all
}

// chargeTo charges each sample to the frame whose index pick returns, and
// leaves out those for which it returns -1.
func (ss samples) chargeTo(pick func([]frame) int) samples {
	var charged samples
	for _, s := range ss {
		i := pick(s.stack)
		if i < 0 {
			continue
		}
		s.at, s.calls = s.stack[i], ""
		if i > 0 {
			s.calls = s.stack[i-1].symbol
		}
		charged = append(charged, s)
	}
	return charged
}

// innermost picks the innermost frame of an origin or a greater one. A stack
// that has none, such as the garbage collector's, goes to its outermost frame.
func innermost(o origin) func([]frame) int {
	return func(stack []frame) int {
		for want := o; want > standard; want-- {
			if i := slices.IndexFunc(stack, func(f frame) bool { return f.origin >= want }); i >= 0 {
				return i
			}
		}
		return len(stack) - 1
	}
}

func (ss samples) filter(keep func(sample) bool) samples {
	return slices.DeleteFunc(slices.Clone(ss), func(s sample) bool { return !keep(s) })
}

func (ss samples) functions() []samples {
	return group.By(ss, func(s sample) string { return s.at.function })
}

func (ss samples) lines() []samples {
	type place struct {
		file string
		line int
	}
	return group.By(ss, func(s sample) place { return place{s.at.file, s.at.line} })
}

// sum returns the cost on each side.
func (ss samples) sum(m measure) (before, after float64) {
	for _, s := range ss {
		if s.isNew {
			after += m(s)
		} else {
			before += m(s)
		}
	}
	return before, after
}

func (ss samples) gain(m measure) float64 {
	before, after := ss.sum(m)
	return after - before
}

// perOp returns the cost on each side, divided by n.
func (ss samples) perOp(m measure, n float64) *gate.PerOp {
	before, after := ss.sum(m)
	return &gate.PerOp{Old: before / n, New: after / n}
}

// largestFirst sorts groups by their gain.
func largestFirst(groups []samples, m measure) []samples {
	slices.SortStableFunc(groups, func(a, b samples) int { return cmp.Compare(b.gain(m), a.gain(m)) })
	return groups
}

// row names the line of ss that gained the most, and what it calls if that
// accounts for most of the gain of ss. The figures are left to the caller.
func (ss samples) row(m measure) gate.CauseRow {
	line := largestFirst(ss.lines(), m)[0]
	at := line[len(line)-1].at // the new side comes last, and has the new symbol
	row := gate.CauseRow{Function: at.symbol, File: at.file, Line: at.line, Touched: at.touched}
	callee := largestFirst(group.By(line, func(s sample) string { return s.calls }), m)[0]
	if callee.gain(m) > ss.gain(m)/2 {
		row.Calls = callee[0].calls
	}
	return row
}
