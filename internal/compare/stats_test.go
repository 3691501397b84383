package compare

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchmath"
)

// permutationP deals the values to two samples in every possible way.
func permutationP(a, b []float64) float64 {
	all := slices.Concat(a, b)
	u := func(inFirst uint) (u float64) {
		for i, x := range all {
			for j, y := range all {
				if inFirst>>i&1 == 0 || inFirst>>j&1 == 1 {
					continue
				}
				if x > y {
					u++
				} else if x == y {
					u += 0.5
				}
			}
		}
		return u
	}
	observed := u(1<<len(a) - 1)
	var atMost, atLeast, deals float64
	for inFirst := range uint(1) << len(all) {
		if bits.OnesCount(inFirst) != len(a) {
			continue
		}
		deals++
		dealt := u(inFirst)
		if dealt <= observed {
			atMost++
		}
		if dealt >= observed {
			atLeast++
		}
	}
	return min(1, 2*min(atMost, atLeast)/deals)
}

// draw returns n values out of so many distinct ones.
func draw(r *rand.Rand, n, distinct int) []float64 {
	sample := make([]float64, n)
	for i := range sample {
		sample[i] = float64(r.IntN(distinct))
	}
	return sample
}

func TestPValueIsThatOfEveryPermutation(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		distinct := []int{2, 3, 6, 1000}[r.IntN(4)]
		a, b := draw(r, 1+r.IntN(7), distinct), draw(r, 1+r.IntN(6), distinct)
		want := permutationP(a, b)
		p, swapped := Default.Compare(a, b).P, Default.Compare(b, a).P
		if math.Abs(p-want) > 1e-12 || math.Abs(swapped-want) > 1e-12 {
			t.Fatalf("%v against %v: p = %v, swapped %v, want %v", a, b, p, swapped, want)
		}
	}
}

func TestTiesWithUnequalSizes(t *testing.T) {
	a, b := slices.Repeat([]float64{6}, 10), []float64{6, 6, 6, 6, 6, 5}
	if p, swapped := Default.Compare(a, b).P, Default.Compare(b, a).P; p != 0.75 || swapped != 0.75 {
		t.Errorf("p = %v, swapped %v, want 0.75", p, swapped)
	}
}

// With equal sizes the library is right, on both sides of each exact limit.
func TestCompareAgreesWithLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for _, n := range []int{1, 2, 3, 4, 9, 10, 25, 26, 50, 51} {
		for _, distinct := range []int{1, 8, 1 << 30} {
			for _, alpha := range []float64{0.05, 0.2, 1e-9} {
				a, b := draw(r, n, distinct), draw(r, n, distinct)
				got := Method{Alpha: alpha}.Compare(a, b)
				limits := &benchmath.Thresholds{CompareAlpha: alpha}
				want := benchmath.AssumeNothing.Compare(benchmath.NewSample(a, limits), benchmath.NewSample(b, limits))
				sameWarnings := fmt.Sprint(got.Warnings) == fmt.Sprint(want.Warnings)
				if math.Abs(got.P-want.P) > 1e-9 || !sameWarnings {
					t.Errorf("%v against %v at %v: got %v %v, want %v %v",
						a, b, alpha, got.P, got.Warnings, want.P, want.Warnings)
				}
			}
		}
	}
}

func TestUnitOf(t *testing.T) {
	for _, c := range []struct {
		better Direction
		timed  bool
		units  []string
	}{
		{Lower, true, []string{"ns/op", "late-ns/op", "p99-ns", "ms/preload", "µs/elem", "p50_ms", "seconds"}},
		{Lower, false, []string{"B/op", "allocs/op", "rounds/op", "peak-rss-B", "MB/inuse", "text-bytes", "KiB"}},
		{Higher, true, []string{"MB/s", "ops/s", "req/sec", "items/ms", "ops-per-sec", "qps", "rows/s/core"}},
		{Unknown, false, []string{"waits", "shelves", "hit-%", "ratio", "columns", "items/batch"}},
		{Unknown, true, []string{"gc-ns/sec"}},
	} {
		for _, name := range c.units {
			if u := UnitOf(name, nil); u.Better != c.better || u.Timed != c.timed {
				t.Errorf("UnitOf(%q) = %+v", name, u)
			}
		}
	}
	declared := benchfmt.UnitMetadataMap{
		{Unit: "idle-sec/op", Key: "better"}: {Value: "higher"},
		{Unit: "idle-sec/op", Key: "assume"}: {Value: "exact"},
	}
	if got, want := UnitOf("idle-ns/op", declared), (Unit{"idle-sec/op", Higher, true, true, nil}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
