package timeline

import (
	"slices"
	"time"
)

// parts returns, for each value of [Wait.Parent], the indexes of the waits that
// have it. A parent comes before its parts, so a loop over the result goes from
// the outside in, and no depth of nesting needs recursion.
func (t Timeline) parts() [][]int {
	parts := make([][]int, 1+len(t.Waits))
	for i := range t.Waits {
		parent := t.Waits[i].Parent
		parts[parent] = append(parts[parent], i)
	}
	return parts
}

// whole returns the wait that a value of [Wait.Parent] stands for.
func (t Timeline) whole(parent int) Wait {
	if parent == 0 {
		return Wait{End: t.Elapsed, Goroutine: t.Main}
	}
	return t.Waits[parent-1]
}

// level returns the parts of one parent as a flat timeline. Its times still
// count from the start of t.
func (t Timeline) level(parent int, parts []int) Timeline {
	whole := t.whole(parent)
	level := Timeline{Waits: t.Waits, Elapsed: whole.End, Main: whole.Goroutine, Slack: t.Slack}
	hasGoroutine := func(i int) bool { return t.Waits[i].Goroutine != 0 }
	if level.Main != 0 || slices.ContainsFunc(parts, hasGoroutine) {
		if len(parts) < len(t.Waits) {
			level.Waits = pick(t.Waits, parts)
		}
		return level
	}
	// Spans name no goroutines. All the parts are their parent's doing, as if one
	// goroutine had begun them, and so their order needs no allowance for waking.
	level.Waits, level.Main, level.Slack = pick(t.Waits, parts), 1, 0
	for i := range level.Waits {
		level.Waits[i].Goroutine = level.Main
	}
	return level
}

// indexes returns the numbers below n, in order.
func indexes(n int) []int {
	s := make([]int, n)
	for i := range s {
		s[i] = i
	}
	return s
}

// pick returns the elements of s that have the given indexes.
func pick[E any](s []E, which []int) []E {
	picked := make([]E, len(which))
	for k, i := range which {
		picked[k] = s[i]
	}
	return picked
}

// covered returns the time in which any of spans, which are in order of start, goes on.
func covered(spans []interval) time.Duration {
	var sum, reached time.Duration
	for _, s := range spans {
		sum += max(s.end-max(s.start, reached), 0)
		reached = max(reached, s.end)
	}
	return sum
}
