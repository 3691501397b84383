package timeline

import (
	"cmp"
	"slices"
	"time"
)

// onTime returns the waits of a real clock as a virtual one would have had
// them, in order of start, and the index that each had before. Rounds turn on
// which times are equal, and on a real clock none are: each wait is a little
// late, and passes that on to the next.
func onTime(waits []Wait, slack time.Duration) (moved []Wait, from []int) {
	spans := withoutDelays(waits, slack)
	from = indexes(len(waits))
	slices.SortStableFunc(from, func(i, j int) int { return cmp.Compare(spans[i].start, spans[j].start) })
	moved = pick(waits, from)
	for i, s := range snap(pick(spans, from), slack/2) {
		moved[i].Start, moved[i].End = s.start, s.end
	}
	return moved, from
}

// withoutDelays returns the times that the waits would have had if no timer had
// been late, and no goroutine slow to wake.
func withoutDelays(waits []Wait, slack time.Duration) []interval {
	var (
		spans    = make([]interval, len(waits))
		previous = make(map[int]int) // by goroutine, the wait that reaches furthest
		last     Wait                // that ended last, in real time
		reached  time.Duration       // by the waits that have ended, without delays
	)
	sweep(intervals(waits), func(i int) {
		w := &waits[i]
		start := reached
		own, ok := previous[w.Goroutine]
		switch pause := w.Start - last.End; {
		case ok && w.Start-waits[own].End <= slack/2 && last.Start < waits[own].End:
			// The goroutine went straight on, whatever ended beside it.
			start = spans[own].end
		case pause <= slack:
			// It began as the last wait ended.
		case i > 0 && w.Start-waits[i-1].Start <= slack:
			// It is part of a fan-out that is slow to start.
			start = max(reached, spans[i-1].start)
		default:
			start += pause
		}
		spans[i] = interval{start, start + max(w.End-w.Start-w.Late, 0)}
	}, func(i int) {
		last, reached = waits[i], max(reached, spans[i].end)
		own, ok := previous[last.Goroutine]
		if last.Goroutine != 0 && (!ok || spans[i].end >= spans[own].end) {
			previous[last.Goroutine] = i
		}
	})
	return spans
}

// snap makes one instant of starts and ends that follow one another within
// tolerance, except that the end of a wait never joins its own start.
func snap(spans []interval, tolerance time.Duration) []interval {
	snapped := make([]interval, len(spans))
	var instant, previous time.Duration
	advance := func(now time.Duration) {
		if now-previous > tolerance {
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
