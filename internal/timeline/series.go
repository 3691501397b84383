package timeline

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/waitbench/waitbench/internal/group"
)

// minSeries is the fewest waits that make a series.
const minSeries = 3

// A Series is three or more like waits of one parent or one goroutine, none of
// which overlaps another.
//
// Waits are first gathered by their whole stack, which finds loops. Those that are
// left are gathered by their innermost line, which finds calls that are written
// one under another and go through one helper.
//
// Code that runs several times makes its series each time. One change to the
// code would alter all those runs, so they are one Series.
type Series struct {
	// Likeness has what the labels share, with a star for what differs.
	Likeness
	// Within is the label of the wait that the longest run is part of, if any.
	Within string
	// Sequence reports that the waits have different callers. Site and Stack are
	// then those of the first.
	Sequence bool
	// Query reports that the waits repeat one query.
	Query bool
	// Count is the number of waits in the longest of the Runs.
	Count, Runs int
	// Time is the time in which one of the waits went on.
	Time time.Duration
	// Together is what Time would be if the waits of each run overlapped.
	Together time.Duration
	// Saving is the most by which that could shorten the elapsed time, if the
	// work needs the other waits that ended beside these.
	Saving time.Duration
	// Ceiling is the most if it needs only those that are seen to hold it up.
	// The others may be background work. It is at least Saving.
	Ceiling time.Duration
}

// Series returns the series of t, largest saving first. The savings are for
// limit waits at a time, or for all at once if limit is 0. Each supposes that
// the other series stay as they are, so they do not add up.
func (t Timeline) Series(limit int) []Series {
	parts := t.parts()
	groups := t.findRuns(parts, t.lives(), limit)
	if len(groups) == 0 {
		return nil
	}
	series := make([]Series, len(groups))
	plan := newPlan(t, parts, slices.Concat(groups...))
	for i, saving := range plan.savings(groups) {
		series[i] = t.describe(groups[i])
		series[i].Saving, series[i].Ceiling = saving, saving
	}
	if slices.ContainsFunc(series, func(s Series) bool { return s.Saving < s.Time-s.Together }) {
		plan.optional = t.unproven()
		for i, saving := range plan.savings(groups) {
			series[i].Ceiling = max(series[i].Saving, saving)
		}
	}
	slices.SortStableFunc(series, func(a, b Series) int {
		return cmp.Or(cmp.Compare(b.Saving, a.Saving), cmp.Compare(b.Time, a.Time))
	})
	return series
}

// A run is like waits in a row.
type run struct {
	parent int
	waits  []int // their indexes
	lanes  int   // how many could go on at a time
}

// A Likeness is what like waits have in common.
type Likeness struct{ Label, Service, Site, Stack string }

// likenessOf is lenient with the label where the code is known, since one line
// fetches /users/ann and /users/bob. It still tells BEGIN from COMMIT.
func likenessOf(w *Wait) Likeness {
	l := Likeness{w.Label, w.Service, w.Site, w.Stack}
	if w.Stack != "" {
		l.Label = firstWord(w.Label)
	}
	return l
}

// likenessByLine is likenessOf without the callers.
func likenessByLine(w *Wait) Likeness {
	l := likenessOf(w)
	l.Site, _, _ = strings.Cut(l.Site, " < ")
	l.Stack, _, _ = strings.Cut(l.Stack, " < ")
	return l
}

// findRuns returns the runs of each series.
func (t Timeline) findRuns(parts [][]int, lives map[int]interval, limit int) [][]run {
	var runs []run
	inRun := make([]bool, len(t.Waits))
	for _, waits := range parts {
		if len(waits) < minSeries {
			continue
		}
		waits = slices.DeleteFunc(slices.Clone(waits), func(i int) bool { return t.Waits[i].Open })
		loops := t.runsAmong(waits, likenessOf, lives, limit)
		for _, r := range loops {
			for _, i := range r.waits {
				inRun[i] = true
			}
		}
		waits = slices.DeleteFunc(waits, func(i int) bool { return inRun[i] || t.Waits[i].Stack == "" })
		runs = append(runs, loops...)
		runs = append(runs, t.runsAmong(waits, likenessByLine, lives, limit)...)
	}
	return group.By(runs, func(r run) Likeness { return likenessOf(&t.Waits[r.waits[0]]) })
}

// runsAmong returns the runs among some waits of one parent.
func (t Timeline) runsAmong(waits []int, likeness func(*Wait) Likeness, lives map[int]interval, limit int) []run {
	var runs []run
	for _, like := range group.By(waits, func(i int) Likeness { return likeness(&t.Waits[i]) }) {
		rows := t.rowsOf(like, lives)
		// Workers that each make a run share the limit. A saving is the most
		// that could be had, so their shares are rounded up.
		lanes := len(like)
		if limit > 0 && len(rows) > 0 {
			workers := Peak(pick(t.Waits, slices.Concat(rows...)))
			lanes = 1 + (limit-1)/workers
		}
		for _, row := range rows {
			runs = append(runs, run{t.Waits[row[0]].Parent, row, lanes})
		}
	}
	return runs
}

// rowsOf returns those of some like waits that are in a row: all of them, if
// their goroutines take turns, or else stretches of one goroutine's.
func (t Timeline) rowsOf(like []int, lives map[int]interval) [][]int {
	if len(like) < minSeries {
		return nil
	}
	rows := t.stretches(like)
	if len(rows) == 1 && len(rows[0]) == len(like) && t.takeTurns(like, lives) {
		return rows
	}
	rows = nil
	for _, own := range group.By(like, func(i int) int { return t.Waits[i].Goroutine }) {
		rows = append(rows, t.stretches(own)...)
	}
	return rows
}

// lives returns, for each goroutine that is known, the time from the start of its first wait to the end of them all.
func (t Timeline) lives() map[int]interval {
	lives := make(map[int]interval)
	for i := range t.Waits {
		w := &t.Waits[i]
		if w.Goroutine == 0 {
			continue
		}
		l, ok := lives[w.Goroutine]
		if !ok {
			l.start = w.Start
		}
		l.end = max(l.end, w.End)
		lives[w.Goroutine] = l
	}
	return lives
}

// takeTurns reports whether it is more than chance that some waits do not
// overlap, as it is for the quick calls of workers. Either each of their
// goroutines is done before the next begins, or the waits follow one another
// with hardly a pause, as at a lock.
func (t Timeline) takeTurns(row []int, lives map[int]interval) bool {
	for k, i := range row[1:] {
		before, g := t.Waits[row[k]].Goroutine, t.Waits[i].Goroutine
		if g != before && lives[g].start < lives[before].end {
			whole := t.Waits[row[len(row)-1]].End - t.Waits[row[0]].Start
			return sum(t.durations(row)) >= whole-whole/10
		}
	}
	return true
}

// stretches returns each stretch of waits that overlap none of the others, if
// it is long enough for a series and took any time.
func (t Timeline) stretches(waits []int) [][]int {
	var stretches [][]int
	add := func(stretch []int) {
		tookTime := func(i int) bool { return t.Waits[i].End > t.Waits[i].Start }
		if len(stretch) >= minSeries && slices.ContainsFunc(stretch, tookTime) {
			stretches = append(stretches, stretch)
		}
	}
	var reached time.Duration
	first := 0
	for k, i := range waits {
		w := &t.Waits[i]
		overlapsNext := k+1 < len(waits) && t.Waits[waits[k+1]].Start < w.End
		if w.Start < reached || overlapsNext {
			add(waits[first:k])
			first = k + 1
		}
		reached = max(reached, w.End)
	}
	add(waits[first:])
	return stretches
}

// describe sums up the runs of a series, but for the saving.
func (t Timeline) describe(runs []run) Series {
	var (
		all      []int
		together []interval
	)
	for _, r := range runs {
		all = append(all, r.waits...)
		took := t.durations(r.waits)
		start := t.Waits[r.waits[0]].Start
		together = append(together, interval{start, start + Together(took, r.lanes)})
	}
	slices.Sort(all)
	slices.SortFunc(together, func(a, b interval) int { return cmp.Compare(a.start, b.start) })
	waits := pick(t.Waits, all)
	longest := slices.MaxFunc(runs, func(a, b run) int { return len(a.waits) - len(b.waits) })
	sequence := slices.ContainsFunc(waits, func(w Wait) bool { return w.Stack != waits[0].Stack })
	s := Series{
		Likeness: likenessOf(&waits[0]),
		Within:   t.whole(longest.parent).Label,
		Sequence: sequence,
		Query:    !sequence && !slices.ContainsFunc(waits, func(w Wait) bool { return !w.Query }),
		Count:    len(longest.waits),
		Runs:     len(runs),
		Time:     covered(intervals(waits)),
	}
	s.Label = sharedLabel(waits)
	s.Together = min(covered(together), s.Time)
	return s
}

func (t Timeline) durations(waits []int) []time.Duration {
	took := make([]time.Duration, len(waits))
	for k, i := range waits {
		took[k] = t.Waits[i].End - t.Waits[i].Start
	}
	return took
}

func sum(durations []time.Duration) time.Duration {
	var total time.Duration
	for _, d := range durations {
		total += d
	}
	return total
}
