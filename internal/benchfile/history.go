package benchfile

import (
	"math"
	"slices"

	"golang.org/x/perf/benchfmt"
)

// A history holds the samples of a file, for what only all of them can show:
// that a result is a repeat, or that a benchmark is a [Mix].
type history struct {
	poolOf     func(*benchfmt.Result) string
	pools      map[string]map[string]*benchmark // by pool, then by name
	benchmarks []*benchmark

	// Those of the last result, which the next one mostly shares.
	config []benchfmt.Config
	pool   map[string]*benchmark
	last   *benchmark
	turns  int // how often the benchmark has changed
}

// A placed is a result, and where in its file it stands.
type placed struct {
	*benchfmt.Result
	line    int
	section int  // changes at each header and ending
	bare    bool // it is under no header
}

type benchmark struct {
	name    string
	config  []benchfmt.Config
	unnamed bool // its package is not known
	bare    bool // it has results under no header
	columns []column
}

type column struct {
	unit    string
	printed string
	samples []sample
}

type sample struct {
	value float64
	line  int32
	// A stretch is the results of one benchmark that nothing sets apart: no
	// other benchmark, no header and no ending.
	stretch int32
}

// benchmark returns the benchmark that r is a result of.
func (h *history) benchmark(r *benchfmt.Result) *benchmark {
	if h.pool == nil || !SameConfig(h.config, r.Config) {
		key := h.poolOf(r)
		if h.pools[key] == nil {
			h.pools[key] = map[string]*benchmark{}
		}
		h.config = r.Clone().Config
		h.pool, h.last = h.pools[key], nil
	}
	if h.last != nil && h.last.name == string(r.Name) {
		return h.last
	}
	b := h.pool[string(r.Name)]
	if b == nil {
		b = &benchmark{name: string(r.Name), config: h.config, unnamed: r.GetConfig("pkg") == ""}
		b.columns = make([]column, 0, len(r.Values))
		h.pool[b.name] = b
		h.benchmarks = append(h.benchmarks, b)
	}
	h.last = b
	h.turns++
	return b
}

func (h *history) add(r placed) {
	b := h.benchmark(r.Result)
	b.bare = b.bare || r.bare
	stretch := int32(h.turns + r.section) // each only grows
	for _, v := range r.Values {
		if isFinite(v.Value) {
			c := b.column(v)
			c.samples = append(c.samples, sample{v.Value, int32(r.line), stretch})
		}
	}
}

// mixes returns, for each benchmark that has any, a Mix for each unit that has one.
// Recordings have none: real requests come in slow and fast spells.
func (h *history) mixes(units benchfmt.UnitMetadataMap) (all [][]Mix) {
	marksRecording := func(c column) bool { return MarksRecording(units, c.unit) }
	for _, b := range h.benchmarks {
		if slices.ContainsFunc(b.columns, marksRecording) {
			continue
		}
		var mixes []Mix
		for _, c := range b.columns {
			if m := b.findMix(c.samples); m != nil {
				mixes = append(mixes, Mix{benchfmt.Name(b.name), b.config, c.unit, m.Low, m.High, c.printed})
			}
		}
		if mixes != nil {
			all = append(all, mixes)
		}
	}
	return all
}

// has reports whether all the values of r have been added.
func (h *history) has(r *benchfmt.Result) bool {
	b := h.benchmark(r)
	for _, v := range r.Values {
		same := func(s sample) bool { return s.value == v.Value }
		if isFinite(v.Value) && !slices.ContainsFunc(b.column(v).samples, same) {
			return false
		}
	}
	return true
}

// column returns the column for the unit of v.
func (b *benchmark) column(v benchfmt.Value) *column {
	for i := range b.columns {
		if b.columns[i].unit == v.Unit {
			return &b.columns[i]
		}
	}
	b.columns = append(b.columns, column{v.Unit, printedUnit(v), make([]sample, 0, 10)}) // -count 10 is usual
	return &b.columns[len(b.columns)-1]
}

func isFinite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }
