package benchfile

import (
	"regexp"
	"strings"

	"golang.org/x/perf/benchfmt"
)

// started is a benchmark whose name has been printed, and whose figures have
// not: go test prints the name, runs the code, and then prints the figures.
type started struct {
	state progress
	name  string
	rest  string // of the name's line
	line  int
}

type progress int

const (
	idle      progress = iota
	announced          // a name alone on its line, as under -v; no figures are owed
	named              // the first half of a result
)

// tabbed reports whether the name was printed as only go test prints it.
func (b started) tabbed() bool { return b.state == named && startsWithTab(b.rest) }

// tabbedName matches a name as go test prints it before it runs the code.
var tabbedName = regexp.MustCompile(`Benchmark[^a-z: \t][^ \t]* *\t`)

// readOutput reads a line that go test may share with the benchmark's own
// prints. The line is raw without its prefix.
func (s *stream) readOutput(raw, line string) {
	lineStart := len(raw) - len(line)
	// Until a header has shown the prefix, any part of the line may be one.
	if !s.knowsPrefix() {
		if at, parsed := s.findWhole(raw, 0); parsed != nil {
			s.readWhole(raw, at, parsed)
			return
		}
	}
	if at := tabbedName.FindStringIndex(line); at != nil {
		if parsed := s.parseWhole(line[at[0]:]); parsed != nil {
			s.readWhole(raw, lineStart+at[0], parsed)
		} else {
			s.start(cutField(line[at[0]:]))
		}
		return
	}

	// What is left has lost its tabs, or is not from go test.
	name, rest := cutField(line)
	alone := trimBlanks(rest) == ""
	figures := s.findFigures(line)
	at, parsed := s.findWhole(raw, lineStart)
	switch {
	case figures != "" && s.started.state == named:
		s.complete(figures)
	case parsed != nil:
		s.readWhole(raw, at, parsed)
	case name == namePrefix && (alone || startsWithGap(rest)):
		// A benchmark may be named just that. But logs start with the word too,
		// so it owes no figures.
		s.announce(name, rest)
		s.readAfterName(rest)
	case isName(name) && s.startsResult(name, rest):
		s.start(name, rest)
	case isName(name) && alone:
		s.announce(name, rest)
	case figures != "":
		s.complete(figures)
	default:
		s.readConfigOrLog(line)
	}
}

// findWhole looks from raw[at] on for a name that its figures follow at once.
func (s *stream) findWhole(raw string, at int) (int, *benchfmt.Result) {
	// Each try reads the rest of the line, so a line gets only a few.
	for range 8 {
		i := strings.Index(raw[at:], namePrefix)
		if i < 0 {
			break
		}
		at += i
		name, rest := cutField(raw[at:])
		likely := isName(name) || name == namePrefix && strings.Contains(rest, "/op")
		if parsed := s.parseWhole(raw[at:]); parsed != nil && likely {
			return at, parsed
		}
		at += len(namePrefix)
	}
	return 0, nil
}

// parseWhole returns the figures of text, or nil unless it is a name and figures.
func (s *stream) parseWhole(text string) *benchfmt.Result {
	_, figures := cutField(text)
	if !strings.HasPrefix(text, namePrefix) || len(figures) > maxFigures || areJustNumbers(figures) {
		return nil
	}
	return s.parseFigures(figures)
}

func (s *stream) readWhole(raw string, at int, parsed *benchfmt.Result) {
	if !s.knowsPrefix() {
		s.prefix = prefixOf(raw[:at])
	}
	name, figures := cutField(raw[at:])
	s.supersede(name, figures)
	s.emit(name, figures, parsed)
}

// startsResult reports whether a name that no tab follows is the first half of a result.
func (s *stream) startsResult(name, rest string) bool {
	next := trimBlanks(rest)
	switch {
	case strings.Contains(rest, " ns/op"):
		return true
	case s.started.tabbed():
		return false // the running benchmark printed it
	case next == "":
		return s.partial // or else it is announced
	case name == s.lastAnnounced && !s.partial:
		return false // under -v, the benchmark printed its own name
	}
	_, procs := SplitProcs(name)
	return isDigit(next[0]) || startsWithGap(rest) || procs != ""
}

// announce notes a name that owes no figures.
func (s *stream) announce(name, rest string) {
	if s.started.state == named {
		s.logged() // the running benchmark printed it
		return
	}
	s.adoptConfig()
	s.started = started{announced, name, rest, s.line}
	s.lastAnnounced = name
}

// start notes a name that something other than its figures follows.
func (s *stream) start(name, rest string) {
	s.supersede(name, rest)
	s.adoptConfig()
	s.started = started{named, name, rest, s.line}
	s.readAfterName(rest)
}

// readAfterName reads a benchmark's first print, which lands on the line of its name.
func (s *stream) readAfterName(text string) {
	text = trimBlanks(text)
	figures := s.findFigures(text)
	key, _ := cutSetting(text)
	switch {
	case figures != "":
		s.complete(figures)
	case isCrash(text):
		s.noteCrash(text)
	case isUnitLine(text):
		s.readUnitLine(text)
	case key != "":
		s.logKeys[key] = true
	}
}

// supersede closes the started benchmark, because another name has come.
func (s *stream) supersede(name, rest string) {
	if startsWithTab(rest) && !s.started.tabbed() && strings.HasPrefix(name, s.started.name) {
		s.started = started{} // the benchmark had printed its own name
	}
	s.abandon()
}

// abandon reports a result whose figures never came.
func (s *stream) abandon() {
	if s.started.state == named {
		s.unreadable(s.started.line, "the result of %.200s is cut off or malformed: "+
			"expected an iteration count, then values with their units", s.started.name)
	}
	s.started = started{}
}

// complete joins figures to the name that was printed before them.
func (s *stream) complete(figures string) {
	count, pairs := cutField(figures)
	parsed := s.parseFigures(lastDigits(count) + pairs)
	switch {
	case s.started.state == idle:
		s.unreadable(s.line, "figures without a benchmark's name")
	case parsed == nil:
		s.started.state = named // its figures are still owed
	default:
		s.emit(s.started.name, figures, parsed)
	}
}

// emit counts and delivers a result, whose figures come as printed and as parsed.
func (s *stream) emit(name, figures string, parsed *benchfmt.Result) {
	s.started = started{}
	for _, v := range parsed.Values {
		if unit := printedUnit(v); !s.units[unit] { // a lookup is much cheaper than a store
			s.units[unit] = true
		}
	}
	if s.partial && s.endsInsideUnit(figures) {
		s.unreadable(s.line, "the result of %.200s is cut off", name)
		s.end(CutOff, s.line, "")
		return
	}
	s.adoptConfig()
	s.noteResult(name, figures)
	s.result.Name = append(s.result.Name[:0], name[len(namePrefix):]...)
	s.result.Iters = parsed.Iters
	s.result.Values = append(s.result.Values[:0], parsed.Values...)
	if s.repeated() {
		return
	}
	s.measured = s.summary == noSummary
	s.spaced = false
	s.run.Results++
	if s.run.Results == 1 {
		s.firstPrefix = s.prefix
	}
	s.deliver()
}

// endsInsideUnit reports whether figures end in the first part of a known unit.
func (s *stream) endsInsideUnit(figures string) bool {
	_, last := cutLastField(figures)
	for unit := range s.units {
		if unit != last && strings.HasPrefix(unit, last) {
			return true
		}
	}
	return false
}
