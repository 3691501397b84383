package scenarios

import (
	"context"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/waitbench/waitbench/loop"
	"github.com/waitbench/waitbench/waittest"
)

var javaScript = flag.String("js", "", "check the JavaScript's values on this `engine`, node or bun")

func TestMain(m *testing.M) {
	ServeIfAsked()
	m.Run()
}

func runVirtual(t *testing.T, c Case) (s Sample, err error) {
	waittest.Run(t, func(e *waittest.Env) { s, err = c.RunVirtual(e) })
	return s, err
}

func mustLookUp(t *testing.T, clock Clock, name string) Case {
	t.Helper()
	c, ok := Lookup(clock, name)
	if !ok {
		t.Fatalf("no case %s", name)
	}
	return c
}

// RunVirtual checks the value, the order of events and the limit.
func TestVirtualClock(t *testing.T) {
	for _, s := range All() {
		for _, c := range s.Cases(Virtual, Engines) {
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
		c := mustLookUp(t, Virtual, name)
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

func checkValue(t *testing.T, c Case) {
	n := c.Style.N
	if c.Scenario.PerOp {
		n = 2*group + 1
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
	for _, s := range All() {
		if s.RealOnly {
			for _, c := range s.Cases(Real, []Engine{Loop, Go}) {
				checkValue(t, c)
			}
		}
	}
	checkValue(t, mustLookUp(t, Real, "Height/engine=loop/style=all"))
}

func TestJavaScript(t *testing.T) {
	if *javaScript == "" {
		t.Skip("needs -js node or -js bun")
	}
	for _, s := range All() {
		for _, c := range s.Cases(Real, []Engine{Engine(*javaScript)}) {
			checkValue(t, c)
		}
	}
}

func TestWrongRunsFail(t *testing.T) {
	for name, wrong := range map[string]loopStyle{
		"TwoWaits/engine=loop/style=all":      func(*env, *loop.Task) (any, error) { return []int{92, 1500}, nil },
		"OneFails/engine=loop/style=all":      func(*env, *loop.Task) (any, error) { return nil, context.Canceled },
		"Interleave/engine=loop/style=all":    mustLookUp(t, Virtual, "Interleave/engine=loop/style=sequential").Style.onLoop,
		"ManyItems/engine=loop/style=limited": mustLookUp(t, Virtual, "ManyItems/engine=loop/style=all").Style.onLoop,
	} {
		c := mustLookUp(t, Virtual, name)
		style := *c.Style
		style.onLoop, c.Style = wrong, &style
		if _, err := runVirtual(t, c); !errors.Is(err, ErrWrong) {
			t.Errorf("%s: got %v, want a wrong value", name, err)
		}
	}
}

func TestBrokenEngine(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the fake engine is a shell script")
	}
	for script, want := range map[string]string{
		"echo out of memory >&2; exit 3":                                "ended with no result (exit status 3); its output:\nout of memory",
		"read order; echo '{}'; echo hello":                             "ended with no result (exit status 0); its output:\n{}\nhello",
		`read order; echo 2027-01-02 log; echo 'sample: {"Value":"0"}'`: "wrong value: got 0, want [1500,92]",
	} {
		dir := t.TempDir()
		t.Setenv("PATH", dir)
		if err := os.WriteFile(filepath.Join(dir, "node"), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
			t.Fatal(err)
		}
		runner := NewRunner(mustLookUp(t, Real, "TwoWaits/engine=node/style=all"))
		_, err := runner.Run(t.Context(), 0)
		runner.Close()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", script, err, want)
		}
	}
}
