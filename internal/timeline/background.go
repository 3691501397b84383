package timeline

import (
	"slices"
	"time"

	"github.com/waitbench/waitbench/internal/group"
)

// heartbeats marks the waits that nothing is taken to need. They would stop sooner if the work did.
//
// Such a wait ends during a wait of the critical path. It is one of several of a
// goroutine, or of like spans under one parent, that do not end on that path, and
// either were cut short or are mostly idle, as between the ticks of a clock.
func (t Timeline) heartbeats() []bool {
	beats := make([]bool, len(t.Waits))
	ticking := slices.DeleteFunc(t.possibleHeartbeats(), func(waits []int) bool { return !t.ticks(waits) })
	if len(ticking) == 0 {
		return beats
	}
	critical := marks(len(t.Waits), t.CriticalPath())
	for _, waits := range ticking {
		for _, i := range waits {
			beats[i] = !critical[i] && !critical[waits[len(waits)-1]]
		}
	}

	reached := make([]time.Duration, 1+len(t.Waits)) // by parent, by its parts on the path that have begun
	sweep(intervals(t.Waits), func(i int) {
		if w := &t.Waits[i]; critical[i] {
			reached[w.Parent] = max(reached[w.Parent], w.End)
		}
	}, func(i int) {
		w := &t.Waits[i]
		beats[i] = beats[i] && w.End <= reached[w.Parent]
	})
	return beats
}

// possibleHeartbeats gathers the waits of each goroutine but the main one, and like spans.
func (t Timeline) possibleHeartbeats() [][]int {
	type source struct {
		goroutine, parent int
		label, service    string
	}
	others := slices.DeleteFunc(indexes(len(t.Waits)), func(i int) bool {
		return t.Main != 0 && t.Waits[i].Goroutine == t.Main
	})
	return group.By(others, func(i int) source {
		w := &t.Waits[i]
		if w.Goroutine != 0 {
			return source{goroutine: w.Goroutine}
		}
		return source{parent: w.Parent, label: w.Label, service: w.Service}
	})
}

// ticks reports whether there are several waits, which were cut short or are mostly idle.
func (t Timeline) ticks(waits []int) bool {
	if len(waits) < minSeries {
		return false
	}
	first, last := &t.Waits[waits[0]], &t.Waits[waits[len(waits)-1]]
	return last.Unfinished || sum(t.durations(waits)) < (last.End-first.Start)/2
}

// unproven marks the waits that the work may not have needed, as if they were
// started and forgotten. The times show no difference unless something was held
// up: a wait is surely needed if it is the main goroutine's, or is like one from
// whose end the critical path goes straight on, or is of the same goroutine as such a one.
func (t Timeline) unproven() []bool {
	needed := make(map[Likeness]bool)
	next := make(map[int]time.Duration) // by parent, the start of the next of its parts on the path
	for _, i := range slices.Backward(t.CriticalPath()) {
		w := &t.Waits[i]
		goesOn, ok := next[w.Parent]
		if !ok {
			goesOn = t.whole(w.Parent).End
		}
		if goesOn-w.End <= max(t.Slack, (w.End-w.Start)/10) {
			needed[likenessOf(w)] = true
		}
		next[w.Parent] = w.Start
	}
	joined := make(map[int]bool) // by goroutine
	for i := range t.Waits {
		if w := &t.Waits[i]; w.Goroutine != 0 && (w.Goroutine == t.Main || needed[likenessOf(w)]) {
			joined[w.Goroutine] = true
		}
	}
	unproven := make([]bool, len(t.Waits))
	for i := range t.Waits {
		w := &t.Waits[i]
		unproven[i] = !joined[w.Goroutine] && !needed[likenessOf(w)]
	}
	return unproven
}

// marks returns n values, of which those with the given indexes are true.
func marks(n int, which []int) []bool {
	marked := make([]bool, n)
	for _, i := range which {
		marked[i] = true
	}
	return marked
}
