package waittest

import (
	"cmp"
	"runtime"
	"slices"
	"testing"
	"time"
)

// A sample is what one result of a benchmark says of some runs.
type sample struct {
	shown         Result // the run whose time is reported
	timeUnit      string
	rounds, waits int
	runs          int
	varies        bool   // another sample may differ
	best          Result // the other end of the runs that shown is the worst of
}

// maxRuns is the most runs in a sample.
const maxRuns = 100

// repeatTime is the real time after which the repeats of a virtual run stop.
// It is a variable so that tests do not depend on the speed of the machine.
var repeatTime = time.Second

// variedFactor lengthens repeatTime for runs that mostly differ. The worst of fewer
// is better, so a sample that a busy machine cut short makes the next look slow.
const variedFactor = 5

// takeSample runs f several times.
func takeSample(b *testing.B, f func(*Env), opts []Option) sample {
	b.Helper()
	run := func() Result {
		b.Helper()
		r, _ := mustMeasure(b, f, opts...)
		return r
	}
	if usesRealClock(opts) {
		return medianRun(b, run)
	}
	return worstRun(b, run)
}

// medianRun samples the real clock, where the worst run is the one that the
// machine disturbed. Its time has a unit of its own, because a unit is exact in
// all of a file or in none, and so that no gate compares one clock with the other.
func medianRun(b *testing.B, run func() Result) sample {
	b.Helper()
	deadline := time.Now().Add(250 * time.Millisecond)
	runs := []Result{run()}
	for len(runs) < maxRuns && time.Now().Before(deadline) && !b.Failed() {
		runs = append(runs, run())
	}
	slices.SortFunc(runs, compareResults)
	r := runs[(len(runs)-1)/2]
	return sample{
		shown: r, best: r, timeUnit: "real-wait-ns/op",
		rounds: r.Rounds, waits: r.Waits, runs: len(runs), varies: true,
	}
}

// worstRun samples the virtual clock.
//
// The repeats run on one processor. With more, goroutines now and then start in
// an unusual order, and a gate would fail by whether that happened. Ties between
// timers and in connection pools stay random, which repeats do explore.
func worstRun(b *testing.B, run func() Result) sample {
	b.Helper()
	first := run()
	if b.Failed() {
		return sample{}
	}
	s := repeat(b, run, 1)
	// But the function may size a pool by GOMAXPROCS. Then no run on one
	// processor is like any run on all of them.
	if !s.overlaps(sample{best: first, shown: first}) && !b.Failed() {
		if all := repeat(b, run, runtime.GOMAXPROCS(0)); !s.overlaps(all) {
			return all
		}
	}
	return s
}

func (s sample) overlaps(t sample) bool {
	return compareResults(s.best, t.shown) <= 0 && compareResults(t.best, s.shown) <= 0
}

// repeat makes a few runs and, if most of their schedules differ, many to find
// the worst. The larger or slower they are, the fewer it makes.
//
// A rare difference gets no more runs than none. With more it would be in every
// sample, and look like a change from a sample that missed it.
func repeat(b *testing.B, run func() Result, procs int) sample {
	b.Helper()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(procs))
	start := time.Now()
	first := run()
	size := max(first.Waits, 1)
	few, many := min(500/size, 20), min(max(5000/size, 10), maxRuns)

	s := sample{
		shown: first, best: first, timeUnit: "wait-ns/op",
		rounds: first.Rounds, waits: first.Waits, runs: 1,
	}
	for differing := 0; !b.Failed(); {
		r := run()
		s.include(r)
		if compareResults(r, first) != 0 || !slices.EqualFunc(r.Timeline, first.Timeline, sameTimes) {
			s.varies = true
			differing++
		}
		enough, limit := many, variedFactor*repeatTime
		if mostlyAlike := 2*differing < s.runs; mostlyAlike {
			enough, limit = few, repeatTime
		}
		if s.runs >= enough || time.Since(start) > limit {
			break
		}
	}
	return s
}

// include adds a run. Each count is the worst of any run, because under jitter
// those of the slowest one are a matter of luck.
func (s *sample) include(r Result) {
	s.runs++
	s.rounds = max(s.rounds, r.Rounds)
	s.waits = max(s.waits, r.Waits)
	if compareResults(r, s.shown) > 0 {
		s.shown = r
	}
	if compareResults(r, s.best) < 0 {
		s.best = r
	}
}

func compareResults(a, b Result) int {
	return cmp.Or(cmp.Compare(a.Elapsed, b.Elapsed), cmp.Compare(a.Rounds, b.Rounds), cmp.Compare(a.Waits, b.Waits))
}

func sameTimes(a, b Wait) bool { return a.Start == b.Start && a.End == b.End }
