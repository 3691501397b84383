package gate

import (
	"cmp"
	"fmt"
	"slices"

	"golang.org/x/perf/benchfmt"

	"github.com/waitbench/waitbench/internal/benchfile"
	"github.com/waitbench/waitbench/internal/compare"
)

// A trial is one use of a gate.
type trial struct {
	*Gate
	metadata benchfmt.UnitMetadataMap
	units    map[string]compare.Unit
	minTimes int // the fewest samples of a time that can be judged
}

func (g *Gate) newTrial(units benchfmt.UnitMetadataMap, minTimes int) *trial {
	return &trial{Gate: g, metadata: units, units: map[string]compare.Unit{}, minTimes: minTimes}
}

// judge pairs the benchmarks of two sides, and weighs each judged cell.
// A benchmark that only the new side has is listed as added; one that only the
// old side has is trouble.
func (g *Gate) judge(before, after *Side, units benchfmt.UnitMetadataMap, weigh test, minTimes int) *Report {
	t := g.newTrial(units, minTimes)
	r := &Report{Old: before.Label, New: after.Label, strict: g.Strict}
	for _, p := range pairUp(before, after) {
		r.Rows = append(r.Rows, t.rows(p)...)
	}
	// A cell that never varies raises no false alarm, so it takes no share of the
	// risk. A time is counted even before it has the samples to show that it varies.
	noisy := 0
	for _, row := range r.Rows {
		if row.Status == "" && (row.varies() || row.Rule.Timed && !row.Rule.Exact) {
			noisy++
		}
	}
	for _, row := range r.Rows {
		if row.Status == "" {
			t.weigh(row, weigh, max(noisy, 1))
		}
	}
	t.checkRules(before, after, r)
	t.checkBudgets(after, r)
	return r
}

func (t *trial) unit(name string) compare.Unit {
	u, ok := t.units[name]
	if !ok {
		u = compare.UnitOf(name, t.metadata)
		t.units[name] = u
	}
	return u
}

// rows returns a row for each unit of a pair. Those that are ready to be
// weighed have no status yet.
func (t *trial) rows(p pair) []*Row {
	b := cmp.Or(p.after, p.before)
	units := slices.Clone(b.units)
	if p.before != nil {
		for _, s := range p.before.units {
			if b.values(s.unit) == nil {
				units = append(units, s)
			}
		}
	}
	// The bounds of a recorded figure serve to judge that figure.
	units = slices.DeleteFunc(units, func(s samples) bool { return benchfile.MarksRecording(t.metadata, s.unit) })
	result := b.result()
	oldAllocs, newAllocs := median(p.before.values("allocs/op")), median(p.after.values("allocs/op"))
	recorded := t.isRecorded(b)
	rows := make([]*Row, len(units))
	for i, s := range units {
		c := Cell{
			ID: b.ID, Rule: t.Rule(result, t.unit(s.unit)),
			Old: p.before.values(s.unit), New: p.after.values(s.unit),
			oldAllocs: oldAllocs, newAllocs: newAllocs, recorded: recorded,
		}
		if recorded {
			c.oldLeeway, c.newLeeway = p.before.leeway(s.unit), p.after.leeway(s.unit)
		}
		was, is := median(compare.AllFinite(c.Old)), median(compare.AllFinite(c.New))
		row := &Row{Cell: c, Evidence: estimate(was, is, "")}
		row.Status, row.Reason = t.screen(c, p)
		rows[i] = row
	}
	return rows
}

// isUnmeasured reports whether a cell is the zeros that -benchmem prints for a
// benchmark whose timer never runs, and that reports exact units instead.
func (t *trial) isUnmeasured(c Cell, b *benchmark) bool {
	if c.Rule.Name != "B/op" && c.Rule.Name != "allocs/op" || b.values("sec/op") != nil {
		return false
	}
	isExact := func(s samples) bool { return t.unit(s.unit).Exact }
	isNotZero := func(v float64) bool { return v != 0 }
	return slices.ContainsFunc(b.units, isExact) && !slices.ContainsFunc(slices.Concat(c.Old, c.New), isNotZero)
}

// screen returns the status of a cell that is not to be weighed, and the
// reason. Cells with the same fault get the same words, to be listed together.
func (t *trial) screen(c Cell, p pair) (Status, string) {
	unit := c.Rule.Name
	usable := len(compare.AllFinite(c.Old)) == len(c.Old) && len(compare.AllFinite(c.New)) == len(c.New)
	switch {
	case c.Rule.Ignored, t.isUnmeasured(c, cmp.Or(p.after, p.before)):
		return Ignored, ""
	case c.Old == nil:
		return Added, ""
	case c.New == nil && t.Removed.Matches(c.ID):
		return Removed, ""
	case p.after == nil:
		return Unjudged, "missing from the new run; run the same benchmarks on both sides, " +
			"or name those that are gone on purpose with -removed"
	case c.New == nil && (unit == "B/op" || unit == "allocs/op"):
		return Unjudged, "allocs/op or B/op is missing from the new run; run it with -benchmem, as the old one was"
	case c.New == nil:
		return Unjudged, unit + " is missing from the new run; if that is on purpose, name the benchmark with -removed"
	case !c.Rule.Judged() && !usable:
		return Shown, "NaN or infinite samples of " + unit + " are left out"
	case !c.Rule.Judged():
		return Shown, fmt.Sprintf("%[1]s has no direction, so it is shown under -v and not judged; to judge it, "+
			"print the line \"Unit %[1]s better=higher\" (or lower), or set better in a -policy rule", unit)
	case !usable:
		return Unjudged, unit + " has NaN or infinite samples; fix the benchmark, or ignore the unit in a -policy rule"
	case !c.Rule.Timed || c.Rule.Exact:
		return "", ""
	}
	if how := p.machines(); how != "" && !t.AnyMachine {
		return Unjudged, "the times come from different machines (" + how + "); " +
			"measure both on one, or compare them anyway with -any-machine"
	}
	if min(len(c.Old), len(c.New)) < t.minTimes && !c.recorded {
		return Unjudged, fmt.Sprintf("times need at least %d samples a side; run go test with -count 10", t.minTimes)
	}
	return "", ""
}

func (t *trial) weigh(row *Row, weigh test, n int) {
	*row = weigh(row.Cell, n)
	isBetter := func(change float64) bool { return row.Rule.worsening(change) < 0 }
	switch row.Status {
	case Fine:
		// A unit that may double cannot fall by as much. It improves by halving.
		halved := row.Rule.Threshold >= 1 && row.Rule.exceeded(compare.Change(row.is, row.was))
		if (row.Rule.exceeded(-row.Change) || halved) && isBetter(row.Low) && isBetter(row.High) {
			row.Status = Improved
		}
	case Regressed, Unclear:
		if (row.Rule.exceeded(row.Change) || t.Strict) && t.Accept.Matches(row.ID) {
			row.Status = Accepted
		}
		if row.Status == Accepted && row.need.Urgency < Owed {
			row.need = Need{} // more samples could not change the verdict
		}
	}
}
