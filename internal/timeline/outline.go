package timeline

import (
	"cmp"
	"slices"
	"time"
)

// areSpans reports whether the rows come from spans. Their labels have no values
// in them, so those that differ are different calls.
func areSpans(rows []row) bool {
	return slices.ContainsFunc(rows, func(r row) bool { return r.parent != 0 || r.waits[0].Service != "" })
}

// shorten chooses at most limit rows, and counts the waits of the others. Rows
// of the critical path come first. Next, spans go by the time that their parts
// leave, so that mere wrappers are left out, and other rows by their order.
func shorten(rows []row, limit int) (kept []bool, omitted int) {
	own := make([]time.Duration, 1+len(rows)) // by parent
	if areSpans(rows) {
		for i, r := range rows {
			took := covered(intervals(r.waits))
			own[1+i] += took
			own[r.parent] -= took
		}
	}
	order := indexes(len(rows))
	slices.SortStableFunc(order, func(i, j int) int {
		switch {
		case rows[i].critical == rows[j].critical:
			return cmp.Compare(own[1+j], own[1+i])
		case rows[i].critical:
			return -1
		}
		return +1
	})

	kept = make([]bool, len(rows))
	for n, i := range order {
		kept[i] = n < limit
		if !kept[i] {
			omitted += len(rows[i].waits)
		}
	}
	return kept, omitted
}

// An indentedRow is a row in its place in the waterfall.
type indentedRow struct {
	row
	depth int
}

// outline returns the rows that are kept, each under the nearest kept one that
// it is part of.
func outline(rows []row, kept []bool) []indentedRow {
	under := make(map[int][]int)
	nearest := make([]int, 1+len(rows)) // by parent: itself if it is kept, or else one further out
	for i, r := range rows {
		nearest[1+i] = nearest[r.parent]
		if kept[i] {
			nearest[1+i] = 1 + i
			under[nearest[r.parent]] = append(under[nearest[r.parent]], i)
		}
	}

	var list []indentedRow
	var add func(parent, depth int)
	add = func(parent, depth int) {
		for _, i := range under[parent] {
			list = append(list, indentedRow{rows[i], depth})
			add(1+i, depth+1)
		}
	}
	add(0, 0)
	return list
}
