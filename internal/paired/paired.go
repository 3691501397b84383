// Package paired weighs samples that were taken in pairs, a few more at a time,
// until they are clear.
package paired

import (
	"math"
	"slices"
	"sync"

	"github.com/aclements/go-moremath/stats"

	"github.com/waitbench/waitbench/internal/compare"
	"github.com/waitbench/waitbench/internal/gate"
)

const (
	// MinToPass is the fewest pairs that can clear a noisy unit.
	MinToPass = 4
	// MinToFail is the fewest that can prove a regression. With fewer, a count
	// that wavers between two values would too often look constant.
	MinToFail = 6

	// minToRelax is the number from which a noisy unit that looks unchanged need
	// only be shown to be within twice its threshold. The rest would take most
	// of a run's time.
	minToRelax = 11

	// missRate bounds the chance that a bound which clears a unit is too low.
	missRate = 0.2
)

// Looks holds the numbers of pairs at which [Test] may be consulted. It may be
// consulted once more when time is up. Each look spends an equal share of the
// error rates, which is why they are few.
var Looks = [...]int{MinToPass, MinToFail, 8, 11, 15, 20, 27, 36, 48, 64, 90, 128}

// Test is the [gate.Test] for a cell whose ith samples were taken together.
//
// It bounds the trimmed mean of the pairs' differences. A cell has regressed
// if the whole range is beyond the threshold, and is fine if it is unlikely
// that the change is.
func Test(c gate.Cell, cells int) gate.Evidence {
	n := min(len(c.Old), len(c.New))
	sign := -float64(c.Rule.Better) // makes worse positive
	diffs := make([]float64, n)
	for i := range diffs {
		diffs[i] = sign * difference(c.Old[i], c.New[i])
	}
	mean, stderr, df := trimmedMean(diffs)
	// A pass needs less certainty than an alarm: likely is a tighter bound than most.
	least, likely, most := -1.0, 1.0, 1.0
	if n >= MinToPass {
		const looks = float64(len(Looks) + 1)
		margin := stderr * critical(df, gate.Alpha/looks/float64(cells))
		least, likely, most = mean-margin, mean+stderr*critical(df, missRate/looks), mean+margin
	} else if !c.Rule.Timed && slices.Equal(c.Old, c.New) {
		least, likely, most = 0, 0, 0
	}

	best, worst := change(sign*least), change(sign*most)
	e := gate.Evidence{Change: change(sign * mean), Low: min(best, worst), High: max(best, worst), Status: gate.Unclear}
	within := func(difference, thresholds float64) bool {
		const rounding = 1e-9 // 100 to 105 is not over 5%
		return sign*change(sign*difference) <= thresholds*c.Rule.Threshold*(1+rounding)
	}
	switch {
	case within(likely, 1), n >= minToRelax && within(mean, 0.5) && within(likely, 2):
		e.Status = gate.Fine
	case n >= MinToFail && !within(least, 1):
		e.Status = gate.Regressed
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

// change turns a difference into a fraction of the old value.
func change(difference float64) float64 {
	d := max(-1, min(difference, 1))
	return compare.Change(1-d, 1+d)
}

// trimmedMean returns the mean of xs less the fifth at each end, with Tukey and
// McLaughlin's standard error and its degrees of freedom. It overwrites xs.
func trimmedMean(xs []float64) (mean, stderr float64, df int) {
	slices.Sort(xs)
	n, cut := len(xs), len(xs)/5
	kept := xs[cut : n-cut]
	for i := range cut {
		xs[i], xs[n-1-i] = kept[0], kept[len(kept)-1]
	}
	df = len(kept) - 1
	return stats.Mean(kept), math.Sqrt(stats.Variance(xs) * float64(n-1) / float64(len(kept)*df)), df
}

// criticals remembers critical values, which are found by search.
var criticals sync.Map

// critical returns the t that is exceeded with probability p.
func critical(df int, p float64) float64 {
	key := [2]float64{float64(df), p}
	t, ok := criticals.Load(key)
	if !ok {
		t = stats.InvCDF(stats.TDist{V: float64(df)})(1 - p)
		criticals.Store(key, t)
	}
	return t.(float64)
}
