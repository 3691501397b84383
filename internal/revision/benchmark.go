package revision

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/perf/benchfmt"

	"github.com/waitbench/waitbench/internal/benchfile"
	"github.com/waitbench/waitbench/internal/gate"
	"github.com/waitbench/waitbench/internal/testbin"
)

// A benchmark is one to be sampled. It has no samples if it was given up.
type benchmark struct {
	gate.Benchmark
	leaf
	cpu      string
	old, new *pkg // old is nil if there is nothing to compare with

	long   step // the length of a long run
	shortN int  // the iterations of a short one
}

// A run is one process. Its result is nil for a side that is not measured.
type run struct {
	result *benchfmt.Result
	wall   time.Duration
}

// A pair is a run of each side.
type pair struct{ old, new run }

var errReportsFailure = errors.New("it reports a failure")

var errNoResult = errors.New("it gives no result when run alone; its name must be the same in every run, " +
	"and it must not skip; or leave it out with -skip")

// A baseError is a failure of the base's side.
type baseError struct{ error }

func (e baseError) Unwrap() error { return e.error }

// withCPU returns the package's binary, set to a value of -cpu if there is one.
func (p *pkg) withCPU(cpu string) testbin.Binary {
	b := p.binary
	if cpu != "" {
		// The flag alone comes too late for b.Loop, which runs before it takes effect.
		b.Env = append(slices.Clone(b.Env), "GOMAXPROCS="+cpu)
		b.Args = append(slices.Clone(b.Args), "-test.cpu="+cpu)
	}
	return b
}

// runBinary is a variable so that tests can sample on a virtual clock.
var runBinary = testbin.Binary.Run

// runOnce runs n iterations of a benchmark, in a fresh process of one side.
func (c *Comparison) runOnce(ctx context.Context, b *benchmark, side *pkg, n int) (run, error) {
	if side.err != nil {
		return run{}, side.err
	}
	request := testbin.Request{Name: b.name, Benchtime: fmt.Sprint(n, "x"), Timeout: c.Timeout}
	start := time.Now()
	out, err := runBinary(side.withCPU(b.cpu), ctx, request)
	wall := time.Since(start)
	if err != nil {
		return run{}, err
	}
	results, printed := benchfile.Parse(out)
	// What a benchmark prints may look like the result of another.
	results = slices.DeleteFunc(results, func(r *benchfmt.Result) bool {
		name := "Benchmark" + string(r.Name)
		stem, _ := benchfile.SplitProcs(name)
		return name != b.name && stem != b.name
	})
	switch {
	case printed.Ending >= benchfile.Failed: // a TestMain may drop the status of m.Run
		return run{}, &testbin.RunError{Err: errReportsFailure, Output: out}
	case len(results) <= b.twin:
		return run{}, &testbin.RunError{Err: errNoResult, Output: out}
	}
	if side != b.new {
		c.declareOld(printed)
	} else if err := c.declareNew(printed); err != nil {
		return run{}, &testbin.RunError{Err: err, Output: out}
	}

	// Both sides go by one name, although the package may have moved.
	result := results[b.twin]
	result.Name = benchfmt.Name(b.Name)
	benchfile.SetConfig(result, "pkg", b.Package)
	return run{result, wall}, nil
}

// runPair runs both sides, in random order.
func (c *Comparison) runPair(ctx context.Context, b *benchmark, n int) (p pair, err error) {
	runOld := func() (err error) {
		if b.old == nil {
			return nil
		}
		if p.old, err = c.runOnce(ctx, b, b.old, n); err != nil {
			return baseError{err}
		}
		return nil
	}
	runNew := func() (err error) {
		p.new, err = c.runOnce(ctx, b, b.new, n)
		return err
	}
	first, second := runOld, runNew
	if rand.N(2) == 0 {
		first, second = second, first
	}
	if err := first(); err != nil {
		return pair{}, err
	}
	err = second()
	return p, err
}

// A round has up to pairsInRound pairs, and starts none after its time.
const (
	pairsInRound = 5
	// quickRound is about the cost of the link that a round needs anyway.
	quickRound = 150 * time.Millisecond
	// carefulRound is for short runs that are still in doubt. One that is slow to
	// start gets a single pair in a quick round, and no best run to see through noise.
	carefulRound = 750 * time.Millisecond
)

// runRound returns a round of n iterations, of which some pairs may be done.
func (c *Comparison) runRound(
	ctx context.Context, b *benchmark, n int, limit time.Duration, done ...pair,
) (gate.Round, error) {
	var round gate.Round
	var spent time.Duration
	add := func(p pair) {
		spent += p.old.wall + p.new.wall
		round.New = append(round.New, p.new.result)
		if p.old.result != nil {
			round.Old = append(round.Old, p.old.result)
		}
	}
	for _, p := range done {
		add(p)
	}
	for len(round.New) < pairsInRound && spent < limit {
		if len(round.New) > 0 && c.isExact(round.New[0]) {
			break
		}
		p, err := c.runPair(ctx, b, n)
		if err != nil {
			return round, err
		}
		add(p)
	}
	return round, nil
}
