package benchfile

import (
	"regexp"
	"strings"

	"golang.org/x/perf/benchfmt"
)

// A stream is the output of one process after another: a whole plain file, or
// one package's share of go test -json.
type stream struct {
	*parser
	json       bool
	unfinished strings.Builder // a line that comes in several events

	result   *benchfmt.Result // holds the configuration in force
	proposed []setting        // lines that may be configuration, or logs
	noisy    bool             // a log line was seen
	spaced   bool             // the previous line was blank, or configuration

	running  bool // between the header of go test and its ending
	measured bool // there were results since the last header or ending
	started  started
	last     lastResult
	held     []placed
	summary  summary

	lastAnnounced string // -v announces a benchmark once, however often it runs
	inTestLog     bool   // the previous line was from b.Log, whose further lines are indented more

	// A crash is believed only if no PASS follows: programs log such lines too.
	crash     string
	crashLine int
}

var (
	testLogLine = regexp.MustCompile(`^\s+\S+\.go:\d+: `)
	passLine    = regexp.MustCompile(`^(?:PASS\s*$|ok` + packageAndTime + `)`)
	failLine    = regexp.MustCompile(`^FAIL(?:\s*$|\t|` + packageAndTime + `)`)
)

const (
	packageAndTime = `\s+\S+\s+(?:[\d.,]+s|\(cached\)|\[.* failed\])`
	// These may stand anywhere in a line, and a name follows them.
	failMark, skipMark = "--- FAIL: ", "--- SKIP: "
)

// text reads a line. A carriage return starts it anew, as on a screen.
func (s *stream) text(line string) {
	for part := range strings.SplitSeq(strings.TrimRight(line, "\r"), "\r") {
		s.read(part)
	}
}

// read decides what a line is, and acts on it.
func (s *stream) read(raw string) {
	afterTestLog := s.inTestLog
	s.inTestLog = false
	// Until a header has shown the prefix, every result has a say in it.
	if s.skims && s.knowsPrefix() && s.isFurtherSample(raw) {
		s.last.line = s.line
		return
	}
	// Most lines are results with nothing in their way.
	if parsed := s.parseWhole(raw); parsed != nil {
		s.readWhole(raw, 0, parsed)
		return
	}
	line := s.stripPrefix(raw)
	half := s.secondHalf(raw, line)
	s.last.addDoubt(half)
	word, _, _ := strings.Cut(line, " ")

	switch {
	// The rest of a line that was wrapped.
	case s.continuesName(line):
		s.wrapped(s.started.line)
		s.started = started{}
	case half.certain:
		s.wrapped(s.last.line)

	// Text that is no result, even if it looks like one.
	case trimBlanks(line) == "":
		s.spaced = true
		s.inTestLog = afterTestLog
	case strings.HasPrefix(line, "# "):
		if s.Comment != nil {
			s.Comment(strings.TrimRight(line[len("# "):], blanks))
		}
	case testLogLine.MatchString(line), afterTestLog && strings.HasPrefix(line, "        "):
		s.inTestLog = true
		s.logged()

	// What Bazel and gotestsum add.
	case s.target(line) != "":
		s.result.SetConfig(originKey, s.target(line))
		s.logged()
	case summaryEntry.MatchString(line):
		s.readSummaryEntry(line)
	case s.summary != noSummary && summaryEnd.MatchString(line):
		s.finish()
		s.summary = noSummary
	case s.isPackagePassed(line):
		s.crash = ""
		s.finish()
		s.summary = beforeSummary
	case earlyEntry.MatchString(line):
		s.summary = beforeSummary

	// How things went.
	case strings.Contains(line, failMark):
		s.run.Failed = append(s.run.Failed, s.mention(line, failMark))
		_, failed, _ := strings.Cut(line, failMark)
		s.end(Failed, s.line, failMark+failed)
	case strings.Contains(line, skipMark):
		s.run.Skipped = append(s.run.Skipped, s.mention(line, skipMark))
	case passLine.MatchString(line):
		s.crash = ""
		s.endPackage(line)
	case failLine.MatchString(line):
		s.end(Failed, s.line, strings.Join(strings.Fields(line), " "))
		s.endPackage(line)
	case word == "===", word == "---":
		s.logged() // a test runs, and what it prints is not configuration
	case word == "?":
		// A package has no tests.
	case isCrash(line):
		s.noteCrash(line)

	case isUnitLine(line):
		s.readUnitLine(line)
	default:
		s.readOutput(raw, line)
	}
}

// isFurtherSample reports whether line has the name of the result just before it,
// and then figures and not a print. That is far quicker to see than to parse them.
func (s *stream) isFurtherSample(line string) bool {
	name, rest := cutField(line)
	if s.last.line != s.line-1 || name != s.last.name || name == "" {
		return false
	}
	count, rest := cutField(rest)
	value, _ := cutField(rest)
	return isNumber(count) && isNumber(value) && strings.HasSuffix(line, "/op")
}

// mention returns what a line names after mark. That owes no figures any more.
func (s *stream) mention(line, mark string) Mention {
	s.started = started{}
	_, rest, _ := strings.Cut(line, mark)
	name, _ := cutField(rest)
	return Mention{Package: s.result.GetConfig("pkg"), Name: name, Line: s.line}
}

func isCrash(text string) bool {
	return strings.HasPrefix(text, "panic: ") || strings.HasPrefix(text, "fatal error: ")
}

func (s *stream) noteCrash(text string) {
	// What gotestsum repeats of a run that passed was only a log.
	if s.crash == "" && (s.summary == noSummary || !s.sawEnding) {
		s.crash, s.crashLine = text, s.line
	}
}

// begin notes the line that starts a run.
func (s *stream) begin() {
	if s.measured || s.crash != "" || s.started.state == named {
		s.interrupt()
	}
	s.running = true
	s.summary = noSummary
	s.section++
	s.release("")
}

// finish notes the line that ends a run.
func (s *stream) finish() {
	s.settle()
	s.sawEnding = true
	s.section++
}

// interrupt notes that the run has stopped, whether or not it ended.
func (s *stream) interrupt() {
	switch {
	case s.started.state == named:
		s.end(CutOff, s.started.line, "")
	case s.running:
		s.end(Stopped, s.line, "")
	case s.measured:
		s.end(Unmarked, s.line, "")
	}
	s.settle()
}

// settle accounts for what a run that is over has left open.
func (s *stream) settle() {
	if s.crash != "" {
		s.end(Panicked, s.crashLine, s.crash)
		s.crash = ""
		s.started = started{} // the crash says why it has no figures
	}
	s.abandon()
	s.settleDoubts()
	s.running, s.measured = false, false
}

func (s *stream) close() {
	if s.unfinished.Len() > 0 {
		s.partial = true
		s.text(undecorate(s.unfinished.String()))
	}
	s.interrupt()
	s.release("")
}
