package gate

import (
	"math"
	"slices"

	"golang.org/x/perf/benchfmt"

	"github.com/waitbench/waitbench/internal/compare"
)

// A Benchmark is the samples of one benchmark in two revisions, at two lengths.
//
// Short runs see through a noisy machine, because little changes within a pair
// of them. But they miss what happens now and then, and magnify what happens
// once. Long runs are what go test would show, with all of its noise. So short
// runs prove a change, and long ones must agree; where they do not, long runs decide.
type Benchmark struct {
	ID
	Long, Short []Round
	// LongOnly says that there are to be no short runs, as when one iteration is long.
	LongOnly bool
	// Glance says that Long is one brief round, for code that did not change.
	// It can clear the benchmark, and prove nothing against it.
	Glance bool
}

// A Round is some runs of one build of each side, taken in turns with the same
// number of iterations. Old is empty if only the new side was measured.
type Round struct{ Old, New []*benchfmt.Result }

// The long rounds that must agree with short ones which prove a regression.
const (
	toConfirmCount = 2
	toConfirmTime  = 3
)

const (
	// manyLong is the number of long rounds past which a hint must be near to proof.
	manyLong = 8
	// farWorse is the number of thresholds at which one sign of a cost is hint enough.
	farWorse = 3
)

// A history is the rounds of one cell, and what each length shows.
type history struct {
	*Benchmark
	rule        Rule
	long, short Row
	// best sets the best long run of each side against the other's. Most of what
	// disturbs a run makes it worse, and what is periodic is in every one.
	best Row
}

// weighRounds is the [test] for a cell of b. Unless the samples are final, it
// believes [paired] only at a look.
func weighRounds(b *Benchmark, c Cell, n int, final bool) Row {
	weigh := func(rounds []Round) Row {
		row := Row{Cell: c.from(rounds), Evidence: estimate(math.NaN(), math.NaN(), Unclear)}
		if len(row.Old) > 0 {
			row.Evidence = paired(row.Cell, n)
		}
		if !final && !slices.Contains(looks, len(row.Old)) {
			row.Status = Unclear
		}
		return row
	}
	h := history{Benchmark: b, rule: c.Rule, long: weigh(b.Long), short: weigh(b.Short)}
	if len(h.long.Old) == 0 {
		h.long.Status = Unjudged
		h.long.Reason = "no round has " + c.Rule.Name + " on both sides; " +
			"report it in every run, or ignore it in a -policy rule"
		return h.long
	}
	best := estimate(c.Rule.best(h.long.Old), c.Rule.best(h.long.New), Unclear)
	h.best = Row{Cell: h.long.Cell, Evidence: best.between(h.long.Low, h.long.High)}

	switch {
	case c.Rule.Exact && !h.long.varies():
		return h.exact()
	case b.Glance && h.isWorse(h.best):
		return h.best.needing(Need{Long: true}, minToPass)
	case b.Glance:
		return h.cleared(h.best)
	case !c.Rule.Timed && !c.Rule.Exact:
		return h.count()
	case !h.hasShort() && h.long.Status == Unclear:
		return h.long.needing(Need{Long: true}, h.long.fewest())
	case !h.hasShort():
		return h.long
	}
	return h.time()
}

// hasShort reports whether short runs have a say. They may lack a unit.
func (h history) hasShort() bool { return !h.LongOnly && len(h.short.Old) == len(h.Short) }

// from returns the cell with a pair of samples from each round: each side's best run.
func (c Cell) from(rounds []Round) Cell {
	c.Old, c.New = nil, nil
	for _, round := range rounds {
		was, is := values(round.Old, c.Rule.Name), values(round.New, c.Rule.Name)
		if len(was) > 0 && len(is) > 0 {
			c.Old = append(c.Old, c.Rule.best(was))
			c.New = append(c.New, c.Rule.best(is))
		}
	}
	return c
}

func values(results []*benchfmt.Result, unit string) []float64 {
	var xs []float64
	for _, r := range results {
		if v, ok := r.Value(unit); ok {
			xs = append(xs, v)
		}
	}
	return compare.AllFinite(xs)
}

func (r Rule) best(xs []float64) float64 {
	if r.Better == compare.Higher {
		return slices.Max(xs)
	}
	return slices.Min(xs)
}

// exact judges a unit that has no noise. One that differs is measured a few
// times, to see that it truly has none.
func (h history) exact() Row {
	row := unpaired(h.long.Cell, 1)
	if row.was != row.is && len(row.Old) < minToPass {
		return row.needing(Need{Long: true}, minToPass)
	}
	return row
}

// count judges a unit that does not depend on the machine's speed. Its figures
// are always those of long runs. Short ones only make the proof cheaper.
func (h history) count() Row {
	longs := len(h.long.Old)
	moreLong := Need{Long: true}
	switch {
	case !h.isWorse(h.best) && !h.isWorse(h.long):
		if least := h.toClearCount(); longs < least {
			return h.best.needing(moreLong, least)
		}
		return h.cleared(h.best)
	case h.long.Status == Regressed:
		return h.long
	case h.long.Status == Fine, !h.isWorse(h.long) && longs >= minToFail:
		return h.cleared(h.long)
	case !h.hasShort() || !h.longConfirms():
		return h.long.needing(Need{Long: true, Short: h.hasShort() && len(h.Short) < minToPass}, minToFail)
	case h.short.Status != Regressed && len(h.Short) < minToFail:
		return h.long.needing(Need{Short: true}, minToFail)
	case h.short.Status != Regressed:
		return h.long.needing(Need{Short: true, Long: true}, minToFail)
	case longs < toConfirmCount:
		return h.long.needing(moreLong, toConfirmCount)
	}
	return h.provenByShort()
}

// provenByShort returns the long runs as a regression that the short ones prove.
// Their own range may be too wide to say so, and is then left out.
func (h history) provenByShort() Row {
	row := h.long
	row.Status = Regressed
	if !h.rule.beyond(0, row.Low) || !h.rule.beyond(0, row.High) {
		row.Low, row.High = math.NaN(), math.NaN()
	}
	return row
}

// toClearCount returns the long rounds that clear a count which is no worse in
// them. One will do, if nothing hints that the base was just unlucky.
func (h history) toClearCount() int {
	switch {
	case h.shortLooksWorse() && h.rule.exceeded(compare.Change(h.rule.best(h.short.Old), h.best.was)):
		return minToFail
	case h.shortLooksWorse(), h.best.looksBeyond(0.5):
		return toConfirmCount
	}
	return 1
}

// time judges a time or a rate. The figures are the short runs', which are the
// more precise, unless the long runs are seen to differ from them.
func (h history) time() Row {
	longs := len(h.long.Old)
	switch {
	case h.isPaidOnce() && longs >= minToFail:
		return h.cleared(h.best)
	case h.long.Status == Regressed && h.isWorse(h.long):
		return h.long
	case h.short.Status == Regressed && h.longConfirms() && longs >= toConfirmTime:
		if h.longShowsMore() && h.rule.added(h.long.Evidence) > 2*h.rule.added(h.short.Evidence) {
			return h.provenByShort()
		}
		return h.short
	case h.longShowsMore() && h.short.Status != Regressed:
		return h.long.needing(Need{Long: true, Short: h.short.Status == Unclear}, 2)
	case longs == 1 && h.shortSeesNothing() && h.mayHideCost():
		row := h.short.needing(Need{Long: true}, 0)
		row.need.Urgency = Owed
		return row
	case h.short.Status == Fine:
		return h.short
	case h.longClears():
		return h.cleared(h.long)
	case h.short.Status == Regressed:
		row := h.short.needing(Need{Long: true, Confirm: true}, 0)
		if longs < toConfirmTime {
			row.need.Urgency = Owed
		}
		return row
	}
	// Short runs that stay alarming and unproven may yet be overruled.
	stuck := len(h.Short) > minToRelax && h.short.looksBeyond(doubtLimit) && longs < manyLong
	return h.short.needing(Need{Short: true, Long: stuck}, h.short.fewest())
}

// isWorse reports whether a pair of long runs is beyond the threshold, in what
// it costs for each operation.
func (h history) isWorse(long Row) bool {
	return h.exceeds(long.Evidence) && h.exceeds(h.steady(long.Evidence))
}

func (h history) exceeds(e Evidence) bool {
	return h.rule.exceeded(e.Change) && !h.long.isRounding(e.was, e.is)
}

func (h history) shortLooksWorse() bool { return h.rule.exceeded(h.short.Change) }

// shortSeesNothing reports whether enough short runs look to be within the threshold.
func (h history) shortSeesNothing() bool { return len(h.Short) >= minToPass && !h.shortLooksWorse() }

// longConfirms reports whether the long runs show at least half of the cost that
// the short ones add to each operation. Of one that comes once, they show next to none.
func (h history) longConfirms() bool {
	fewAndMixed := len(h.long.Old) < minToFail && !h.isWorse(h.best)
	return h.shortLooksWorse() && h.isWorse(h.long) && !fewAndMixed &&
		h.rule.added(h.long.Evidence) >= h.rule.added(h.short.Evidence)/2
}

// longShowsMore reports whether the long runs hint at a cost that the short ones
// miss. A hint must hold up as runs are added, or noise would use all the time.
func (h history) longShowsMore() bool {
	longs := len(h.long.Old)
	mostAreWorse := longs > 1 && h.long.mean > farWorse*h.rule.Threshold && h.isWorse(h.long)
	if h.long.Status == Fine || !h.isWorse(h.best) && !mostAreWorse {
		return false
	}
	// The gap must be beyond the threshold at first, then one standard error, and then two.
	gap := h.long.mean - max(h.short.mean, 0)
	switch {
	case longs < toConfirmTime:
		return max(gap, h.rule.worsening(h.best.Change)-max(h.short.mean, 0)) > h.rule.Threshold
	case longs < manyLong:
		return h.long.mean > h.rule.Threshold && gap > h.long.stderr || gap > 0 && h.best.looksBeyond(farWorse)
	}
	return h.long.mean > h.rule.Threshold && gap > 2*h.long.stderr
}

// mayHideCost reports whether the new side's long run is so much worse than the
// base's short ones that a disturbed run of the base could hide a periodic cost.
func (h history) mayHideCost() bool {
	const periodicCost = 0.15
	return h.rule.worsening(compare.Change(h.rule.best(h.short.Old), h.best.is)) > periodicCost
}

// longClears reports whether the long runs overrule short ones that are not fine.
func (h history) longClears() bool {
	if len(h.long.Old) < minToFail || h.isWorse(h.long) {
		return false
	}
	const clearly = 3 // standard errors
	showsLess := h.short.mean-h.long.mean > clearly*h.long.stderr && !h.isWorse(h.best)
	return h.long.Status == Fine || showsLess
}

// cleared returns a pair of long runs as a row in which nothing is worse.
func (h history) cleared(long Row) Row {
	if h.exceeds(long.Evidence) {
		long.Evidence = h.steady(long.Evidence)
		long.Reason = "a cost that is paid once in a run has grown; it is left out, as no cost of each operation"
	}
	// One pair can be lucky, so an improvement must show at both lengths.
	if h.rule.exceeded(-long.Change) && h.rule.exceeded(-h.short.Change) {
		long.Evidence = long.between(long.Change, h.short.Change)
	}
	long.Status = Fine
	return long
}
