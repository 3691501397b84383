// Package findreport presents the findings of package find, with their measured times if there is a trace.
package findreport

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/waitbench/waitbench/internal/find"
	"github.com/waitbench/waitbench/internal/recording"
)

// Options say what a Report has.
type Options struct {
	// Dir is the folder that paths are relative to.
	Dir string
	// All keeps the minor findings.
	All bool
	// Limit is how many calls of a loop go on at a time, or 0 for all at once.
	Limit int
	// Trace, if not nil, is what the findings are measured in.
	Trace *recording.Recording
}

// A Report is findings in the order in which to deal with them.
type Report struct {
	Options
	Entries []Entry
	// Hidden is the number of minor findings that were left out.
	Hidden int
}

// An Entry is a finding as it is shown.
type Entry struct {
	find.Finding
	File     string
	Measured Measurement
}

// New returns the report of findings, which are in order.
func New(findings []find.Finding, options Options) *Report {
	r := &Report{Options: options}
	for _, f := range findings {
		if f.IsMinor() && !r.All {
			r.Hidden++
			continue
		}
		e := Entry{Finding: f, File: f.Position.Filename}
		if rel, err := filepath.Rel(r.Dir, e.File); err == nil {
			e.File = rel
		}
		r.Entries = append(r.Entries, e)
	}
	if r.Trace != nil {
		r.measure()
		slices.SortStableFunc(r.Entries, func(a, b Entry) int {
			return cmp.Compare(b.Measured.Saving(), a.Measured.Saving())
		})
	}
	return r
}

// lanes returns how many of the calls of f would go on at a time, or 0 for all.
func (r *Report) lanes(f *find.Finding) int {
	if f.Kind == find.Loop && f.Advice() == find.Together {
		return r.Limit
	}
	return 0
}
