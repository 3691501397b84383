package benchfile

import (
	"bufio"
	"cmp"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchunit"
)

// The figures of a result are all that follows its name: an iteration count,
// and then values with their units. maxFigures leaves them room for thousands
// of units, but not for a program's huge print.
const maxFigures = 256 << 10

// parseFigures returns a result with no name, which holds until the next call,
// or nil if figures are malformed.
func (p *parser) parseFigures(figures string) *benchfmt.Result {
	if len(figures) < bufio.MaxScanTokenSize/2 {
		return p.scan(figures)
	}
	// The reader takes no long line, so it gets a value at a time.
	count, rest := cutField(figures)
	var all *benchfmt.Result
	for pair := range slices.Chunk(strings.Fields(rest), 2) {
		one := p.scan(count + " " + strings.Join(pair, " "))
		if one == nil {
			return nil
		}
		all = cmp.Or(all, &benchfmt.Result{Iters: one.Iters})
		all.Values = append(all.Values, one.Values...)
	}
	return all
}

// scan feeds a line to the reader. That makes a result or a syntax error of
// any line that starts like this one, so it never reaches the end of its input.
func (p *parser) scan(figures string) *benchfmt.Result {
	p.clean.WriteString(namePrefix + " ")
	p.clean.WriteString(figures)
	p.clean.WriteString("\n")
	if !p.reader.Scan() { // the line is too long
		p.clean.Reset()
		p.reader.Reset(&p.clean, "")
		return nil
	}
	r, ok := p.reader.Result().(*benchfmt.Result)
	if !ok {
		return nil
	}
	// The reader tidies a unit only if that changes the value, which would part
	// "0 ns/op" from the other samples of sec/op.
	for i, v := range r.Values {
		if _, tidy := benchunit.Tidy(1, v.Unit); tidy != v.Unit {
			r.Values[i] = benchfmt.Value{Value: v.Value, Unit: tidy, OrigValue: v.Value, OrigUnit: v.Unit}
		}
	}
	return r
}

func printedUnit(v benchfmt.Value) string { return cmp.Or(v.OrigUnit, v.Unit) }

// findFigures returns the longest end of text that is the second half of a
// result, or "". What comes before it is the benchmark's own print.
func (s *stream) findFigures(text string) (figures string) {
	text = text[max(0, len(text)-maxFigures):]
	for rest := text; ; {
		beforeUnit, _ := cutLastField(rest)
		beforeValue, value := cutLastField(beforeUnit)
		beforeCount, count := cutLastField(beforeValue)
		if count == "" || !isNumber(value) {
			return figures
		}
		if end := text[len(beforeCount):]; s.areFigures(end) {
			figures = end
		}
		rest = beforeValue
	}
}

// areFigures tells figures from a log that ends in numbers too, such as
// "at 10:00:07 3 shelves". Text is a field and then pairs of a number and a field.
func (s *stream) areFigures(text string) bool {
	count, afterCount := cutField(text)
	_, afterValue := cutField(afterCount)
	unit, _ := cutField(afterValue)
	if lastDigits(count) == "" || areJustNumbers(text) {
		return false
	}
	// go test prints a count and a tab. A print without a newline may run into
	// the count, and a terminal may expand the tab.
	intact, tabbed := lastDigits(count) == count, startsWithTab(afterCount)
	usual := strings.HasSuffix(unit, "/op") || s.units[unit]
	switch {
	case intact && tabbed:
		return usual || s.started.state == named
	case !intact && !tabbed:
		return false
	case s.started.state == announced:
		// A name alone is half a result only if a wrap or a log came between.
		return unit == "ns/op" && (s.started.rest != "" || s.started.line == s.line-1)
	}
	return usual && s.started.state == named
}

// areJustNumbers reports whether text starts with three numbers that are a log.
// A unit may be a number too, such as the 99.9 of a percentile, but then go test
// puts a tab after the count and none after the value.
func areJustNumbers(text string) bool {
	_, afterCount := cutField(text)
	_, afterValue := cutField(afterCount)
	if startsWithTab(afterCount) && !startsWithTab(afterValue) {
		return false
	}
	unit, _ := cutField(afterValue)
	return isNumber(unit)
}

// lastDigits returns the digits that field ends in, as many as an int can hold.
func lastDigits(field string) string {
	const most = 18
	start := len(strings.TrimRight(field, "0123456789"))
	return field[max(start, len(field)-most):]
}
