package waittest

import (
	"cmp"
	"flag"
	"os"
	"strconv"
	"testing"

	"github.com/waitbench/waitbench/internal/benchpattern"
)

// A series is the results of one benchmark at one value of -cpu.
//
// One result of a benchmark whose runs differ would pass for exact. Only package
// testing can print more, under the right name and header and in any of its
// formats. It looks at -count after each result, so a series keeps that flag one
// ahead until it has enough, and then puts it back.
type series struct {
	first   *testing.B // of the benchmark's first result, at any value of -cpu
	asked   int        // the user's -count
	results int        // including the one under way
	varies  bool
	logged  bool

	// The result under way.
	b      *testing.B
	procs  int // the GOMAXPROCS of latest, or 0 if that is still to be taken
	latest sample
	more   bool // another result is to follow
}

// current needs no lock, because package testing runs one benchmark at a time.
var current series

// enter notes a call of a benchmark. Each result has a B of its own.
func (s *series) enter(b *testing.B) {
	b.Cleanup(s.leave) // after whatever else the benchmark does, which may yet fail or skip
	if b == s.b {
		return
	}
	enough := s.results >= countFlag()
	s.setCount(s.asked)
	switch {
	case s.first == nil || s.first.Name() != b.Name() || b.Name() == "":
		*s = series{first: b, asked: countFlag()}
	case enough:
		*s = series{first: s.first, asked: s.asked}
	}
	s.b, s.procs, s.more = b, 0, false
	s.results++
}

// leave ends a call, and asks for another result if need be.
func (s *series) leave() {
	count := s.asked
	switch {
	case s.b.Failed():
		s.first.Fail() // the only result that package testing heeds for its exit status
	case s.more && !s.b.Skipped():
		count = max(count, s.results+1)
	}
	s.setCount(count)
}

// add records the sample of the result under way.
func (s *series) add(taken sample, procs int) {
	s.b.Helper()
	s.latest, s.procs = taken, procs
	s.varies = s.varies || taken.varies
	partial := benchpattern.Partial(testFlag("bench"), s.b.Name())
	s.more = s.results < leastSamples(s.b) && s.varies && !partial
	if !s.logged && compareResults(taken.best, taken.shown) != 0 {
		s.logged = true
		s.b.Logf("waittest: %d runs differed, from %s to %s; reporting the worst",
			taken.runs, taken.best.summary(), taken.shown.summary())
	}
}

func (s *series) setCount(n int) {
	// A benchmark without a name is run by testing.Benchmark, which has no count.
	if s.first != nil && s.first.Name() != "" {
		_ = flag.Set("test.count", strconv.Itoa(n)) // any count is valid
	}
}

// countFlag returns -count.
func countFlag() int {
	n, _ := strconv.Atoi(testFlag("count"))
	return n
}

// testFlag returns a flag of go test, or "" outside a test.
func testFlag(name string) string {
	f := flag.Lookup("test." + name)
	if f == nil {
		return ""
	}
	return f.Value.String()
}

// leastSamples returns how many results a benchmark that varies must have.
func leastSamples(b *testing.B) int {
	b.Helper()
	text := cmp.Or(os.Getenv("WAITTEST_SAMPLES"), "10")
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		b.Fatalf("waittest: WAITTEST_SAMPLES is %q; set it to a number of results, 1 or more", text)
	}
	return n
}
