package benchfile

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"
)

// A wrapped result is reported rather than mended, since nothing shows whether
// "10" and "00 ns/op" were one number. The hard case is a first half that is a
// whole result by itself: only the next line shows that units are missing.

// minWidth is the narrowest that anything wraps at.
const minWidth = 40

// A half says whether a line is the second half of the result before it. It is
// empty if the line is not.
type half struct {
	certain bool
	// If it may as well be a log:
	unit   string // what its first unit would be
	metric bool   // that is more likely a benchmark's unit than a log's word
}

// A lastResult is what is needed of a result to know its second half.
type lastResult struct {
	line    int
	name    string
	altered bool // it has lost the tabs of go test, or gained blanks at its end

	// Of the results of this name in a row, whatever their -N:
	count    int
	doubt    half // the first line after one that may be a second half
	doubtful int  // how many such a line followed
}

// noteResult notes a result that the next line may go on with.
func (s *stream) noteResult(name, figures string) {
	if name != s.last.name { // mostly it is the same
		was, _ := SplitProcs(s.last.name)
		is, _ := SplitProcs(name)
		if was != is {
			s.settleDoubts()
		}
	}
	s.last.name = name
	s.last.line = s.line
	s.last.altered = !strings.Contains(figures, "\t") || isBlank(figures[len(figures)-1])
	s.last.count++
}

// addDoubt counts a line that may be a second half.
func (l *lastResult) addDoubt(h half) {
	if l.doubtful == 0 {
		l.doubt = h
	}
	if h.unit != "" && h.unit == l.doubt.unit {
		l.doubtful++
	}
}

// settleDoubts decides on the lines that followed a benchmark's results. Logs
// come before a result, so only second halves follow all, even the last.
// After a single result, a log may be the next benchmark's, so the unit decides.
func (s *stream) settleDoubts() {
	if s.last.doubtful == s.last.count && (s.last.count > 1 || s.last.doubt.metric) {
		s.wrapped(s.last.line)
	}
	s.last = lastResult{}
}

// wrapped reports the first wrapped result of a file. One fix mends them all.
func (s *stream) wrapped(line int) {
	if s.sawWrap {
		return
	}
	s.sawWrap = true
	s.unreadable(line, "this result, and perhaps others, is wrapped onto the next line; "+
		"save the output of go test with > or tee, so that its lines stay whole")
}

// mayContinue reports whether text could be the rest of the line of that number.
func (s *stream) mayContinue(number int, text string) bool {
	isNext := !s.json && number > 0 && number == s.line-1
	return isNext && len(text) <= maxFigures && strings.TrimSpace(text) != "" && !strings.Contains(text, namePrefix)
}

// continuesName reports whether line is the rest of a result whose name, or
// part of it, has been read, and is more than [stream.complete] can make whole.
func (s *stream) continuesName(line string) bool {
	if !s.mayContinue(s.started.line, line) {
		return false
	}
	fields := strings.Fields(line)
	timeAt := slices.Index(fields, "ns/op")
	if s.started.state == named {
		// The count, at least, is on the first line.
		lacksCount := (timeAt == 0 || timeAt == 1) && len(fields) > 2 && arePairs(fields[timeAt+1:])
		first := strings.Fields(s.started.rest[:min(len(s.started.rest), maxFigures)])
		brokeOff := len(first) > 3 && startsAsFigures(first) && isUsualUnit(first[2]) // after the first unit
		return lacksCount || brokeOff && slices.ContainsFunc(fields, isUsualUnit)
	}
	filledLine := s.started.rest != "" || len(s.started.name) >= max(minWidth, len(line))
	if startsAsFigures(fields) && (filledLine || timeAt == 2) {
		allFigures := timeAt == 2 && len(fields)%2 == 1 && arePairs(fields[1:])
		return !allFigures
	}
	// What is left of the name comes first.
	if len(fields) < 2 || !startsAsFigures(fields[1:]) {
		return false
	}
	_, afterName := cutField(line)
	return timeAt == 3 || filledLine && startsWithGap(afterName)
}

// startsAsFigures reports whether fields start with a count and a value, or as
// much of them as there is.
func startsAsFigures(fields []string) bool {
	return isNumber(fields[0]) && (len(fields) == 1 || isNumber(fields[1]))
}

// secondHalf judges a line, which is raw without its prefix.
func (s *stream) secondHalf(raw, line string) half {
	// A second half has no prefix if the wrap came later, though it may seem to.
	stripped, unstripped := s.asSecondHalf(line), s.asSecondHalf(raw)
	if stripped == (half{}) || unstripped.certain {
		return unstripped
	}
	return stripped
}

// metricValue matches a value as b.ReportMetric prints it, with four digits or more.
var metricValue = regexp.MustCompile(`^-?(?:0|\d{4,}|\d{3}\.\d|\d\d\.\d\d|\d\.\d{3}|0\.\d{4,7})$`)

func (s *stream) asSecondHalf(line string) half {
	if !s.mayContinue(s.last.line, line) {
		return half{}
	}
	fields := strings.Fields(line)
	values := s.result.Values

	// The break may have fallen inside the last unit.
	head := printedUnit(values[len(values)-1])
	if !isBlank(line[0]) && len(fields)%2 == 1 && !isUsualUnit(head) && arePairs(fields[1:]) {
		tail, rest := cutField(line)
		unit := head + tail
		if isUsualUnit(unit) || startsWithGap(rest) && hasNewUsualUnit(fields[1:], values) {
			return half{certain: true}
		}
		return half{unit: unit, metric: s.isKnownUnit(unit) || strings.HasSuffix(unit, "/s")}
	}

	// Or else between two values. A line that was wrapped twice may end in a value.
	switch {
	case len(fields) < 2 || !arePairs(fields):
		return half{}
	case hasNewUsualUnit(fields, values):
		return half{certain: true}
	case !metricValue.MatchString(fields[0]):
		return half{} // "3 shelves"
	case s.last.altered, strings.HasPrefix(line, "\t "):
		return half{certain: true}
	}
	// Logs count in plain words, and not in "req/s" or "p99-ms".
	unit := fields[1]
	return half{unit: unit, metric: s.isKnownUnit(unit) || strings.ContainsAny(unit, "/-_%")}
}

// isKnownUnit reports whether a result or a Unit line has had the named unit.
func (p *parser) isKnownUnit(name string) bool {
	return p.units[name] || p.run.Units.Get(name, "better") != nil || p.run.Units.Get(name, "assume") != nil
}

// arePairs reports whether every other field is a number, from the first on.
func arePairs(fields []string) bool {
	for i := 0; i < len(fields); i += 2 {
		if !isNumber(fields[i]) {
			return false
		}
	}
	return true
}

// hasNewUsualUnit reports whether pairs have a usual unit that values lack.
func hasNewUsualUnit(pairs []string, values []benchfmt.Value) bool {
	for i := 1; i < len(pairs); i += 2 {
		same := func(v benchfmt.Value) bool { return printedUnit(v) == pairs[i] }
		if isUsualUnit(pairs[i]) && !slices.ContainsFunc(values, same) {
			return true
		}
	}
	return false
}

// isUsualUnit reports whether name is a unit that benchmarks use and logs do not.
func isUsualUnit(name string) bool { return strings.HasSuffix(name, "/op") || name == "MB/s" }
