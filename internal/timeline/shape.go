package timeline

import (
	"cmp"
	"slices"
	"time"
)

// Rounds returns the most waits that follow one another.
//
// A wait's round is one more than the highest round among the waits that ended
// last, at or before its start, and among those that its own goroutine had
// ended by then. The first is inferred from time, not from causality, and
// leaves out waits that took no time: the clock cannot tell whether they came
// in a row or together. If some of the second ended just as it began, only they
// count: a goroutine that runs callbacks serves many chains of waits at once.
//
// After a pause, the wait that ended last may be a stranger's. So a goroutine
// then also follows what those that it started have ended since its last wait,
// and its first wait follows those of its starter and its siblings. One that has
// waited beside a sibling follows all that it started, in place of a sibling
// that ended last.
//
// Real calls end together by chance, and often, as many times are taken for one.
// So such a goroutine that goes straight on follows only itself and those that it
// started, unless timers with a known [Wait.Late] give the times of a virtual clock.
//
// A wait that has parts counts for as many rounds as they take.
func (t Timeline) Rounds() int {
	parts := t.parts()
	rounds := make([]int, len(parts)) // by parent
	for parent, waits := range slices.Backward(parts) {
		if len(waits) > 0 {
			rounds[parent] = t.level(parent, waits).flatRounds(pick(rounds[1:], waits))
		}
	}
	return rounds[0]
}

// flatRounds returns the rounds of one level, given those within each wait.
func (t Timeline) flatRounds(within []int) int {
	waits := t.Waits
	tiesAreChance := t.Slack > 0 && !slices.ContainsFunc(waits, func(w Wait) bool { return w.Late > 0 })
	if t.Slack > 0 {
		var from []int
		waits, from = onTime(waits, t.Slack)
		within = pick(within, from)
	}
	var (
		rounds      int
		round       = make([]int, len(waits))
		all         progress
		byGoroutine = make(map[int]progress)
		kin         = newFamilies()
		lastStarter int // of the waits that ended last, or 0 if they differ in it
	)
	sweep(intervals(waits), func(i int) {
		w := &waits[i]
		own, hasOwn := byGoroutine[w.Goroutine]
		follows, paused := max(all.last, own.highest), all.end < w.Start
		switch {
		case hasOwn && own.end == w.Start && tiesAreChance && kin.abreast[w.Goroutine]:
			follows = max(own.last, kin.byStarter[w.Goroutine].highest)
		case hasOwn && own.end == w.Start:
			follows = max(all.last, own.last)
		case paused && !hasOwn:
			follows = max(all.last, byGoroutine[w.Starter].highest, kin.byStarter[w.Starter].highest)
		case paused && kin.abreast[w.Goroutine] && lastStarter == w.Starter:
			follows = max(own.highest, kin.byStarter[w.Goroutine].highest)
		}
		if paused {
			follows = max(follows, kin.byStarter[w.Goroutine].recent)
		}
		round[i] = max(within[i], 1) + follows
		rounds = max(rounds, round[i])
		kin.start(w)
	}, func(i int) {
		w := &waits[i]
		if w.Goroutine != 0 && !w.Open {
			byGoroutine[w.Goroutine] = byGoroutine[w.Goroutine].with(w.End, round[i])
		}
		kin.end(w, round[i])
		if w.End == w.Start {
			return
		}
		if w.End > all.end {
			lastStarter = w.Starter
		} else if w.Starter != lastStarter {
			lastStarter = 0
		}
		all = all.with(w.End, round[i])
	})
	return rounds
}

// A progress sums up some waits that have ended.
type progress struct {
	end     time.Duration // the latest
	last    int           // the highest round of those that ended then
	highest int           // the highest round of all
}

// with adds a wait that ended no earlier than the others.
func (p progress) with(end time.Duration, round int) progress {
	if end > p.end {
		p.last = 0
	}
	return progress{end, max(p.last, round), max(p.highest, round)}
}

// An interval is the times of a wait.
type interval struct{ start, end time.Duration }

func intervals(waits []Wait) []interval {
	spans := make([]interval, len(waits))
	for i, w := range waits {
		spans[i] = interval{w.Start, w.End}
	}
	return spans
}

// sweep calls start and end with the index of each of spans, in order of time.
// The spans must be in order of start. At one instant, those that have started
// end before the next starts.
func sweep(spans []interval, start, end func(i int)) {
	byEnd := indexes(len(spans))
	slices.SortFunc(byEnd, func(i, j int) int {
		return cmp.Or(cmp.Compare(spans[i].end, spans[j].end), i-j)
	})

	for i, s := range spans {
		for byEnd[0] < i && spans[byEnd[0]].end <= s.start {
			end(byEnd[0])
			byEnd = byEnd[1:]
		}
		start(i)
	}
	for _, i := range byEnd {
		end(i)
	}
}

// Peak returns the most waits in flight at once. A wait that starts as another
// ends does not overlap it, and a wait that took no time overlaps nothing.
func Peak(waits []Wait) int { return peak(intervals(waits)) }

func peak(spans []interval) int {
	starts := make([]time.Duration, 0, len(spans))
	ends := make([]time.Duration, 0, len(spans))
	for _, s := range spans {
		if s.end > s.start {
			starts, ends = append(starts, s.start), append(ends, s.end)
		}
	}
	slices.Sort(starts)
	slices.Sort(ends)

	most, ended := min(len(spans), 1), 0
	for i, start := range starts {
		for ends[ended] <= start {
			ended++
		}
		most = max(most, i+1-ended)
	}
	return most
}
