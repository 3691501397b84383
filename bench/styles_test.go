package bench

import (
	"context"
	"errors"
	"flag"
	"runtime"
	"testing"

	"github.com/waitbench/waitbench/loop"
	"github.com/waitbench/waitbench/scenarios"
	"github.com/waitbench/waitbench/waittest"
)

var javaScript = flag.String("js", "", "check the JavaScript's values on this `engine`, node or bun")

func runVirtual(t *testing.T, c scenarios.Case) (s scenarios.Sample, err error) {
	waittest.Run(t, func(e *waittest.Env) { s, err = RunVirtual(c, e) })
	return s, err
}

func mustLookUp(t *testing.T, clock scenarios.Clock, name string) scenarios.Case {
	t.Helper()
	c, ok := scenarios.Lookup(clock, name)
	if !ok {
		t.Fatalf("no case %s", name)
	}
	return c
}

// RunVirtual checks the value, the order of events and the limit.
func TestVirtualClock(t *testing.T) {
	for _, s := range scenarios.All() {
		for _, c := range s.Cases(scenarios.Virtual, scenarios.Engines) {
			t.Run(c.Name(), func(t *testing.T) {
				sample, err := runVirtual(t, c)
				if err != nil {
					t.Fatal(err)
				}
				if sample.Elapsed != c.Style.Ideal {
					t.Errorf("took %v, want %v", sample.Elapsed, c.Style.Ideal)
				}
			})
		}
	}
}

func TestFigures(t *testing.T) {
	for name, want := range map[string][]float64{
		"BlockedTimer/engine=loop/style=blocking": {1000e6},
		"BlockedTimer/engine=loop/style=worker":   {1e6},
		"BlockedTimer/engine=go/style=blocking":   {0},
		"Starvation/engine=loop/style=tick":       {200e6},
		"Starvation/engine=loop/style=immediate":  {1e6},
		"Chunks/engine=loop/style=microtask":      {200e6, 1},
		"Chunks/engine=loop/style=immediate":      {1e6, 0},
		"RetryStorm/engine=loop/style=immediate":  {200},
		"RetryStorm/engine=go/style=backoff":      {100},
		"TailLatency/engine=loop/style=plain":     {1000e6, 10e6, 0},
		"TailLatency/engine=go/style=hedged":      {30e6, 10e6, 10},
		"Batch/engine=loop/style=microtask":       {1},
	} {
		c := mustLookUp(t, scenarios.Virtual, name)
		sample, err := runVirtual(t, c)
		if err != nil {
			t.Fatal(err)
		}
		for i, want := range want {
			if m := c.Scenario.Metrics()[i]; m.Of(sample) != want {
				t.Errorf("%s: %s is %v, want %v", name, m.Label, m.Of(sample), want)
			}
		}
	}
}

func checkValue(t *testing.T, c scenarios.Case) {
	n := c.Style.N
	if c.Scenario.PerOp {
		n = 2001 // two whole groups of operations, and a part of one
	}
	if n > 10_000 {
		return // the same code as at the smallest size
	}
	t.Run(c.Name(), func(t *testing.T) {
		if !c.Scenario.Busy {
			t.Parallel()
		}
		runner := NewRunner(c)
		defer runner.Close()
		s, err := runner.Run(t.Context(), n)
		if err != nil {
			t.Fatal(err)
		}
		if c.Scenario.Isolated && runtime.GOOS == "linux" && s.PeakRSS == 0 {
			t.Error("no peak memory")
		}
	})
}

// These cannot run on the virtual clock, so only their values are checked.
func TestRealValues(t *testing.T) {
	for _, s := range scenarios.All() {
		if s.RealOnly {
			for _, c := range s.Cases(scenarios.Real, []scenarios.Engine{scenarios.Loop, scenarios.Go}) {
				checkValue(t, c)
			}
		}
	}
	checkValue(t, mustLookUp(t, scenarios.Real, "Height/engine=loop/style=all"))
}

func TestJavaScript(t *testing.T) {
	if *javaScript == "" {
		t.Skip("needs -js node or -js bun")
	}
	for _, s := range scenarios.All() {
		for _, c := range s.Cases(scenarios.Real, []scenarios.Engine{scenarios.Engine(*javaScript)}) {
			checkValue(t, c)
		}
	}
}

func TestWrongRunsFail(t *testing.T) {
	for name, wrong := range map[string]scenarios.LoopStyle{
		"TwoWaits/engine=loop/style=all":      func(*scenarios.Env, *loop.Task) (any, error) { return []int{92, 1500}, nil },
		"OneFails/engine=loop/style=all":      func(*scenarios.Env, *loop.Task) (any, error) { return nil, context.Canceled },
		"Interleave/engine=loop/style=all":    mustLookUp(t, scenarios.Virtual, "Interleave/engine=loop/style=sequential").Style.Loop,
		"ManyItems/engine=loop/style=limited": mustLookUp(t, scenarios.Virtual, "ManyItems/engine=loop/style=all").Style.Loop,
	} {
		c := mustLookUp(t, scenarios.Virtual, name)
		style := *c.Style
		style.Loop, c.Style = wrong, &style
		if _, err := runVirtual(t, c); !errors.As(err, new(WrongError)) {
			t.Errorf("%s: got %v, want a wrong value", name, err)
		}
	}
}
