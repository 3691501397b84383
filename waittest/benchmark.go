package waittest

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/waitbench/waitbench/internal/timeline"
)

// Benchmark measures f as [Run] does, and reports three metrics in place of
// ns/op: wait-ns/op (Elapsed), rounds/op and waits. Call it once in a benchmark
// or sub-benchmark.
//
// Benchmark calls f several times, whatever b.N and -benchtime are. If the runs
// are alike, the metrics are exact, and one result is enough to compare. With
// jitter, or where waits compete for a limited resource, they differ. Then a
// result has the worst of each metric in up to 100 runs, and Benchmark raises
// -count to 10 for this benchmark, so that its noise can be seen.
//
// With [RealClock], Elapsed is reported as real-wait-ns/op, which is not exact.
// There are 10 results, each the median run of a quarter of a second.
//
// Allocations are not measured: -benchmem prints zeros.
//
// The environment variable WAITTEST_SAMPLES replaces the 10. If WAITTEST_WATERFALL
// names a file, Benchmark writes the reported run to it, as [Result.String] draws it.
func Benchmark(b *testing.B, f func(*Env), opts ...Option) {
	b.Helper()
	declareUnits()
	b.StopTimer()
	b.ResetTimer()

	// Package testing calls a benchmark several times for one result, and the
	// first call may come before -cpu takes effect. Any may be the one it prints.
	s := &current
	s.enter(b)
	if procs := runtime.GOMAXPROCS(0); s.procs != procs {
		taken := takeSample(b, f, opts)
		if b.Failed() {
			return
		}
		s.add(taken, procs)
		drawWaterfall(b, taken.shown)
	} else {
		mustMeasure(b, f, opts...) // the caller may check or report what f leaves behind
	}
	report(b, s.latest)
}

// declareUnits tells readers of the output how to judge the metrics. The first
// call of a benchmark comes before its name is printed, so these lines cannot
// split a result.
var declareUnits = sync.OnceFunc(func() {
	fmt.Print("Unit wait-ns/op assume=exact better=lower\n" + timeline.UnitLines)
})

func report(b *testing.B, s sample) {
	setIterations(b, s.runs)
	b.ReportMetric(0, "ns/op") // a zero is not printed
	b.ReportMetric(0, "B/op")
	b.ReportMetric(0, "allocs/op")
	b.ReportMetric(float64(s.shown.Elapsed), s.timeUnit)
	b.ReportMetric(float64(s.rounds), "rounds/op")
	b.ReportMetric(float64(s.waits), "waits")
}

// setIterations makes the result show the true number of runs.
//
// To fill a -benchtime in seconds, package testing calls again until the timer
// shows that much, or until it predicts a billion iterations from b.N. With the
// timer stopped, that takes a few calls. Left alone, b.N would overflow the
// prediction for a long time; once set, it gives too low a one for a short time.
// So a short time is spent, though not in the first call, which may precede -cpu.
func setIterations(b *testing.B, runs int) {
	if d, timed := benchTime(); timed && d < time.Second/time.Duration(runs) && b.N > 1 {
		b.StartTimer()
		time.Sleep(d)
		b.StopTimer()
	}
	b.N = runs //nolint:staticcheck // there is no other way to set what is printed
}

// benchTime returns -benchtime, unless it is a count such as 1x.
func benchTime() (d time.Duration, timed bool) {
	d, err := time.ParseDuration(cmp.Or(testFlag("benchtime"), "1s"))
	return d, err == nil
}

func drawWaterfall(b *testing.B, r Result) {
	b.Helper()
	file := os.Getenv("WAITTEST_WATERFALL")
	if file == "" {
		return
	}
	if err := os.WriteFile(file, []byte(r.String()), 0o666); err != nil {
		b.Errorf("waittest: WAITTEST_WATERFALL: %v", err)
	}
}
