package waittest

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"runtime"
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
//
// If the environment variable WAITTEST_WATERFALL names a file, Benchmark writes
// the reported run to it, as [Result.String] draws it.
func Benchmark(b *testing.B, f func(*Env)) {
	b.Helper()
	declareUnits()
	b.StopTimer()
	b.ResetTimer()

	// To fill a -benchtime given in seconds, package testing calls a benchmark
	// with a growing b.N, and prints only the last call. With the timer stopped,
	// that is the sixth, in which b.N is at its limit.
	const lastN = 1e9
	worst, _ := mustMeasure(b, f)
	if b.Failed() {
		return
	}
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

	if file := os.Getenv("WAITTEST_WATERFALL"); file != "" {
		if err := os.WriteFile(file, []byte(worst.String()), 0o666); err != nil {
			b.Errorf("waittest: WAITTEST_WATERFALL: %v", err)
		}
	}
}

// declareUnits tells readers of the output that the metrics have no noise. The
// first call of a benchmark comes before its name is printed, so these lines
// cannot split a result.
var declareUnits = sync.OnceFunc(func() {
	fmt.Print("Unit wait-ns/op assume=exact better=lower\n" +
		"Unit rounds/op assume=exact better=lower\n" +
		"Unit waits assume=exact better=lower threshold=100%\n")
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

// worstRun repeats f and returns the worst result, and the number of runs that
// it was chosen from.
//
// The repeats run on one processor. With more, goroutines now and then start in
// an unusual order, and a gate would fail by whether that happened. Ties between
// timers and in connection pools stay random, which repeats do explore.
func worstRun(b *testing.B, f func(*Env), first Result) (Result, int) {
	b.Helper()
	s := repeat(b, f, 1)
	// But f may size a pool by GOMAXPROCS. Then no run on one processor is like
	// any run on all of them.
	if !s.overlaps(spread{best: first, worst: first}) {
		if all := repeat(b, f, runtime.GOMAXPROCS(0)); !s.overlaps(all) {
			s = all
		}
	}
	if compareResults(s.best, s.worst) != 0 {
		b.Logf("waittest: %d runs differed, from %s to %s; reporting the worst", s.runs, s.best.summary(), s.worst.summary())
	}
	return s.worst, s.runs
}

// A spread is the range of some runs' results.
type spread struct {
	best, worst Result
	runs        int
}

func (s spread) overlaps(t spread) bool {
	return compareResults(s.best, t.worst) <= 0 && compareResults(t.best, s.worst) <= 0
}

// repeat runs f a few times to see whether its schedule varies, and if it does,
// many times to find the worst. The larger or slower f is, the fewer runs it gets.
func repeat(b *testing.B, f func(*Env), procs int) spread {
	b.Helper()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(procs))
	deadline := time.Now().Add(2 * time.Second)
	first, _ := mustMeasure(b, f)
	size := max(first.Waits, 1)
	limit := min(max(500/size, 2), 20)

	s := spread{first, first, 1}
	for ; s.runs < limit && time.Now().Before(deadline) && !b.Failed(); s.runs++ {
		r, _ := mustMeasure(b, f)
		if r.Elapsed != first.Elapsed || !slices.EqualFunc(r.Timeline, first.Timeline, sameTimes) {
			limit = min(max(20_000/size, 10), 1000)
		}
		if compareResults(r, s.worst) > 0 {
			s.worst = r
		}
		if compareResults(r, s.best) < 0 {
			s.best = r
		}
	}
	return s
}

func compareResults(a, b Result) int {
	return cmp.Or(cmp.Compare(a.Elapsed, b.Elapsed), cmp.Compare(a.Rounds, b.Rounds), cmp.Compare(a.Waits, b.Waits))
}

func sameTimes(a, b Wait) bool { return a.Start == b.Start && a.End == b.End }
