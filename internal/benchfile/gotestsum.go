package benchfile

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// gotestsum waits for each benchmark to report that it passed, which none does.
// So it takes them all for failures of unknown length, and prints their first
// results at the end. Depending on its -format, that repeats a result or is the
// only copy of it.
var (
	summaryEntry = regexp.MustCompile(`=== (FAIL|SKIP): (\S+) \S*(?: \(re-run \d+\))? \((unknown|[\d.]+s)\)\s*$`)
	summaryEnd   = regexp.MustCompile(`^DONE (?:\d+ runs, )?\d+ tests\b`)
	// These two are from the formats testname and github-actions.
	packagePassed = regexp.MustCompile(`^PASS (\.|[\w./-]*[a-z][\w-]*)(?: \((?:cached|coverage: .*)\))?\s*$`)
	earlyEntry    = regexp.MustCompile(`^::group::FAIL \S+ \(-1\.00s\)`)
)

// A summary says whether a stream is in what gotestsum prints after a run.
type summary int

const (
	noSummary     summary = iota
	beforeSummary         // results here come again in the summary, with their packages
	inSummary
)

// readSummaryEntry reads the line that gotestsum puts before what it repeats of a test.
func (s *stream) readSummaryEntry(line string) {
	m := summaryEntry.FindStringSubmatch(line)
	entry, outcome, pkg, length := m[0], m[1], m[2], m[3]
	s.interrupt()
	s.summary = inSummary
	s.setRelativePackage(pkg)
	if outcome == "FAIL" && length != "unknown" {
		s.end(Failed, s.line, strings.TrimSpace(entry))
	}
}

// isPackagePassed reports whether line is gotestsum's ending of the run. It must
// name the run's own package, so that a log is not taken for it.
func (s *stream) isPackagePassed(line string) bool {
	m := packagePassed.FindStringSubmatch(line)
	return m != nil && s.running && isRelative(m[1], s.result.GetConfig("pkg"))
}

// setRelativePackage makes the following results those of the package that
// gotestsum calls rel, which is its path within the module.
func (s *stream) setRelativePackage(rel string) {
	matches := slices.DeleteFunc(slices.Sorted(maps.Keys(s.seenPackages)), func(pkg string) bool {
		return !isRelative(rel, pkg)
	})
	if len(matches) == 0 {
		s.result.SetConfig(originKey, rel)
		return
	}
	// Of m/a and m/x/a, "a" is the shorter.
	SetConfig(s.result, "pkg", slices.MinFunc(matches, func(a, b string) int { return len(a) - len(b) }))
}

func isRelative(rel, pkg string) bool {
	return rel == "." || rel == pkg || strings.HasSuffix(pkg, "/"+rel)
}

// repeated reports whether the stream's result is a copy that gotestsum made.
func (s *stream) repeated() bool {
	if s.summary == inSummary {
		// Events of -json, unlike the formats made from them, leave nothing out.
		return len(s.packages) > 0 || s.history.has(s.result)
	}
	return s.summary == beforeSummary
}
