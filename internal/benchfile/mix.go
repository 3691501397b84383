package benchfile

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchunit"
)

const (
	// Two blocks are apart if one median is over mixRatio times the other, and
	// the distance between them is over mixSpreads times their joint spread.
	mixRatio   = 1.5
	mixSpreads = 2

	// The fewest samples that make a block. The less a file shows of where a
	// block ends, the more it takes to tell one from a spell of noise.
	markedBlock = 3  // other lines of go test set it off
	bareBlock   = 5  // nothing does
	hiddenBlock = 10 // it has an outlier too, or is spread over a loop of short runs

	// maxPeriod bounds the search for packages that take turns.
	maxPeriod = 8
)

// A Mix is two blocks of samples that have one name, and plainly do not measure
// one thing. The median of them all would hide one of the two.
type Mix struct {
	Name      benchfmt.Name
	Config    []benchfmt.Config // of the benchmark's first result
	Unit      string            // tidied
	Low, High Block

	printedUnit string
}

// A Block sums up some samples of one benchmark and unit.
type Block struct {
	FirstLine, LastLine int
	Median              float64
	spread              float64
}

// Result returns what a filter needs to know of m.
func (m Mix) Result() *benchfmt.Result {
	value := benchfmt.Value{Unit: m.Unit, OrigUnit: m.printedUnit}
	return &benchfmt.Result{Config: m.Config, Name: m.Name, Values: []benchfmt.Value{value}}
}

// Mixed describes the mixes that matter to the caller, with a sentence for each
// of the first few benchmarks.
func (r *Run) Mixed(matters func(Mix) bool) []string {
	var found []Mix
	for _, mixes := range r.mixes {
		if i := slices.IndexFunc(mixes, matters); i >= 0 {
			found = append(found, mixes[i])
		}
	}
	var sentences []string
	for i, m := range found {
		if i == maxListed {
			return append(sentences, fmt.Sprintf("%s: %d more benchmarks are mixed too", r.File, len(found)-i))
		}
		sentences = append(sentences, fmt.Sprintf("%s: Benchmark%.200s has %s and %s, "+
			"so these look like different runs or packages, and their median hides one; "+
			"save each run in a file of its own (> rather than >>), and keep its pkg: lines",
			r.File, m.Name, m.describe(m.Low), m.describe(m.High)))
	}
	return sentences
}

func (m Mix) describe(b Block) string {
	factor, _ := benchunit.Tidy(1, m.printedUnit)
	value, format := b.Median/factor, "%.4g"
	if math.Abs(value) >= 1000 {
		format = "%.0f"
	}
	return fmt.Sprintf(format+" %s in lines %d-%d", value, m.printedUnit, b.FirstLine, b.LastLine)
}

// findMix returns nil, or a Mix that has only its blocks. So do the searches that it calls.
func (b *benchmark) findMix(samples []sample) *Mix {
	least, most := math.Inf(1), math.Inf(-1)
	for _, s := range samples {
		least, most = min(least, s.value), max(most, s.value)
	}
	if !differ(least, most) {
		return nil
	}
	stretches := splitStretches(samples)

	// Runs that were appended, or packages with other benchmarks between.
	var blocks []Block
	for _, s := range stretches {
		if len(s) >= markedBlock {
			blocks = append(blocks, summarize(s, (len(s)-1)/4))
		}
	}
	found := furthest(blocks)

	// The same with nothing between them.
	for _, s := range stretches {
		found = cmp.Or(found, findStep(s, bareBlock))
	}
	found = cmp.Or(found, findStep(samples, hiddenBlock))

	// A loop of short runs over packages whose names are lost.
	if b.unnamed && (b.bare || len(stretches) > 1) {
		found = cmp.Or(found, findTurns(samples))
	}
	return found
}

func splitStretches(samples []sample) (stretches [][]sample) {
	start := 0
	for i, s := range samples {
		if i+1 == len(samples) || samples[i+1].stretch != s.stretch {
			stretches = append(stretches, samples[start:i+1])
			start = i + 1
		}
	}
	return stretches
}

// findStep looks for a place where the size samples before it are apart from
// the size samples after it. Drift has no such place, however far it goes.
func findStep(samples []sample, size int) *Mix {
	for i := size; i+size <= len(samples); i++ {
		before := summarize(samples[i-size:i], size/10)
		after := summarize(samples[i:i+size], size/10)
		step := math.Abs(samples[i].value - samples[i-1].value)
		sudden := step > math.Abs(after.Median-before.Median)/2
		if m := furthest([]Block{before, after}); m != nil && sudden {
			return m
		}
	}
	return nil
}

// findTurns looks for blocks that take turns, a sample at a time.
func findTurns(samples []sample) *Mix {
	for period := 2; period <= min(maxPeriod, len(samples)/bareBlock); period++ {
		turns := make([][]sample, period)
		for i, s := range samples {
			turns[i%period] = append(turns[i%period], s)
		}
		blocks := make([]Block, period)
		for i, turn := range turns {
			blocks[i] = summarize(turn, len(turn)/10)
		}
		if m := furthest(blocks); m != nil {
			return m
		}
	}
	return nil
}

// summarize sums up samples. The spread is their range, less the given number
// of outliers at each end.
func summarize(samples []sample, outliers int) Block {
	sorted := slices.Clone(samples)
	slices.SortFunc(sorted, func(a, b sample) int { return cmp.Compare(a.value, b.value) })
	last := len(sorted) - 1
	return Block{
		FirstLine: int(samples[0].line),
		LastLine:  int(samples[last].line),
		Median:    (sorted[last/2].value + sorted[(last+1)/2].value) / 2,
		spread:    sorted[last-outliers].value - sorted[outliers].value,
	}
}

// furthest returns the two blocks that are most clearly apart, if any are.
func furthest(blocks []Block) *Mix {
	if len(blocks) < 2 {
		return nil
	}
	top := func(b Block) float64 { return b.Median + mixSpreads*b.spread }
	bottom := func(b Block) float64 { return b.Median - mixSpreads*b.spread }
	low := slices.MinFunc(blocks, func(a, b Block) int { return cmp.Compare(top(a), top(b)) })
	high := slices.MaxFunc(blocks, func(a, b Block) int { return cmp.Compare(bottom(a), bottom(b)) })
	if top(low) < bottom(high) && differ(low.Median, high.Median) {
		return &Mix{Low: low, High: high}
	}
	return nil
}

// differ reports whether two values differ by more than mixRatio.
func differ(low, high float64) bool {
	return high-low > (mixRatio-1)*min(math.Abs(low), math.Abs(high))
}
