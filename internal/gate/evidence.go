package gate

import (
	"math"
	"slices"
	"sync"

	"github.com/aclements/go-moremath/stats"

	"github.com/waitbench/waitbench/internal/compare"
)

// alpha bounds the chance that noise alone fails a whole suite.
const alpha = 0.05

// A Cell is one unit of one benchmark, on both sides.
type Cell struct {
	ID
	Rule     Rule
	Old, New []float64 // in the order in which they were added

	oldAllocs, newAllocs float64 // the benchmark's median allocs/op, or NaN

	recorded             bool // the samples are requests from a recording
	oldLeeway, newLeeway leeway
}

// Evidence is what the samples of a cell show. Changes are fractions of the old
// value: 0.25 is a quarter more, whether that is better or worse, and from zero
// they are infinite.
type Evidence struct {
	Change    float64 // the best estimate
	Low, High float64 // the range of change that is still possible; infinite or NaN where unbounded
	Status    Status
	Reason    string // what the status does not say, such as why it was not judged

	was, is float64 // the values that Change is between, or NaN

	// Of paired samples: the mean change, positive for the worse, and its standard error.
	mean, stderr float64
}

// estimate returns the evidence of two values alone.
func estimate(was, is float64, status Status) Evidence {
	unknown := math.NaN()
	return Evidence{Change: compare.Change(was, is), Low: unknown, High: unknown, Status: status, was: was, is: is}
}

// between returns e with a range, which is widened to hold the estimate.
func (e Evidence) between(a, b float64) Evidence {
	e.Low, e.High = min(a, b, e.Change), max(a, b, e.Change)
	return e
}

// A test weighs a cell against its rule's direction and threshold. The cell has
// finite samples on both sides, and is one of n that share the error rate.
type test func(c Cell, n int) Row

// rounding is the relative error that is forgiven at a limit, so that 100 to
// 105 is not over 5%.
const rounding = 1e-9

// worsening turns a change into one that is positive when it is for the worse.
func (r Rule) worsening(change float64) float64 { return -float64(r.Better) * change }

// beyond reports whether a change is for the worse by over n thresholds.
func (r Rule) beyond(n, change float64) bool {
	return r.worsening(change) > n*r.Threshold*(1+rounding)
}

// exceeded reports whether a change is for the worse, and beyond the threshold.
func (r Rule) exceeded(change float64) bool { return r.beyond(1, change) }

// fewBytes bounds the growth in B/op that can come from spreading one lazy
// allocation over fewer iterations.
const fewBytes = 16

// isRounding reports whether a change comes from go test's dividing a total by
// a count of iterations, and rounding down.
func (c Cell) isRounding(was, is float64) bool {
	step := is - was
	switch {
	case c.Rule.Exact:
		return false
	case c.Rule.Name == "allocs/op":
		flickers := !constant(c.Old) && !constant(c.New)
		return math.Abs(step) <= 1 && flickers && slices.Max(c.Old) >= is && slices.Min(c.New) <= was
	case c.Rule.Name == "B/op":
		moreAllocs := c.newAllocs > c.oldAllocs
		return step < fewBytes && !moreAllocs && (was == 0 || c.newAllocs == 0)
	}
	return false
}

// varies reports whether the cell has noise, and so can raise a false alarm.
func (c Cell) varies() bool { return !constant(c.Old) || !constant(c.New) }

func constant(xs []float64) bool { return slices.Min(xs) == slices.Max(xs) }

func median(xs []float64) float64 {
	if len(xs) == 0 {
		return math.NaN()
	}
	if !slices.IsSorted(xs) {
		xs = slices.Clone(xs)
		slices.Sort(xs)
	}
	return xs[(len(xs)-1)/2]/2 + xs[len(xs)/2]/2 // their sum could overflow
}

// criticals remembers critical values, which are found by search.
var criticals sync.Map

// critical returns the t that is exceeded with probability p.
func critical(df int, p float64) float64 {
	key := struct {
		df int
		p  float64
	}{df, p}
	t, ok := criticals.Load(key)
	if !ok {
		t = stats.InvCDF(stats.TDist{V: float64(df)})(1 - p)
		criticals.Store(key, t)
	}
	return t.(float64)
}
