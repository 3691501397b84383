package benchfile

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"
)

// An Ending says how a run ended. Of several runs in a file, the worst counts.
type Ending int

// The endings, from best to worst.
const (
	Passed   Ending = iota // with PASS or ok
	Unmarked               // results alone, with neither the header nor the ending of go test
	Stopped                // the header of go test, and no ending anywhere: killed, or trimmed by hand
	CutOff                 // in mid-result, or without the ending that the file's other runs have
	Failed                 // with FAIL
	Panicked               // with a panic or a fatal error
)

// A Run is what a file says besides its results.
type Run struct {
	File    string
	Results int // how many were read
	Units   benchfmt.UnitMetadataMap

	Ending  Ending
	EndLine int    // the line that shows the ending
	EndText string // that line, if the run failed or panicked

	Failed     []Mention
	Skipped    []Mention // go test names these only under -v or -json, or if they log
	Unreadable []*benchfmt.SyntaxError
	UnitError  error // about the first Unit line among the unreadable ones

	mixes [][]Mix // by benchmark
}

// maxListed is how many faults of one kind get a sentence each.
const maxListed = 10

// A Mention is a benchmark or test that a "--- FAIL" or "--- SKIP" line names.
type Mention struct {
	Package string
	Name    string // as printed, such as "BenchmarkEncode/json-8"
	Line    int
}

// Faults says what is wrong with the run, a sentence each, with file and line.
// A run that merely has no ending is not at fault: it may have been trimmed.
func (r *Run) Faults() []string {
	var faults []string
	add := func(format string, args ...any) { faults = append(faults, fmt.Sprintf(format, args...)) }

	if r.Results == 0 {
		add("%s: no benchmark results; save the output of go test -bench, and check that its pattern matches", r.File)
	}
	var failed []string
	seen := map[string]bool{}
	for _, m := range r.Failed {
		if !seen[m.Name] {
			seen[m.Name] = true
			failed = append(failed, m.Name)
		}
	}
	if len(failed) > maxListed {
		failed = append(failed[:maxListed], fmt.Sprintf("and %d more", len(failed)-maxListed))
	}
	if len(failed) > 0 {
		add("%s:%d: %s failed; fix that and run again", r.File, r.Failed[0].Line, strings.Join(failed, ", "))
	}
	switch {
	case r.Ending == Panicked:
		add("%s:%d: the run crashed (%.200s); fix that and run again", r.File, r.EndLine, r.EndText)
	case r.Ending == Failed && len(failed) == 0:
		add("%s:%d: the run failed (%.200s); fix that and run again", r.File, r.EndLine, r.EndText)
	case r.Ending == CutOff:
		add("%s:%d: the run is cut off; run it again to its end", r.File, r.EndLine)
	}
	for i, err := range r.Unreadable {
		if i == maxListed {
			add("%s:%d: this line and %d more cannot be read either", r.File, err.Line, len(r.Unreadable)-maxListed-1)
			break
		}
		add("%v", err)
	}
	return faults
}

// MergeUnits returns what several runs say of their units. Where they disagree
// the earlier one holds, and conflicts says so.
func MergeUnits(runs ...*Run) (units benchfmt.UnitMetadataMap, conflicts []string) {
	units = benchfmt.UnitMetadataMap{}
	for _, r := range runs {
		for key, m := range r.Units {
			have := units[key]
			if have == nil {
				units[key] = m
			} else if !sameMetadata(m.Key, have.Value, m.Value) {
				conflicts = append(conflicts, fmt.Sprintf(
					"%s: unit %s has %s=%s, and %s in an earlier file; make the Unit lines agree",
					r.File, m.OrigUnit, m.Key, m.Value, have.Value))
			}
		}
	}
	slices.Sort(conflicts)
	return units, conflicts
}
