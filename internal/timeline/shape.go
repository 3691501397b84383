package timeline

import (
	"cmp"
	"slices"
	"time"
)

// Rounds returns the most waits that follow one another.
//
// A wait's round is one more than the highest round among the waits that ended
// last, at or before its start. This is inferred from time, not from causality.
// Nothing follows a wait that took no time, because the clock cannot tell
// whether such waits came in a row or together.
func Rounds(waits []Wait) int {
	return len(longestChain(waits))
}

// longestChain returns the indexes of a longest series of waits that follow
// one another, from last to first.
func longestChain(waits []Wait) []int {
	const none = -1
	byStart := sortedIndexes(waits, func(w *Wait) time.Duration { return w.Start })
	byEnd := sortedIndexes(waits, func(w *Wait) time.Duration { return w.End })
	round := make([]int, len(waits))
	follows := make([]int, len(waits))

	latest, tip := none, none
	for _, i := range byStart {
		for ; len(byEnd) > 0 && waits[byEnd[0]].End <= waits[i].Start; byEnd = byEnd[1:] {
			j := byEnd[0]
			if waits[j].Start == waits[j].End {
				continue
			}
			if latest == none || waits[j].End > waits[latest].End || round[j] > round[latest] {
				latest = j
			}
		}
		round[i], follows[i] = 1, latest
		if latest != none {
			round[i] += round[latest]
		}
		if tip == none || round[i] > round[tip] || round[i] == round[tip] && waits[i].End > waits[tip].End {
			tip = i
		}
	}

	var chain []int
	for i := tip; i != none; i = follows[i] {
		chain = append(chain, i)
	}
	return chain
}

func sortedIndexes(waits []Wait, key func(*Wait) time.Duration) []int {
	indexes := make([]int, len(waits))
	for i := range indexes {
		indexes[i] = i
	}
	slices.SortFunc(indexes, func(i, j int) int {
		return cmp.Or(cmp.Compare(key(&waits[i]), key(&waits[j])), i-j)
	})
	return indexes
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
