package timeline

import (
	"fmt"
	"math"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
)

const (
	maxRows  = 20 // with the lines around them, a screen
	barWidth = 24
	maxLabel = 64
)

// Waterfall draws waits, which must be in order of start, on a scale from zero
// to total. Repeats share a row, a star marks the rows of the longest chain,
// and the whole fits a screen however many waits there are. Each line ends in
// a newline.
func Waterfall(waits []Wait, total time.Duration) string {
	if len(waits) == 0 {
		return ""
	}
	rows := fold(waits, withoutIDs)
	if len(rows) > maxRows {
		rows = fold(waits, firstWord)
	}
	rows, omitted := shorten(rows)

	var table strings.Builder
	tw := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	for _, r := range rows {
		mark, start, end := ' ', r.waits[0].Start, time.Duration(0)
		if r.onChain {
			mark = '*'
		}
		for _, w := range r.waits {
			end = max(end, w.End)
		}
		fmt.Fprintf(tw, "%c |%s|\t%v–%v\t%s%s\t%s\n", mark, bar(r.waits, total, barWidth),
			start, end, oneLine(r.label()), r.note(), r.waits[0].Site)
	}
	tw.Flush()

	var b strings.Builder
	for line := range strings.Lines(table.String()) {
		fmt.Fprintln(&b, strings.TrimRight(line, " \n"))
	}
	if omitted > 0 {
		fmt.Fprintf(&b, "  … and %d more\n", omitted)
	}
	b.WriteString("* the longest chain of waits that follow one another\n")
	return b.String()
}

// shorten keeps at most maxRows rows, those of the longest chain before others,
// and returns them with the number of waits left out.
func shorten(rows []row) (kept []row, omitted int) {
	spare := maxRows
	for _, r := range rows {
		if r.onChain {
			spare--
		}
	}
	for _, r := range rows {
		if !r.onChain {
			spare--
		}
		if len(kept) < maxRows && (r.onChain || spare >= 0) {
			kept = append(kept, r)
		} else {
			omitted += len(r.waits)
		}
	}
	return kept, omitted
}

// Bar draws w as exactly width characters, on a scale from zero to total:
// blanks, then at least one block, then blanks. An unfinished wait is shaded.
func Bar(w Wait, total time.Duration, width int) string {
	return bar([]Wait{w}, total, width)
}

func bar(waits []Wait, total time.Duration, width int) string {
	if width <= 0 {
		return ""
	}
	column := func(t time.Duration) int {
		share := float64(t) / float64(max(total, 1))
		return int(math.Round(min(max(share, 0), 1) * float64(width)))
	}
	cells := []rune(strings.Repeat(" ", width))
	for _, w := range waits {
		from := min(column(w.Start), width-1)
		for i := from; i < max(column(w.End), from+1); i++ {
			if !w.Unfinished {
				cells[i] = '█'
			} else if cells[i] == ' ' {
				cells[i] = '░'
			}
		}
	}
	return string(cells)
}

// oneLine makes a label printable and short. It drops the middle, because the
// end of a query tells more than its list of columns.
func oneLine(label string) string {
	words := strings.FieldsFunc(label, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	runes := []rune(strings.Join(words, " "))
	if len(runes) <= maxLabel {
		return string(runes)
	}
	const head = maxLabel / 3
	return string(runes[:head]) + "…" + string(runes[len(runes)-(maxLabel-head-1):])
}
