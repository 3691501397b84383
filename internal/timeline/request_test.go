package timeline

import (
	"cmp"
	"slices"
	"time"
)

// A span is a wait with its parts, from which tests make timelines.
type span struct {
	Wait
	parts []span
}

// call returns a span with times in milliseconds.
func call(label string, start, end time.Duration, parts ...span) span {
	return span{Wait{Label: label, Start: start * ms, End: end * ms}, parts}
}

// calls returns n spans of the same length, each of which begins a step after the last.
func calls(label string, n int, start, length, step time.Duration) []span {
	var spans []span
	for range n {
		spans = append(spans, call(label, start, start+length))
		start += step
	}
	return spans
}

// on puts spans on a goroutine, at the line that their label names.
func on(goroutine int, spans ...span) []span {
	for i := range spans {
		spans[i].Goroutine, spans[i].Stack = goroutine, spans[i].Label+".go:1"
	}
	return spans
}

// request returns a timeline that ends after elapsed milliseconds. Goroutine 1,
// if there are goroutines, is the main one.
func request(elapsed time.Duration, spans ...[]span) Timeline {
	t := Timeline{Elapsed: elapsed * ms}
	var waits []Wait
	for queue := slices.Concat(spans...); len(queue) > 0; queue = queue[1:] {
		waits = append(waits, queue[0].Wait)
		t.Main = max(t.Main, min(queue[0].Goroutine, 1))
		for _, part := range queue[0].parts {
			part.Parent = len(waits)
			queue = append(queue, part)
		}
	}
	order := indexes(len(waits))
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(waits[i].Start, waits[j].Start) })
	moved := make([]int, 1+len(waits))
	for k, i := range order {
		moved[1+i] = 1 + k
		waits[i].Parent = moved[waits[i].Parent]
		t.Waits = append(t.Waits, waits[i])
	}
	return t
}

func one(spans ...span) []span { return spans }
