package suite

import (
	"encoding/json"
	"fmt"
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

// NewRun returns an empty run, and the reader that fills it.
func NewRun() (*Run, benchfile.Reader) {
	run := &Run{facts: map[string]string{}, digests: map[string]string{}}
	return run, benchfile.Reader{
		Result:  run.addResult,
		Comment: func(text string) { run.addNote(bench.ParseNote(text)) },
	}
}

// Finish completes the run, given what its reader returned.
func (run *Run) Finish(file *benchfile.Run) {
	for _, err := range file.Unreadable {
		run.addTrouble("%v", err)
	}
	for _, failed := range file.Failed {
		if !run.gaveWrongValue(failed.Name) {
			run.addTrouble("%s:%d: %s failed", file.File, failed.Line, failed.Name)
		}
	}
	// A wrong value fails the run too, but leaves it whole.
	onlyWrong := file.Ending == benchfile.Failed && len(run.Wrong) > 0 && !run.crashed
	if file.Ending >= benchfile.Stopped && !onlyWrong && len(run.Trouble) == 0 {
		run.addTrouble("%s:%d: the run failed or was cut off; measure again", file.File, file.EndLine)
	}
	run.sort()
}

func (run *Run) addTrouble(format string, args ...any) {
	run.Trouble = append(run.Trouble, fmt.Sprintf(format, args...))
}

// gaveWrongValue reports whether a benchmark did, or for that of a whole
// scenario, whether any of its cases did.
func (run *Run) gaveWrongValue(benchmark string) bool {
	name, _ := splitProcs(strings.TrimPrefix(benchmark, "Benchmark"))
	return slices.ContainsFunc(run.Wrong, func(w Wrong) bool { return name == w.Case || name == w.Scenario() })
}

// splitProcs splits off the -N suffix. No name of the suite ends like one.
func splitProcs(full string) (name string, procs int) {
	name, suffix := benchfile.SplitProcs(full)
	procs, _ = strconv.Atoi(strings.TrimPrefix(suffix, "-"))
	return name, max(procs, 1)
}

func (run *Run) addResult(result *benchfmt.Result) {
	clock := scenarios.Real
	// The units tell the clock even where the header has been cut away.
	if _, ok := result.Value(tidyUnit(scenarios.Time, scenarios.Virtual)); ok {
		clock = scenarios.Virtual
	}
	name, procs := splitProcs(result.Name.String())
	c, ok := scenarios.Lookup(clock, name)
	if !ok {
		run.Foreign++
		return
	}
	f := run.finding(c.Scenario, clock, procs)
	r := f.at(c.Style, c.Engine)
	if r == nil {
		r = &row{Case: c, clock: clock, samples: map[string][]float64{}}
		f.rows = append(f.rows, r)
	}
	run.last = r
	for _, config := range result.Config {
		run.setFact(config.Key, string(config.Value))
	}
	if digest := run.digests[r.Scenario.Name]; !slices.Contains(r.digests, digest) {
		r.digests = append(r.digests, digest)
	}
	for _, v := range result.Values {
		if !math.IsNaN(v.Value) && !math.IsInf(v.Value, 0) {
			r.samples[v.Unit] = append(r.samples[v.Unit], v.Value)
		}
	}
}

// finding returns the finding that these name, and adds it if it is new.
func (run *Run) finding(s *scenarios.Scenario, clock scenarios.Clock, procs int) *Finding {
	for _, f := range run.Findings {
		if f.Scenario == s && f.clock == clock && f.procs == procs {
			return f
		}
	}
	f := &Finding{Scenario: s, clock: clock, procs: procs, run: run}
	run.Findings = append(run.Findings, f)
	return f
}

// machineKeys may not change within a run: samples from two machines have no common median.
var machineKeys = []string{"goos", "goarch", "cpu", "node", "bun"}

func (run *Run) setFact(key, value string) {
	old, seen := run.facts[key]
	if seen && old != value && slices.Contains(machineKeys, key) {
		run.addTrouble("the file has runs with %s %q and %q; show each from a file of its own, or use report compare",
			key, old, value)
	}
	run.facts[key] = value
}

func (run *Run) addNote(note bench.Note) {
	name, rest := note.Case()
	switch note.Kind {
	case bench.NoteWrong:
		// A case that is sampled in turns can go wrong in each. The first will do.
		if !slices.ContainsFunc(run.Wrong, func(w Wrong) bool { return w.Case == name }) {
			run.Wrong = append(run.Wrong, Wrong{name, rest})
		}
	case bench.NoteError:
		run.crashed = true
	case bench.NoteWaits:
		var waits []timeline.Wait
		if err := json.Unmarshal([]byte(rest), &waits); err != nil {
			run.addTrouble("the recorded waits of %s cannot be read: %v", name, err)
		} else if run.last != nil && run.last.Name() == name {
			run.last.waits = waits
		}
	case bench.NoteCode:
		run.digests[name] = rest
	case bench.NoteGo:
		clear(run.digests) // every header has this note, so another run begins
		run.facts[note.Kind] = note.Text
	case bench.NoteCores, bench.NoteDate, bench.NoteCommand:
		run.facts[note.Kind] = note.Text
	}
}

// tidyUnit returns a metric's unit as results have it once they are read: sec/op for ns/op.
func tidyUnit(m *scenarios.Metric, clock scenarios.Clock) string {
	_, tidied := benchunit.Tidy(1, m.Unit(clock))
	return tidied
}
