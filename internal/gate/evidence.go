package gate

import (
	"math"
	"slices"
	"sync"

	"github.com/aclements/go-moremath/stats"

	"github.com/waitbench/waitbench/internal/compare"
)

// Alpha bounds the chance that noise alone fails a whole suite.
const Alpha = 0.05

// A Cell is one unit of one benchmark, on both sides.
type Cell struct {
	ID
	Rule     Rule
	Old, New []float64 // in the order in which they were added
}

// Evidence is what the samples of a cell show. Changes are fractions of the old
// value: 0.25 is a quarter more, whether that is better or worse, and from zero
// they are infinite.
type Evidence struct {
	Change    float64 // the best estimate
	Low, High float64 // the range of change that is still possible
	Status    Status  // Fine, Regressed or Unclear
}

// A Test weighs a cell against its rule's direction and threshold. The cell has
// finite samples on both sides, and is one of n that share the error rate.
type Test func(c Cell, n int) Evidence

// Unpaired is the [Test] for samples from two separate runs.
//
// A regression needs a median beyond the threshold, and a one-sided pooled
// t-test on logarithms against the threshold, at Alpha/n. A rank test cannot
// do this: with 6 samples its p is never under 0.002, so it could prove nothing
// in a large suite. Outliers, which would blind a t-test, are dropped first.
func Unpaired(c Cell, n int) Evidence {
	was, is := median(c.Old), median(c.New)
	e := Evidence{Change: compare.Change(was, is), Status: Fine}

	// Logarithms need positive samples. Others are scaled to about 1 instead.
	toScale, toChange := math.Log, math.Expm1
	if min(slices.Min(c.Old), slices.Min(c.New)) <= 0 {
		size := math.Abs(was)
		toChange = func(d float64) float64 { return d }
		if was == 0 {
			size = math.Abs(is)
			toChange = func(d float64) float64 { return compare.Change(0, d) }
		}
		if size == 0 {
			size = 1
		}
		toScale = func(v float64) float64 { return v / size }
	}
	a, b := withoutOutliers(c.Old, toScale), withoutOutliers(c.New, toScale)
	e.Low, e.High = e.Change, e.Change
	if a[0] != a[len(a)-1] || b[0] != b[len(b)-1] {
		df := len(a) + len(b) - 2
		pooled := (squares(a) + squares(b)) / float64(df)
		margin := critical(df, n) * math.Sqrt(pooled*(1/float64(len(a))+1/float64(len(b))))
		d := stats.Mean(b) - stats.Mean(a)
		e.Low, e.High = toChange(d-margin), toChange(d+margin)
	}

	switch {
	case !c.Rule.exceeded(e.Change):
	case c.Rule.exceeded(e.Low) && c.Rule.exceeded(e.High):
		e.Status = Regressed
	default:
		e.Status = Unclear
	}
	return e
}

// rounding is the relative error that is forgiven at a limit, so that 100 to
// 105 is not over 5%.
const rounding = 1e-9

// exceeded reports whether a change is for the worse, and beyond the threshold.
func (r Rule) exceeded(change float64) bool {
	return -float64(r.Better)*change > r.Threshold*(1+rounding)
}

// withoutOutliers returns the sample on the given scale, in order, less at most
// a fifth of it: the values more than 5 robust deviations from the median. The
// deviation is taken as at least 3%, so a tight sample keeps its spread.
func withoutOutliers(sample []float64, toScale func(float64) float64) []float64 {
	xs, distances := make([]float64, len(sample)), make([]float64, len(sample))
	for i, v := range sample {
		xs[i] = toScale(v)
	}
	slices.Sort(xs)
	center := median(xs)
	for i, x := range xs {
		distances[i] = math.Abs(x - center)
	}
	const madToSigma = 1.4826
	reach := 5 * max(madToSigma*median(distances), 0.03)
	for range len(sample) / 5 {
		below, above := center-xs[0], xs[len(xs)-1]-center
		switch {
		case max(below, above) <= reach:
			return xs
		case below > above:
			xs = xs[1:]
		default:
			xs = xs[:len(xs)-1]
		}
	}
	return xs
}

func squares(xs []float64) float64 { return stats.Variance(xs) * float64(len(xs)-1) }

func median(xs []float64) float64 {
	if len(xs) == 0 {
		return math.NaN()
	}
	if !slices.IsSorted(xs) {
		xs = slices.Clone(xs)
		slices.Sort(xs)
	}
	return xs[(len(xs)-1)/2]/2 + xs[len(xs)/2]/2
}

// criticals remembers critical values, which are found by search.
var criticals sync.Map

// critical returns the t that is exceeded with probability Alpha/n.
func critical(df, n int) float64 {
	key := [2]int{df, n}
	t, ok := criticals.Load(key)
	if !ok {
		t = stats.InvCDF(stats.TDist{V: float64(df)})(1 - Alpha/float64(n))
		criticals.Store(key, t)
	}
	return t.(float64)
}
