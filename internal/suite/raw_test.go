package suite

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/waitbench/waitbench/bench"
	"github.com/waitbench/waitbench/scenarios"
)

func TestWrongValueHidesNoFailure(t *testing.T) {
	const (
		small = "FanOut/engine=loop/style=tasks/n=10000"
		large = small + "0"
		wrong = "--- FAIL: Benchmark" + large + "-2\n# wrong: " + large + " wrong value: got 1, want 100000\n"
		end   = "--- FAIL: BenchmarkFanOut\nFAIL\n"
	)
	if run := read(t, wrong+end); len(run.Wrong) != 1 || len(run.Trouble) > 0 {
		t.Errorf("a wrong value alone: wrong %q, trouble %q", run.Wrong, run.Trouble)
	}
	run := read(t, "--- FAIL: Benchmark"+small+"-2\n"+wrong+end)
	if len(run.Wrong) != 1 || len(run.Trouble) != 1 || !strings.Contains(run.Trouble[0], small+"-2 failed") {
		t.Errorf("beside a failure: wrong %q, trouble %q", run.Wrong, run.Trouble)
	}
}

// A child that is killed prints no "--- FAIL", and what it printed is not a result.
func TestRawRunNamesAHang(t *testing.T) {
	cases := scenarios.All()[0].Cases(scenarios.Real, scenarios.Engines)
	wrong := &job{Case: cases[0], err: bench.WrongError("wrong value")}
	wrong.Notes = []bench.Note{{Kind: bench.NoteWrong, Text: wrong.Name() + " wrong value"}}
	hung := &job{Case: cases[1], err: errors.New("still running\nBenchmark" + cases[1].Name() + " 1 5 ns/op")}

	run := read(t, raw(&bench.Setup{Clock: scenarios.Real}, nil, []*job{wrong, hung}))
	if want := []Wrong{{wrong.Name(), "wrong value"}}; !slices.Equal(run.Wrong, want) {
		t.Errorf("wrong: got %q, want %q", run.Wrong, want)
	}
	if len(run.Trouble) != 1 || !strings.Contains(run.Trouble[0], hung.Name()+" failed") || len(run.Findings) > 0 {
		t.Errorf("trouble %q, and %d findings", run.Trouble, len(run.Findings))
	}
}

// A case that is sampled in turns has a process for each sample.
func TestWrongValueInTurns(t *testing.T) {
	c, _ := scenarios.Lookup(scenarios.Real, "Cost/engine=loop/style=timer")
	wrong := &job{Case: c, err: bench.WrongError("wrong value")}
	wrong.Notes = []bench.Note{{Kind: bench.NoteWrong, Text: c.Name() + " wrong value"}}
	crashed := &job{Case: c, err: errors.New("signal: killed")}
	setup := &bench.Setup{Clock: scenarios.Real}

	if run := read(t, raw(setup, nil, []*job{wrong, wrong})); len(run.Wrong) != 1 || len(run.Trouble) > 0 {
		t.Errorf("wrong twice: wrong %q, trouble %q", run.Wrong, run.Trouble)
	}
	if run := read(t, raw(setup, nil, []*job{wrong, crashed})); len(run.Wrong) != 1 || len(run.Trouble) != 1 {
		t.Errorf("wrong, and then killed: wrong %q, trouble %q", run.Wrong, run.Trouble)
	}
}
