package timeline

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A row of the waterfall is a wait and its repeats, in order of start.
type row struct {
	waits    []Wait
	indexes  []int // of those, in the timeline
	inARow   bool  // it is more than chance that none of them overlaps another
	critical bool  // one of them is on the critical path
	parent   int   // 1 + the index of the row that holds their parents, or 0
}

// fold gathers into rows the waits that come from the same code, go to the same
// host, have their parents in one row, and whose labels have the same pattern.
// They need not be adjacent: a loop that makes two requests for each item
// becomes two rows.
func fold(waits []Wait, path []int, pattern func(label string) string) []row {
	type key struct {
		parent                              int
		site, stack, host, service, pattern string
	}
	index := make(map[key]int)
	rowOf := make([]int, len(waits))
	var (
		rows  []row
		sizes []int
	)
	for i, w := range waits {
		k := key{0, w.Site, w.Stack, w.Host, w.Service, pattern(w.Label)}
		if w.Parent != 0 {
			k.parent = 1 + rowOf[w.Parent-1]
		}
		n, ok := index[k]
		if !ok {
			n = len(rows)
			index[k] = n
			rows, sizes = append(rows, row{parent: k.parent}), append(sizes, 0)
		}
		rowOf[i] = n
		sizes[n]++
	}

	for n, size := range sizes {
		rows[n].waits, rows[n].indexes = make([]Wait, 0, size), make([]int, 0, size)
	}
	for i, n := range rowOf {
		rows[n].waits, rows[n].indexes = append(rows[n].waits, waits[i]), append(rows[n].indexes, i)
	}
	for _, i := range path {
		rows[rowOf[i]].critical = true
	}
	return rows
}

// markRows finds the rows whose waits went one after another. Those of workers, or
// the parts of calls that ran side by side, may only have missed each other.
func (t Timeline) markRows(rows []row) {
	lives := t.lives()
	for n := range rows {
		r := &rows[n]
		hasOtherParent := func(w Wait) bool { return w.Parent != r.waits[0].Parent }
		parentsInARow := !slices.ContainsFunc(r.waits, hasOtherParent) || rows[r.parent-1].inARow
		r.inARow = parentsInARow && Peak(r.waits) == 1 && t.takeTurns(r.indexes, lives)
	}
}

// withoutIDs is a pattern under which labels match if they differ only in
// words that hold a digit, such as numbers, hashes and UUIDs.
func withoutIDs(label string) string {
	var b strings.Builder
	for label != "" {
		n := strings.IndexFunc(label, isSeparator)
		switch {
		case n < 0:
			n = len(label)
		case n == 0:
			_, n = utf8.DecodeRuneInString(label)
		}
		if word := label[:n]; strings.ContainsFunc(word, unicode.IsDigit) {
			b.WriteByte('*')
		} else {
			b.WriteString(word)
		}
		label = label[n:]
	}
	return b.String()
}

// firstWord is a looser pattern, which also matches /users/ann with /users/bob.
func firstWord(label string) string {
	if n := strings.IndexFunc(label, isSeparator); n >= 0 {
		label = label[:n]
	}
	return withoutIDs(label)
}

func isSeparator(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_'
}

// sharedLabel returns the words with which the labels of all the waits begin and
// end, with a star for what differs.
func sharedLabel(waits []Wait) string {
	first := waits[0].Label
	head, tail, shortest, same := len(first), len(first), len(first), true
	for _, w := range waits[1:] {
		if w.Label == first {
			continue
		}
		same, shortest = false, min(shortest, len(w.Label))
		head = sort.Search(head, func(n int) bool { return !strings.HasPrefix(w.Label, first[:n+1]) })
		tail = sort.Search(tail, func(n int) bool { return !strings.HasSuffix(w.Label, first[len(first)-n-1:]) })
	}
	if same {
		return first
	}
	tail = min(tail, shortest-head)
	partial := func(r rune) bool { return r == utf8.RuneError || !isSeparator(r) }
	return strings.TrimRightFunc(first[:head], partial) + "*" + strings.TrimLeftFunc(first[len(first)-tail:], partial)
}

// note says how the row's waits repeat, and whether they finished.
func (r row) note() string {
	n, unfinished := len(r.waits), 0
	for _, w := range r.waits {
		if w.Unfinished {
			unfinished++
		}
	}

	var note string
	together := r.waits[0].Start == r.waits[n-1].Start
	switch peak := Peak(r.waits); {
	case n == 1 && unfinished == 1:
		return " (unfinished)"
	case n == 1:
		return ""
	case together && length(r.waits) == 0: // the clock cannot tell how they came
		note = fmt.Sprintf("%d×", n)
	case together, peak == n:
		note = fmt.Sprintf("%d× at once", n)
	case r.inARow:
		note = fmt.Sprintf("%d× in a row", n)
	case peak == 1:
		note = fmt.Sprintf("%d×", n)
	default:
		note = fmt.Sprintf("%d×, %d at a time", n, peak)
	}
	if unfinished > 0 {
		note += fmt.Sprintf(", %d unfinished", unfinished)
	}
	return " (" + note + ")"
}
