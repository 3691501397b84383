package waittest

import (
	"cmp"
	"flag"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"
)

// Benchmark measures f as [Run] does, and reports three exact metrics in place
// of ns/op: wait-ns/op (Elapsed), rounds/op and waits. One sample of each is
// enough to compare.
//
// Where waits compete for a limited resource, runs can differ. So Benchmark
// calls f several times, reports the worst run, and logs it if they differed.
// The number of calls does not follow b.N or -benchtime. Allocations are not
// measured: -benchmem prints zeros.
func Benchmark(b *testing.B, f func(*Env)) {
	b.Helper()
	declareUnits()
	b.StopTimer()
	b.ResetTimer()

	// To fill a -benchtime given in seconds, package testing calls a benchmark
	// with a growing b.N, and prints only the last call. With the timer stopped,
	// that is the sixth, in which b.N is at its limit.
	const lastN = 1e9
	worst := Run(b, f)
	if d, timed := benchTime(); !timed || b.N >= lastN {
		var runs int
		worst, runs = worstRun(b, f, worst)
		b.N = runs //nolint:staticcheck // to print the true number of runs
	} else if d > time.Minute {
		b.N = 1 //nolint:staticcheck // or testing's estimate of the next b.N overflows
	}

	b.ReportMetric(0, "ns/op") // a zero is not printed
	b.ReportMetric(float64(worst.Elapsed), "wait-ns/op")
	b.ReportMetric(float64(worst.Rounds), "rounds/op")
	b.ReportMetric(float64(worst.Waits), "waits")
}

// declareUnits tells readers of the output that the metrics have no noise. The
// first call of a benchmark comes before its name is printed, so these lines
// cannot split a result.
var declareUnits = sync.OnceFunc(func() {
	fmt.Print("Unit wait-ns/op assume=exact better=lower\n" +
		"Unit rounds/op assume=exact better=lower\n" +
		"Unit waits assume=exact\n")
})

// benchTime returns -benchtime, unless it is a count such as 1x.
func benchTime() (d time.Duration, timed bool) {
	f := flag.Lookup("test.benchtime")
	if f == nil {
		return time.Second, true
	}
	d, err := time.ParseDuration(f.Value.String())
	return d, err == nil
}

// worstRun repeats f and returns the worst result, first included, and the
// number of runs. A few runs show whether the schedule varies; if it does, many
// more look for the worst. The larger f is, the fewer it gets.
func worstRun(b *testing.B, f func(*Env), first Result) (worst Result, runs int) {
	b.Helper()
	size := max(first.Waits, 1)
	limit := min(max(500/size, 2), 20)
	deadline := time.Now().Add(2 * time.Second)

	best, worst := first, first
	for runs = 1; runs < limit && time.Now().Before(deadline) && !b.Failed(); runs++ {
		r := Run(b, f)
		if compareResults(r, first) != 0 || !slices.EqualFunc(r.Timeline, first.Timeline, sameTimes) {
			limit = min(max(20_000/size, 10), 1000)
		}
		if compareResults(r, worst) > 0 {
			worst = r
		}
		if compareResults(r, best) < 0 {
			best = r
		}
	}
	if compareResults(best, worst) != 0 {
		b.Logf("waittest: %d runs differed, from %v in %s to %v in %s; reporting the worst",
			runs, best.Elapsed, count(best.Rounds, "round"), worst.Elapsed, count(worst.Rounds, "round"))
	}
	return worst, runs
}

func compareResults(a, b Result) int {
	return cmp.Or(cmp.Compare(a.Elapsed, b.Elapsed), cmp.Compare(a.Rounds, b.Rounds), cmp.Compare(a.Waits, b.Waits))
}

func sameTimes(a, b Wait) bool { return a.Start == b.Start && a.End == b.End }
