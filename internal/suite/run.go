// Package suite measures the scenarios, and joins benchmark results to the
// scenarios that made them: it looks up their ideal times, judges their claims,
// and says what to show.
package suite

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchunit"

	"github.com/waitbench/waitbench/bench"
	"github.com/waitbench/waitbench/internal/benchfile"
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
	waits map[recording][]timeline.Wait

	lastClock scenarios.Clock // of the result that a note follows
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

// A recording names the waits of one case.
type recording struct {
	clock scenarios.Clock
	name  string
}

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
}

// Read reads a run; name is for messages.
func Read(in io.Reader, name string) (*Run, error) {
	run, reader := NewRun()
	file, err := reader.Read(in, name)
	if err != nil {
		return nil, err
	}
	run.Finish(file)
	return run, nil
}

// NewRun returns an empty run, and the reader that fills it.
func NewRun() (*Run, benchfile.Reader) {
	run := &Run{facts: map[string]string{}, waits: map[recording][]timeline.Wait{}}
	return run, benchfile.Reader{
		Result:  run.add,
		Comment: func(text string) { run.note(bench.ParseNote(text)) },
	}
}

// Finish completes the run, given what its reader returned.
func (run *Run) Finish(file *benchfile.Run) {
	for _, err := range file.Unreadable {
		run.Trouble = append(run.Trouble, err.Error())
	}
	for _, failed := range file.Failed {
		name, _ := splitProcs(strings.TrimPrefix(failed.Name, "Benchmark"))
		// A scenario's benchmark fails along with any of its cases.
		if !slices.ContainsFunc(run.Wrong, func(w Wrong) bool { return name == w.Case || name == w.Scenario() }) {
			run.Trouble = append(run.Trouble, fmt.Sprintf("%s:%d: %s failed", file.File, failed.Line, failed.Name))
		}
	}
	explained := len(run.Trouble) > 0 || file.Ending == benchfile.Failed && len(run.Wrong) > 0
	if file.Ending >= benchfile.Stopped && !explained {
		run.Trouble = append(run.Trouble, fmt.Sprintf("%s:%d: the run failed or was cut off; measure again", file.File, file.EndLine))
	}
	run.sort()
}

// sort puts the findings and their rows in the suite's order.
func (run *Run) sort() {
	slices.SortStableFunc(run.Findings, func(a, b *Finding) int {
		return slices.Index(scenarios.All(), a.Scenario) - slices.Index(scenarios.All(), b.Scenario)
	})
	for _, f := range run.Findings {
		cases := f.Scenario.Cases(f.clock, scenarios.Engines)
		slices.SortFunc(f.rows, func(a, b *row) int {
			return cmp.Or(a.Style.N-b.Style.N, slices.Index(cases, a.Case)-slices.Index(cases, b.Case))
		})
	}
}

// splitProcs splits off the -N suffix. No name of the suite ends like one.
func splitProcs(full string) (name string, procs int) {
	if i := strings.LastIndexByte(full, '-'); i >= 0 {
		if procs, err := strconv.Atoi(full[i+1:]); err == nil {
			return full[:i], procs
		}
	}
	return full, 1
}

func (run *Run) add(result *benchfmt.Result) {
	// The units tell the clock even where the header has been cut away.
	clock := scenarios.Real
	if _, ok := result.Value(tidy(scenarios.Time.Unit(scenarios.Virtual))); ok {
		clock = scenarios.Virtual
	}
	name, procs := splitProcs(result.Name.String())
	c, ok := scenarios.Lookup(clock, name)
	if !ok {
		run.Foreign++
		return
	}
	for _, config := range result.Config {
		run.setFact(config.Key, string(config.Value))
	}
	run.lastClock = clock
	f := findOrAdd(&run.Findings, &Finding{Scenario: c.Scenario, clock: clock, procs: procs, run: run}, func(f *Finding) bool {
		return f.Scenario == c.Scenario && f.clock == clock && f.procs == procs
	})
	r := findOrAdd(&f.rows, &row{c, clock, map[string][]float64{}}, func(r *row) bool { return r.Case == c })
	for _, v := range result.Values {
		if !math.IsNaN(v.Value) && !math.IsInf(v.Value, 0) {
			r.samples[v.Unit] = append(r.samples[v.Unit], v.Value)
		}
	}
}

// setFact records configuration. Samples from two machines have no common median.
func (run *Run) setFact(key, value string) {
	old, seen := run.facts[key]
	if seen && old != value && slices.Contains([]string{"goos", "goarch", "cpu", "node", "bun"}, key) {
		run.Trouble = append(run.Trouble, fmt.Sprintf(
			"the file has runs with %s %q and %q; show each from a file of its own, or use report compare", key, old, value))
	}
	run.facts[key] = value
}

func findOrAdd[T any](list *[]T, fresh T, match func(T) bool) T {
	if i := slices.IndexFunc(*list, match); i >= 0 {
		return (*list)[i]
	}
	*list = append(*list, fresh)
	return fresh
}

func (run *Run) note(note bench.Note) {
	name, rest := note.Case()
	switch note.Kind {
	case bench.NoteWrong:
		run.Wrong = append(run.Wrong, Wrong{name, rest})
	case bench.NoteWaits:
		var waits []timeline.Wait
		if err := json.Unmarshal([]byte(rest), &waits); err != nil {
			run.Trouble = append(run.Trouble, fmt.Sprintf("the recorded waits of %s cannot be read: %v", name, err))
			return
		}
		run.waits[recording{run.lastClock, name}] = waits
	case bench.NoteGo, bench.NoteCores, bench.NoteDate, bench.NoteCommand:
		run.facts[note.Kind] = note.Text
	}
}

func tidy(unit string) string {
	_, tidied := benchunit.Tidy(1, unit)
	return tidied
}
