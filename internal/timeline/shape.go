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
// in a row or together.
func (t Timeline) Rounds() int {
	var (
		rounds  int
		round   = make([]int, len(t.Waits))
		own     = make(map[int]int) // by goroutine, the highest round that has ended
		last    int                 // the highest round among the waits that ended last
		lastEnd time.Duration
	)
	spans := t.snap()
	sweep(spans, func(i int) {
		round[i] = 1 + max(last, own[t.Waits[i].Goroutine])
		rounds = max(rounds, round[i])
	}, func(i int) {
		if w := &t.Waits[i]; w.Goroutine != 0 && !w.Open {
			own[w.Goroutine] = max(own[w.Goroutine], round[i])
		}
		if s := spans[i]; s.end > s.start {
			if s.end > lastEnd {
				last, lastEnd = 0, s.end
			}
			last = max(last, round[i])
		}
	})
	return rounds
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
	byEnd := make([]int, len(spans))
	for i := range byEnd {
		byEnd[i] = i
	}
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

// snap returns the times of the waits as a virtual clock would have had them.
// Starts and ends that follow one another within the slack become one instant,
// except that the end of a wait never joins its own start.
func (t Timeline) snap() []interval {
	spans := intervals(t.Waits)
	if t.Slack == 0 || len(spans) == 0 {
		return spans
	}
	snapped := make([]interval, len(spans))
	instant, previous := spans[0].start, spans[0].start
	advance := func(now time.Duration) {
		if now-previous > t.Slack {
			instant = now
		}
		previous = now
	}
	sweep(spans, func(i int) {
		advance(spans[i].start)
		snapped[i].start = instant
	}, func(i int) {
		advance(spans[i].end)
		if instant == snapped[i].start {
			instant = spans[i].end
		}
		snapped[i].end = instant
	})
	return snapped
}

// Peak returns the most waits in flight at once. A wait that starts as another
// ends does not overlap it, and a wait that took no time overlaps nothing.
func Peak(waits []Wait) int {
	starts := make([]time.Duration, 0, len(waits))
	ends := make([]time.Duration, 0, len(waits))
	for _, w := range waits {
		if w.End > w.Start {
			starts, ends = append(starts, w.Start), append(ends, w.End)
		}
	}
	slices.Sort(starts)
	slices.Sort(ends)

	peak, ended := min(len(waits), 1), 0
	for i, start := range starts {
		for ends[ended] <= start {
			ended++
		}
		peak = max(peak, i+1-ended)
	}
	return peak
}
