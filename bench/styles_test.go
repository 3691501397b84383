package bench

import (
	"context"
	"errors"
	"flag"
	"maps"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/waitbench/waitbench/internal/timeline"
	"github.com/waitbench/waitbench/loop"
	"github.com/waitbench/waitbench/scenarios"
	"github.com/waitbench/waitbench/waittest"
)

var javaScript = flag.String("js", "", "check the JavaScript's values on this `engine`, node or bun")

func runVirtual(t *testing.T, c scenarios.Case) (s scenarios.Sample, err error) {
	waittest.Run(t, func(e *waittest.Env) { s, err = sampleVirtual(c, e) })
	return s, err
}

// onOneThread is for a test that fires many timers in a bubble. A bubble's timers
// share their state in the race detector, which crashes if two threads fire them
// at once (go.dev/issue/78156).
func onOneThread(t *testing.T) {
	before := runtime.GOMAXPROCS(1)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

func mustLookUp(t *testing.T, clock scenarios.Clock, name string) scenarios.Case {
	t.Helper()
	c, ok := scenarios.Lookup(clock, name)
	if !ok {
		t.Fatalf("no case %s", name)
	}
	return c
}

// sampleVirtual checks the value, the order of events and the limit.
func TestVirtualClock(t *testing.T) {
	onOneThread(t)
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
	onOneThread(t)
	for name, want := range map[string][]float64{
		"BlockedTimer/engine=loop/style=blocking": {1000e6},
		"BlockedTimer/engine=loop/style=worker":   {1e6},
		"BlockedTimer/engine=go/style=blocking":   {0},
		"Starvation/engine=loop/style=microtask":  {200e6},
		"Chunks/engine=loop/style=blocking":       {200e6, 1},
		"Chunks/engine=loop/style=timer":          {1e6, 0},
		"RetryStorm/engine=loop/style=jitter":     {16},
		"TailLatency/engine=loop/style=hedged":    {30e6, 10e6, 10},
		"Batch/engine=loop/style=each":            {10},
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
				t.Errorf("%s: %s is %v, want %v", name, m.Noun, m.Of(sample), want)
			}
		}
	}
}

// These are measured only on the real clock, where the engine's own time could
// hide a wait that is missing or out of turn.
func TestWaitsAtScale(t *testing.T) {
	onOneThread(t)
	for _, name := range []string{"FanOut", "Doxbee", "Parallel"} {
		s := *scenarios.Named(name)
		s.Repeats, s.Isolated = 0, false
		for _, c := range s.Cases(scenarios.Real, []scenarios.Engine{scenarios.Loop, scenarios.Go}) {
			if c.Style.N > smallestSize {
				continue
			}
			sample, err := runVirtual(t, c)
			if err != nil || sample.Elapsed != c.Style.Ideal {
				t.Errorf("%s: took %v, want %v; error: %v", c.Name(), sample.Elapsed, c.Style.Ideal, err)
			}
		}
	}
}

// smallestSize is the one size of FanOut that is tested: the others run the same code.
const smallestSize = 10_000

// runReal runs a case once on the real clock. It checks the value, and that the
// time is not too short, which no load on the machine can cause.
func runReal(t *testing.T, c scenarios.Case) scenarios.Sample {
	n := c.Style.N
	if c.Scenario.PerOp {
		n = 2001 // two whole groups of operations, and a part of one
	}
	r := &runner{Case: c}
	defer r.close()
	s, err := r.sample(t.Context(), n)
	if err != nil {
		t.Fatal(err)
	}
	// A JavaScript engine counts timers in whole milliseconds, so they can be early.
	if s.Elapsed < c.Style.Ideal*3/4 {
		t.Errorf("took %v, though its waits take %v", s.Elapsed, c.Style.Ideal)
	}
	if c.Scenario.Isolated && runtime.GOOS == "linux" && s.PeakRSS == 0 {
		t.Error("no peak memory")
	}
	return s
}

// forRealCases runs test on each case of s, together if they only wait.
func forRealCases(t *testing.T, s *scenarios.Scenario, engine scenarios.Engine, test func(*testing.T, scenarios.Case)) {
	for _, c := range s.Cases(scenarios.Real, []scenarios.Engine{engine}) {
		if c.Style.N > smallestSize {
			continue
		}
		t.Run(c.Name(), func(t *testing.T) {
			if !s.Busy {
				t.Parallel()
			}
			test(t, c)
		})
	}
}

// TestRealValues covers what the virtual clock does not.
func TestRealValues(t *testing.T) {
	for _, s := range scenarios.All() {
		if s.RealOnly {
			forRealCases(t, s, scenarios.Loop, func(t *testing.T, c scenarios.Case) { runReal(t, c) })
			forRealCases(t, s, scenarios.Go, func(t *testing.T, c scenarios.Case) { runReal(t, c) })
		}
	}
	runReal(t, mustLookUp(t, scenarios.Real, "Height/engine=loop/style=all"))
}

func needJavaScript(t *testing.T) scenarios.Engine {
	if *javaScript == "" {
		t.Skip("needs -js node or -js bun")
	}
	return scenarios.Engine(*javaScript)
}

func TestJavaScript(t *testing.T) {
	engine := needJavaScript(t)
	for _, s := range scenarios.All() {
		forRealCases(t, s, engine, func(t *testing.T, c scenarios.Case) {
			got := runReal(t, c)
			if s.RealOnly {
				return
			}
			c.Engine = scenarios.Loop
			want, err := runVirtual(t, c)
			if err != nil {
				t.Fatal(err)
			}
			compareTwins(t, c, got, want)
		})
	}
}

// compareTwins holds a run in JavaScript against the loop's on the virtual clock,
// in what does not depend on the machine's speed.
func compareTwins(t *testing.T, c scenarios.Case, got, want scenarios.Sample) {
	if !slices.Equal(got.Events, want.Events) {
		t.Errorf("logged %q, and the loop %q", got.Events, want.Events)
	}
	if lag, least := scenarios.Lag.Of(got), scenarios.Lag.Of(want); least > 100e6 && !(lag >= 0.99*least) {
		t.Errorf("held the timer for %v, and the loop for %v", time.Duration(lag), time.Duration(least))
	}
	if c.Style.Name == "hedged" {
		return // a slow machine hedges more
	}
	if got, want := labels(got.Waits), labels(want.Waits); !slices.Equal(got, want) {
		t.Errorf("waited for %q, and the loop for %q", got, want)
	}
	if got, want := timeline.Peak(got.Waits), timeline.Peak(want.Waits); got != want {
		t.Errorf("had %d waits in flight, and the loop %d", got, want)
	}
}

func labels(waits []timeline.Wait) []string {
	var labels []string
	for _, w := range waits {
		labels = append(labels, w.Label)
	}
	slices.Sort(labels)
	return labels
}

// Waits of a millisecond are lost in the engine's own time. Longer ones show
// that they are made.
func TestJavaScriptWaitsAtScale(t *testing.T) {
	engine := needJavaScript(t)
	for name, stretch := range map[string]time.Duration{"Doxbee": 100, "Parallel": 1000} {
		s := *scenarios.Named(name)
		s.Repeats = 0
		s.Params = maps.Clone(s.Params)
		s.Params["wait"] = stretch * time.Millisecond
		style := s.Styles[0]
		style.Ideal *= stretch
		t.Run(name, func(t *testing.T) { runReal(t, scenarios.Case{Scenario: &s, Style: &style, Engine: engine}) })
	}
}

func TestWrongRunsFail(t *testing.T) {
	gives := func(value any, err error) scenarios.LoopStyle {
		return func(*scenarios.Env, *loop.Task) (any, error) { return value, err }
	}
	styleOf := func(name string) scenarios.LoopStyle { return mustLookUp(t, scenarios.Virtual, name).Style.Loop }
	for name, wrong := range map[string]scenarios.LoopStyle{
		"TwoWaits/engine=loop/style=all":      gives([]int{92, 1500}, nil),
		"OneFails/engine=loop/style=all":      gives(nil, context.Canceled),
		"Interleave/engine=loop/style=all":    styleOf("Interleave/engine=loop/style=sequential"),
		"ManyItems/engine=loop/style=limited": styleOf("ManyItems/engine=loop/style=all"),
	} {
		c := mustLookUp(t, scenarios.Virtual, name)
		style := *c.Style
		style.Loop = wrong
		c.Style = &style
		if _, err := runVirtual(t, c); !errors.As(err, new(WrongError)) {
			t.Errorf("%s: got %v, want a wrong value", name, err)
		}
	}
}

func TestEveryRepeatIsCheckedAndTheWarmUpIsNotTimed(t *testing.T) {
	for wrongRun := range 5 { // 0 for none
		run := 0
		style := &scenarios.Style{Want: true, Go: func(context.Context, *scenarios.Env) (any, error) {
			run++
			time.Sleep(time.Duration(run) * time.Second)
			return run != wrongRun, nil
		}}
		c := scenarios.Case{Scenario: &scenarios.Scenario{Repeats: 2}, Style: style, Engine: scenarios.Go}
		s, err := runVirtual(t, c)
		if wrongRun > 0 && !errors.As(err, new(WrongError)) {
			t.Errorf("with run %d wrong: got %v", wrongRun, err)
		}
		if wrongRun == 0 && (err != nil || s.Elapsed != 3500*time.Millisecond) {
			t.Errorf("got %v and the error %v, want the mean of 3 s and 4 s", s.Elapsed, err)
		}
	}
}
