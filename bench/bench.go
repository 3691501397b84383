// Package bench makes a Go benchmark of every scenario.
//
//	go test ./bench -bench .                  # on the real clock
//	go test ./bench -bench . -clock virtual   # exactly, in a second
//
// It holds all that runs a case on an engine, in ordinary files, so that the
// report command can run the same code with no Go toolchain: see [Measure].
package bench

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/waitbench/waitbench/scenarios"
	"github.com/waitbench/waitbench/waittest"
)

// Headline is the suite that the report command runs by default, and whose
// recorded waits it keeps.
const Headline = "chapter"

// largeSize is the least size that -short leaves out.
const largeSize = 100_000

// A benchmarker makes benchmarks of scenarios.
type benchmarker struct {
	clock   scenarios.Clock
	engines []scenarios.Engine
	child   bool // this process is for one case, and [Measure] reads what it prints
}

// run runs every case of the scenario that b is named after.
func (bm *benchmarker) run(b *testing.B) {
	s := scenarios.Named(strings.TrimPrefix(b.Name(), "Benchmark"))
	if s == nil {
		b.Fatal("there is no scenario of this name")
	}
	cases := s.Cases(bm.clock, bm.engines)
	if len(cases) == 0 {
		b.Skip("it runs only on the real clock")
	}
	for _, c := range cases {
		if c.Style.N < largeSize || !testing.Short() {
			bm.runCase(b, c)
		}
	}
}

func (bm *benchmarker) runCase(parent *testing.B, c scenarios.Case) {
	r := &runner{Case: c}
	defer r.close()
	useFirstCPU()

	var failure error
	_, name, _ := strings.Cut(c.Name(), "/")
	parent.Run(name, func(b *testing.B) {
		// -count would go on after a failure, and an engine that hangs is slow to fail.
		if failure == nil {
			failure = bm.measure(b, r)
		}
		if failure != nil {
			b.Fatal(failure)
		}
	})
	if wrong, ok := errors.AsType[WrongError](failure); ok {
		fmt.Println(Note{NoteWrong, c.Name() + " " + wrong.Error()})
	}
	if bm.child && failure == nil && c.Scenario.Topic.Suite == Headline && len(r.waits) > 0 {
		fmt.Println(waitsNote(c, r.waits))
	}
}

// measure reports one result to b.
func (bm *benchmarker) measure(b *testing.B, r *runner) error {
	switch {
	case bm.clock == scenarios.Virtual:
		return measureVirtual(b, r)
	case r.Scenario.PerOp:
		return measureOps(b, r)
	case r.Scenario.Isolated && !bm.child:
		// What ran before would count towards the peak memory, here or in an engine.
		return measureMeans(b, r.figuresInChild)
	}
	return measureMeans(b, r.figures)
}

// useFirstCPU applies the first value of -cpu. Package testing does that only
// after a benchmark's first call, which for a slow one is its first sample.
func useFirstCPU() {
	first, _, _ := strings.Cut(flag.Lookup("test.cpu").Value.String(), ",")
	if n, err := strconv.Atoi(strings.TrimSpace(first)); err == nil {
		runtime.GOMAXPROCS(n)
	}
}

// reported returns what the benchmarks of s report on the clock, besides the
// metrics of package waittest.
func reported(s *scenarios.Scenario, clock scenarios.Clock) []*scenarios.Metric {
	metrics := []*scenarios.Metric{scenarios.Time}
	if !s.NoIdeal {
		metrics = append(metrics, scenarios.Late)
	}
	for _, m := range s.Metrics() {
		if !slices.Contains(metrics, m) {
			metrics = append(metrics, m)
		}
	}
	return slices.DeleteFunc(metrics, func(m *scenarios.Metric) bool {
		return m.Unit(clock) == "" || m == scenarios.RSS && runtime.GOOS != "linux"
	})
}

// measureMeans reports the mean of each figure, by unit. Even ns/op is the
// scenario's own figure, which leaves out an engine's start and the checking.
func measureMeans(b *testing.B, sample func(context.Context) (map[string]float64, error)) error {
	sums := map[string]float64{}
	for b.Loop() {
		figures, err := sample(b.Context())
		if err != nil {
			return err
		}
		for unit, v := range figures {
			sums[unit] += v
		}
	}
	for unit, sum := range sums {
		b.ReportMetric(sum/float64(b.N), unit)
	}
	return nil
}

// figures takes a sample on the real clock.
func (r *runner) figures(ctx context.Context) (map[string]float64, error) {
	s, err := r.sample(ctx, r.Style.N)
	figures := map[string]float64{}
	for _, m := range reported(r.Scenario, scenarios.Real) {
		figures[m.Unit(scenarios.Real)] = m.Of(s)
	}
	r.waits = s.Waits
	return figures, err
}

// figuresInChild takes a sample in a fresh process.
func (r *runner) figuresInChild(ctx context.Context) (map[string]float64, error) {
	m, err := Measure(ctx, scenarios.Real, r.Case, 1)
	if err != nil {
		return nil, err
	}
	return Figures(m.Results[0]), nil
}

// warmUpOps is enough for a JavaScript engine to optimise an operation.
const warmUpOps = 100_000

func measureOps(b *testing.B, r *runner) error {
	if b.N == 1 { // the first call for each sample
		if _, err := r.sample(b.Context(), warmUpOps); err != nil {
			return err
		}
	}
	b.ResetTimer()
	s, err := r.sample(b.Context(), b.N)
	if err != nil {
		return err
	}
	b.ReportMetric(float64(s.Elapsed)/float64(b.N), "ns/op")
	return nil
}

// measureVirtual reports the worst of the runs that package waittest makes in this
// call, which may be just one.
func measureVirtual(b *testing.B, r *runner) (failure error) {
	metrics := reported(r.Scenario, scenarios.Virtual)
	worst := make([]float64, len(metrics))
	var mu sync.Mutex
	waittest.Benchmark(b, func(e *waittest.Env) {
		s, err := sampleVirtual(r.Case, e)
		mu.Lock()
		defer mu.Unlock()
		r.waits = s.Waits
		if err != nil {
			failure = err
			return
		}
		for i, m := range metrics {
			worst[i] = max(worst[i], m.Of(s))
		}
	})
	for i, m := range metrics {
		b.ReportMetric(worst[i], m.Unit(scenarios.Virtual))
	}
	return failure
}
