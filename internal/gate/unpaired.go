package gate

import (
	"fmt"
	"math"
	"slices"

	"github.com/aclements/go-moremath/stats"

	"github.com/waitbench/waitbench/internal/compare"
)

// unpaired is the [test] for samples from two separate runs.
//
// No more of them can be had, so a regression is a median beyond the threshold
// whose change is proven to be real: by a one-sided pooled t-test on logarithms,
// at a third of alpha/n. A rank test cannot do this: with 6 samples its p is never
// under 0.002, so it could prove nothing in a large suite. Outliers, which would
// blind a t-test, are dropped first. That makes the test bolder than it says,
// which is why it spends only part of alpha.
func unpaired(c Cell, n int) Row {
	if c.Rule.Exact && !c.varies() && !c.mayBeTiming() {
		c.Rule.Threshold = c.Rule.ExactThreshold
	}
	was, is := median(c.Old), median(c.New)
	if c.Rule.Exact && c.varies() {
		// Samples of 4 or 5 may have the same median as samples of 5 or 6.
		was, _, _ = trimmedMean(c.Old)
		is, _, _ = trimmedMean(c.New)
	}
	e := estimate(was, is, Fine)
	e = e.between(e.Change, e.Change)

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
	a, b := scaled(c.Old, toScale), scaled(c.New, toScale)
	// What varies in an exact unit is the code's doing. It may take just two
	// values, and without the rarer one would look steady.
	if !c.Rule.Exact {
		a, b = withoutOutliers(a), withoutOutliers(b)
	}
	if !constant(a) || !constant(b) {
		df := len(a) + len(b) - 2
		pooled := (squares(a) + squares(b)) / float64(df)
		stderr := math.Sqrt(pooled * (1/float64(len(a)) + 1/float64(len(b))))
		margin := stderr * critical(df, alpha/3/float64(n))
		d := stats.Mean(b) - stats.Mean(a)
		e = e.between(toChange(d-margin), toChange(d+margin))
	}

	// An exact unit may take just a few values, such as 1 round or 2. Then its
	// samples differ widely by luck, and a few may all have missed the worse one.
	flickers := c.Rule.Exact && slices.Contains(c.New, c.Rule.best(c.Old))
	mayBeLuck := flickers && len(c.Old) < minSavedTimes

	switch {
	case !c.Rule.exceeded(e.Change), c.isRounding(was, is): // it stays fine
	case c.Rule.beyond(0, e.Low) && c.Rule.beyond(0, e.High) && !mayBeLuck:
		e.Status = Regressed
	default:
		e.Status = Unclear
	}
	row := Row{Cell: c, Evidence: e}
	row.remedy = "run go test with twice the -count or on a quieter machine, or let it through with -accept"
	if row.timesWorse() > tooMuchWorse && !flickers {
		row.doubt = tooNoisy
	}
	if c.recorded {
		return row.asRecorded()
	}
	return row
}

// tooMuchWorse is how many times worse an unclear median must be to keep saved runs from passing.
const tooMuchWorse = 1.5

var tooNoisy = fmt.Sprintf("over %v× worse, but too noisy to prove it", tooMuchWorse)

// scaled returns the sample on the given scale, in order.
func scaled(sample []float64, toScale func(float64) float64) []float64 {
	xs := make([]float64, len(sample))
	for i, v := range sample {
		xs[i] = toScale(v)
	}
	slices.Sort(xs)
	return xs
}

// withoutOutliers returns a sorted sample less at most a fifth of it: the values
// more than 5 robust deviations from the median. The deviation is taken as at
// least 3%, so a tight sample keeps its spread.
func withoutOutliers(xs []float64) []float64 {
	distances := make([]float64, len(xs))
	center := median(xs)
	for i, x := range xs {
		distances[i] = math.Abs(x - center)
	}
	const madToSigma = 1.4826
	reach := 5 * max(madToSigma*median(distances), 0.03)
	for range len(xs) / 5 {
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
