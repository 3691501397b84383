package recording

import (
	"regexp"
	"strings"
	"time"
)

// undoRounding parts siblings that overlap only by the rounding of a clock.
// JavaScript rounds a span's start down to a millisecond and keeps its exact
// length, so a call in a row seems to start before the last one has ended.
func undoRounding(siblings []*node) {
	const tick = time.Millisecond
	for i := 1; i < len(siblings); i++ {
		last, n := siblings[i-1], siblings[i]
		overlap := last.end - n.start
		rounded := n.start%tick == 0 && last.start < n.start
		if rounded && 0 < overlap && overlap < tick && last.end <= n.end {
			n.start = last.end
		}
	}
}

// leastValues is the number of calls that must differ in one segment of their
// paths, for that segment to be taken for a value.
const leastValues = 3

// apiPrefix matches a segment that the names of resources follow, not their ids.
var apiPrefix = regexp.MustCompile(`^(|api|rest|internal|v\d\w*|\{id\})$`)

// nameValues finds the values in sibling calls that do not look like any, as in
// /users/ann, /users/bo and /users/cy, and gives them a placeholder.
func nameValues(siblings []*node) {
	if len(siblings) < leastValues {
		return
	}
	calls := map[call]bool{}
	for _, n := range siblings {
		if n.path != "" && !n.routed {
			calls[n.call] = true
		}
	}
	if len(calls) < leastValues {
		return
	}

	matches := map[call]int{}
	for c := range calls {
		for _, template := range templates(c) {
			matches[template]++
		}
	}
	for _, n := range siblings {
		if !calls[n.call] {
			continue
		}
		most := leastValues - 1
		for _, template := range templates(n.call) {
			if matches[template] > most {
				n.call, most = template, matches[template]
			}
		}
	}
}

// templates returns a call with a placeholder in each place where a value may be.
func templates(c call) []call {
	const deepest = 12
	var all []call
	segments := strings.SplitN(c.path, "/", deepest)
	for i := 1; i < len(segments); i++ {
		if apiPrefix.MatchString(segments[i-1]) {
			continue
		}
		value := segments[i]
		segments[i] = placeholder
		c.path = strings.Join(segments, "/")
		all = append(all, c)
		segments[i] = value
	}
	return all
}
