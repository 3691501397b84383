package gate

import (
	"math"
	"slices"

	"github.com/aclements/go-moremath/stats"

	"github.com/waitbench/waitbench/internal/compare"
)

const (
	// minToPass is the fewest pairs that can clear a noisy unit.
	minToPass = 4
	// minToFail is the fewest that can prove a regression. With fewer, a count
	// that wavers between two values would too often look constant.
	minToFail = 6
	// minToRelax is the number from which a noisy unit that looks unchanged need
	// only be shown to be within twice its threshold. The rest would take most
	// of a run's time.
	minToRelax = 11
	// maxPairs is the number at which sampling ends, whatever the budget.
	maxPairs = 256

	// missRate bounds the chance that a bound which clears a unit is too low.
	missRate = 0.2
)

// looks holds the numbers of pairs at which [paired] may be believed. It may be
// believed once more when time is up. Each look spends an equal share of the
// error rates, which is why they are few.
var looks = []int{minToPass, minToFail, 8, minToRelax, 15, 20, 27, 36, 50, 75, 128, maxPairs}

// paired weighs a cell whose ith samples were taken together, as one of n.
//
// It bounds the trimmed mean of the pairs' differences. The estimate is the pair
// that is nearest to that mean, so that a row's values agree with its change.
// A cell has regressed if it is likely to be beyond the threshold, and proven
// to be beyond half of it. It is fine if it is likely to be within the threshold.
func paired(c Cell, n int) Evidence {
	count := len(c.Old)
	diffs := make([]float64, count)
	for i := range diffs {
		diffs[i] = c.Rule.worsening(difference(c.Old[i], c.New[i]))
	}
	mean, stderr, df := trimmedMean(diffs)
	typical := 0
	for i, d := range diffs {
		if math.Abs(d-mean) < math.Abs(diffs[typical]-mean) {
			typical = i
		}
	}
	e := estimate(c.Old[typical], c.New[typical], Unclear)
	change := func(worsening float64) float64 { return toChange(c.Rule.worsening(worsening)) }
	e.mean = c.Rule.worsening(change(mean))
	e.stderr = 2 * stderr // a small difference is half of a change
	if count < minToPass {
		return e
	}

	// A pass needs less certainty than an alarm, so likely is the smaller margin.
	shares := float64(len(looks) + 1)
	sure := stderr * critical(df, alpha/shares/float64(n))
	likely := stderr * critical(df, missRate/shares)
	beyond := func(thresholds, worsening float64) bool { return c.Rule.beyond(thresholds, change(worsening)) }
	e = e.between(change(mean-sure), change(mean+sure))

	looksWorse := c.Rule.exceeded(e.Change)
	nearZero := count >= minToRelax && !beyond(0.5, mean) && !beyond(2, mean+likely)
	switch {
	case !looksWorse && (nearZero || !beyond(1, mean+likely)):
		e.Status = Fine
	case looksWorse && count >= minToFail && beyond(1, mean-likely) && beyond(0.5, mean-sure):
		e.Status = Regressed
	}
	return e
}

// difference is as symmetric as the logarithm of a ratio, but lies within ±1,
// even from zero.
func difference(was, is float64) float64 {
	if was == is {
		return 0
	}
	return (is - was) / (math.Abs(is) + math.Abs(was))
}

// toChange turns a difference into a fraction of the old value. A margin that
// reaches past the end of the scale bounds nothing.
func toChange(difference float64) float64 {
	if math.Abs(difference) > 1 {
		return difference * math.Inf(1)
	}
	return compare.Change(1-difference, 1+difference)
}

// trimmedMean returns the mean of xs less the fifth at each end, with Tukey and
// McLaughlin's standard error and its degrees of freedom.
func trimmedMean(xs []float64) (mean, stderr float64, df int) {
	xs = slices.Sorted(slices.Values(xs))
	n, cut := len(xs), len(xs)/5
	kept := xs[cut : n-cut]
	// For the variance, each value that was cut counts as the nearest that was kept.
	for i := range cut {
		xs[i], xs[n-1-i] = kept[0], kept[len(kept)-1]
	}
	df = len(kept) - 1
	return stats.Mean(kept), math.Sqrt(stats.Variance(xs) * float64(n-1) / float64(len(kept)*df)), df
}
