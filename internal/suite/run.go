// Package suite measures the scenarios, and joins benchmark results to the
// scenarios that made them: it looks up their ideal times, judges their claims,
// and says what to show.
package suite

import (
	"slices"
	"strings"

	"github.com/waitbench/waitbench/internal/timeline"
	"github.com/waitbench/waitbench/scenarios"
)

// A Run is the output of the suite's benchmarks.
type Run struct {
	Findings []*Finding // in the suite's order
	Wrong    []Wrong
	Trouble  []string // why the run is not whole
	Foreign  int      // results that are not the suite's

	facts map[string]string // notes and configuration, by key

	// While it is read:
	last    *row              // of the latest result, which a note may be about
	digests map[string]string // of each scenario's code, in the latest header
	crashed bool              // a note says so
}

// A Wrong is a case that gave a wrong value.
type Wrong struct {
	Case string // its name
	Text string // how the value was wrong
}

// Scenario returns the name of the case's scenario.
func (w Wrong) Scenario() string {
	name, _, _ := strings.Cut(w.Case, "/")
	return name
}

func (w Wrong) String() string { return w.Case + ": " + w.Text }

// A Finding is the results of one scenario, on one clock and one GOMAXPROCS.
type Finding struct {
	Scenario *scenarios.Scenario
	clock    scenarios.Clock
	procs    int
	rows     []*row
	run      *Run
}

// A row is the results of one case.
type row struct {
	scenarios.Case
	clock   scenarios.Clock
	samples map[string][]float64 // by tidied unit
	waits   []timeline.Wait      // of one sample, if they were recorded
	digests []string             // of the code that made the samples; "" where that is unknown
}

// sort puts the findings and their rows in the suite's order.
func (run *Run) sort() {
	slices.SortStableFunc(run.Findings, func(a, b *Finding) int {
		return slices.Index(scenarios.All(), a.Scenario) - slices.Index(scenarios.All(), b.Scenario)
	})
	for _, f := range run.Findings {
		cases := f.Scenario.Cases(f.clock, scenarios.Engines)
		slices.SortFunc(f.rows, func(a, b *row) int {
			return slices.Index(cases, a.Case) - slices.Index(cases, b.Case)
		})
	}
}
