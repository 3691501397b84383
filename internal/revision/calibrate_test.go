package revision

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/waitbench/waitbench/internal/gate"
	"github.com/waitbench/waitbench/internal/testbin"
)

// TestLengths ramps up made-up benchmarks to a long run of 0.3 s, and a short one of 4 ms.
func TestLengths(t *testing.T) {
	type span struct{ least, most float64 }
	within := func(n float64, s span) bool { return s.least <= n && n <= s.most }
	linear := func(setUp, each float64) func(float64, int) float64 {
		return func(n float64, _ int) float64 { return setUp + n*each }
	}
	for name, c := range map[string]struct {
		seconds     func(n float64, step int) float64
		long, short span // in iterations
	}{
		"a microsecond each": {linear(0, 1e-6), span{24e4, 31e4}, span{4000, 4001}},
		"early steps are disturbed": {func(n float64, step int) float64 {
			if step < 2 {
				return 0.004 + n*1e-6
			}
			return n * 1e-6
		}, span{24e4, 31e4}, span{3900, 4100}},
		"a cold first iteration": {func(n float64, _ int) float64 {
			if n == 1 {
				return 0.5
			}
			return n * 0.005
		}, span{48, 65}, span{2, 2}},
		"grows with n": {func(n float64, _ int) float64 { return n * n * 1e-10 }, span{48e3, 1e5}, span{2000, 7000}},

		"some set-up":       {linear(0.001, 1e-6), span{24e4, 31e4}, span{15e3, 20e3}},
		"much set-up":       {linear(0.5, 1e-6), span{24e4, 1e6}, span{6e4, 25e4}},
		"slow":              {linear(0, 0.25), span{2, 3}, span{0, 0}},
		"slower than a run": {linear(0, 2), span{1, 1}, span{0, 0}},
		"ignores n":         {linear(0.1, 0), span{1e9, 1e9}, span{2, 25e7}},
	} {
		var steps []step
		for n := 1.0; n > 0; n = nextIterations(steps, 0.3) {
			steps = append(steps, step{n, c.seconds(n, len(steps))})
		}
		long, short := steps[len(steps)-1].n, float64(shortIterations(steps, 0.004))
		if !within(long, c.long) || !within(short, c.short) || len(steps) > 20 {
			t.Errorf("%s: runs of %v and %v iterations, after %v", name, long, short, steps)
		}
	}
}

// A benchmark that is slow to start needs several pairs in a round to see through
// noise, and gets them only while it is in doubt.
func TestPairsInARound(t *testing.T) {
	defer func() { runBinary = testbin.Binary.Run }()
	for _, c := range []struct {
		process time.Duration
		need    gate.Need
		want    int
	}{
		{5 * time.Millisecond, gate.Need{Short: true, Urgency: gate.Owed}, 5},
		{5 * time.Millisecond, gate.Need{Short: true, Urgency: gate.Suspect}, 5},
		{100 * time.Millisecond, gate.Need{Short: true, Urgency: gate.Owed}, 1},
		{100 * time.Millisecond, gate.Need{Short: true, Urgency: gate.Idle}, 4},
		{100 * time.Millisecond, gate.Need{Short: true, Urgency: gate.Alarming}, 4},
		{100 * time.Millisecond, gate.Need{Long: true, Urgency: gate.Alarming}, 1},
		{time.Second, gate.Need{Short: true, Urgency: gate.Alarming}, 1},
	} {
		runBinary = func(testbin.Binary, context.Context, testbin.Request) ([]byte, error) {
			time.Sleep(c.process)
			return []byte("BenchmarkA 100 5 ns/op\nPASS\n"), nil
		}
		b := &benchmark{leaf: leaf{name: "BenchmarkA"}, old: new(pkg), new: new(pkg)}
		synctest.Test(t, func(t *testing.T) {
			if err := new(Comparison).extend(t.Context(), b, c.need); err != nil {
				t.Fatal(err)
			}
		})
		rounds := slices.Concat(b.Short, b.Long)
		if len(rounds) != 1 || len(rounds[0].Old) != c.want || len(rounds[0].New) != c.want {
			t.Errorf("%v a process, %+v: got %v, want one round of %d pairs", c.process, c.need, rounds, c.want)
		}
	}
}
