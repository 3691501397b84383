package timeline

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
)

const (
	maxRows  = 20 // with the lines around them, a screen
	barWidth = 24
	maxLabel = 64
	maxDepth = 12 // of indentation
)

// Waterfall draws the waits. Repeats share a row, a star marks the rows of path,
// which is the [Timeline.CriticalPath], one row holds the time in which nothing
// was waited for, and the whole fits a screen however many waits there are.
// The parts of a wait are indented under it. Each line ends in a newline.
func (t Timeline) Waterfall(path []int) string {
	rows := fold(t.Waits, path, withoutIDs)
	if len(rows) > maxRows && !areSpans(rows) {
		rows = fold(t.Waits, path, firstWord)
	}
	t.markRows(rows)
	gaps := t.gaps()
	kept, omitted := shorten(rows, maxRows-min(len(gaps), 1))

	lines := t.waitLines(outline(rows, kept))
	if len(gaps) > 0 {
		gap := t.gapLine(gaps)
		at := slices.IndexFunc(lines, func(l line) bool { return !l.indented && l.start > gap.start })
		if at < 0 {
			at = len(lines)
		}
		lines = slices.Insert(lines, at, gap)
	}

	var b strings.Builder
	for text := range strings.Lines(t.table(lines)) {
		fmt.Fprintln(&b, strings.TrimRight(text, " \n"))
	}
	if omitted > 0 {
		fmt.Fprintf(&b, "  … and %d more\n", omitted)
	}
	if len(path) > 0 {
		b.WriteString("* the critical path: the waits that decide the elapsed time\n")
	}
	return b.String()
}

// A line is what the waterfall prints for a row.
type line struct {
	critical         bool
	indented         bool
	start, end       time.Duration
	bar              string
	host, what, site string
}

func (t Timeline) waitLines(rows []indentedRow) []line {
	lines := make([]line, len(rows))
	type look struct{ host, label, site string }
	looks := make([]look, len(rows))
	alike := make(map[look]int)
	for i, r := range rows {
		w := &r.waits[0]
		looks[i] = look{OneLine(cmp.Or(w.Service, w.Host)), OneLine(sharedLabel(r.waits)), w.Site}
		alike[looks[i]]++
	}
	for i, r := range rows {
		l := line{
			critical: r.critical,
			indented: r.depth > 0,
			start:    r.waits[0].Start,
			bar:      bar(r.waits, t.Elapsed, barWidth),
			host:     looks[i].host,
			what:     strings.Repeat("  ", min(r.depth, maxDepth)) + looks[i].label + r.note(),
			site:     looks[i].site,
		}
		for _, w := range r.waits {
			l.end = max(l.end, w.End)
		}
		if alike[looks[i]] > 1 {
			l.site = cmp.Or(r.waits[0].Stack, l.site) // the rows differ further out
		}
		lines[i] = l
	}
	return lines
}

// gaps returns the stretches in which nothing was waited for, unless they come
// to less than a hundredth of the time. A wait that is still open does not fill
// them, since the work ended without it.
func (t Timeline) gaps() []Wait {
	var gaps []Wait
	var reached time.Duration
	add := func(until time.Duration) {
		if until-reached > t.Slack {
			gaps = append(gaps, Wait{Start: reached, End: until})
		}
	}
	for _, w := range t.Waits {
		if !w.Open && w.End > w.Start {
			add(w.Start)
			reached = max(reached, w.End)
		}
	}
	add(t.Elapsed)
	if length(gaps) < t.Elapsed/100 {
		return nil
	}
	return gaps
}

func length(waits []Wait) time.Duration {
	var sum time.Duration
	for _, w := range waits {
		sum += w.End - w.Start
	}
	return sum
}

func (t Timeline) gapLine(gaps []Wait) line {
	note := t.Round(length(gaps)).String()
	if len(gaps) > 1 {
		note += fmt.Sprintf(" in %d gaps", len(gaps))
	}
	return line{
		start: gaps[0].Start,
		end:   gaps[len(gaps)-1].End,
		bar:   strings.ReplaceAll(bar(gaps, t.Elapsed, barWidth), "█", "·"),
		what:  "no recorded wait (" + note + ")",
	}
}

// table aligns the lines. Hosts or services get a column only if there are several.
func (t Timeline) table(lines []line) string {
	hosts := make(map[string]bool)
	for _, l := range lines {
		hosts[l.host] = true
	}
	delete(hosts, "")

	var b strings.Builder
	tw := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, l := range lines {
		mark := ' '
		if l.critical {
			mark = '*'
		}
		fmt.Fprintf(tw, "%c |%s|\t%v–%v\t", mark, l.bar, t.Round(l.start), t.Round(l.end))
		if len(hosts) > 1 {
			fmt.Fprintf(tw, "%s\t", l.host)
		}
		fmt.Fprintf(tw, "%s\t%s\n", l.what, printable(l.site))
	}
	tw.Flush()
	return b.String()
}

// Round rounds d for reading: to three digits of the elapsed time on a real
// clock and five on a virtual one, but never beyond milliseconds.
func (t Timeline) Round(d time.Duration) time.Duration {
	finest := t.Elapsed / 10_000
	if t.Slack > 0 {
		finest = t.Elapsed / 100
	}
	unit := time.Millisecond
	for unit > max(finest, 1) {
		unit /= 10
	}
	return d.Round(unit)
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

// OneLine makes a label printable and short. It drops the middle, because the
// end of a query tells more than its list of columns.
func OneLine(label string) string {
	runes := []rune(printable(label))
	if len(runes) <= maxLabel {
		return string(runes)
	}
	const head = maxLabel / 3
	return string(runes[:head]) + "…" + string(runes[len(runes)-(maxLabel-head-1):])
}

// printable returns the words of s, with a space for whatever is between them.
func printable(s string) string {
	isGap := func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(s, "\uFFFD"), isGap), " ")
}
