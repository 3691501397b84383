package suite

import (
	"cmp"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/waitbench/waitbench/scenarios"
)

func TestClaims(t *testing.T) {
	const (
		sequential = "BenchmarkEachItem/engine=loop/style=sequential 1 "
		all        = "\nBenchmarkEachItem/engine=loop/style=all 1 "
		callbacks  = "BenchmarkSteps/engine=loop/style=callbacks 1 90e6 ns/op"
		await      = "\nBenchmarkSteps/engine=loop/style=await 1 "
		workers    = "\nBenchmarkHashes/engine=go/style=workers-4 1 "
		hashes     = "BenchmarkHashes/engine=go/style=sequential-4 1 100 ns/op" + workers + "100 ns/op"
		blocking   = "BenchmarkChunks/engine=loop/style=blocking 1 200e6 ns/op "
		immediate  = "\nBenchmarkChunks/engine=loop/style=immediate 1 200e6 ns/op "
		wrong      = "# wrong: Nodes/engine=go/style=all wrong value: got 1, want 0\n"
		fanOut     = "BenchmarkFanOut/engine=go/style=tasks/n=10000 1 "
	)
	for name, test := range map[string]struct {
		run          string
		held, failed int
	}{
		"exact":                         {sequential + "800e6 wait-ns/op" + all + "200e6 wait-ns/op", 2, 0},
		"a nanosecond off, virtually":   {sequential + "800e6 wait-ns/op" + all + "200000001 wait-ns/op", 1, 1},
		"noise":                         {sequential + "810e6 ns/op" + all + "230e6 ns/op", 2, 0},
		"made sequential":               {sequential + "800e6 ns/op" + all + "800e6 ns/op", 0, 2},
		"too fast to have waited":       {sequential + "800e6 ns/op" + all + "170e6 ns/op", 1, 1},
		"no usable time":                {sequential + "800e6 ns/op" + all + "NaN ns/op", 0, 2},
		"one side of a relation":        {all + "200e6 ns/op", 1, 0},
		"await at its bound":            {callbacks + await + "99e6 ns/op", 2, 0},
		"await half as slow again":      {callbacks + await + "135e6 ns/op", 1, 1},
		"no gain from four cores":       {hashes, 1, 1},
		"a gain, in the best sample":    {hashes + workers + "99 ns/op" + workers + "30 ns/op", 2, 0},
		"no gain from one core":         {"# cores: 1\n" + hashes, 1, 0},
		"no timer was watched":          {blocking + "200e6 lag-ns/op" + immediate + "NaN lag-ns/op", 2, 1},
		"a ratio of nothing to nothing": {blocking + "0 lag-ns/op" + immediate + "0 lag-ns/op", 1, 2},
		"very late, at scale":           {fanOut + "9e9 ns/op", 1, 0},
		"early, at scale":               {fanOut + "20e6 ns/op", 0, 1},
		"a wrong value":                 {wrong, 0, 1},
		"a wrong value in each turn":    {wrong + wrong, 0, 1},
		"a wrong value and a right one": {wrong + "BenchmarkNodes/engine=loop/style=all 1 20e6 ns/op", 0, 1},
	} {
		if held, failed := read(t, test.run+"\n").Claims(); held != test.held || len(failed) != test.failed {
			t.Errorf("%s: %d held and %q failed, want %d and %d", name, held, failed, test.held, test.failed)
		}
	}
}

func TestClaimsAreWordedFromTheirBounds(t *testing.T) {
	f := read(t, `
BenchmarkBatch/engine=loop/style=each 1 2e6 ns/op 10 flushes/op
BenchmarkBatch/engine=loop/style=microtask 1 1e6 ns/op 1 flushes/op
`).Findings[0]
	upTo := func(high float64) scenarios.Bound { return scenarios.Bound{Low: math.Inf(-1), High: high} }
	for want, claim := range map[string]scenarios.Claim{
		"the number of flushes of each is at most 0 (each on loop has 10, over 0)": {Style: "each", Is: upTo(0)},
		"the number of flushes of each is 0 (each on loop has 10, over 0)":         {Style: "each"},
		"the number of flushes of each is 9× to 11× that of microtask": {
			Style: "each", Is: scenarios.Bound{Low: 9, High: 11}, Of: "microtask",
		},
		"the time of each is at least 2 ms": {
			Style: "each", Metric: scenarios.Time, Is: scenarios.Bound{Low: 0.002, High: math.Inf(1)},
		},
		"the number of flushes of each is at most 10 on loop": { // it does not speak for what did not run
			Style: "each", Is: upTo(10), Engines: []scenarios.Engine{scenarios.Loop, scenarios.Node},
		},
	} {
		if v, _ := f.judgeClaim(claim); v.String() != want {
			t.Errorf("got %q, want %q", v, want)
		}
	}
}

// A claim that names no style is never judged, and so could never fail.
func TestClaimsNameStyles(t *testing.T) {
	for _, s := range scenarios.All() {
		has := func(name string) bool {
			return slices.ContainsFunc(s.Styles, func(style scenarios.Style) bool { return style.Name == name })
		}
		for _, claim := range s.Claims {
			if !has(claim.Style) || claim.Of != "" && !has(claim.Of) {
				t.Errorf("%s lacks a style that this claim names: %+v", s.Name, claim)
			}
		}
	}
}

// Each claim is judged in a full run, and fails on each of its engines when the
// figure is a little past the bound.
func TestEveryClaimCanFail(t *testing.T) {
	data, err := os.ReadFile("../../results/real.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range read(t, string(data)).Findings {
		for _, claim := range f.Scenario.Claims {
			m := cmp.Or(claim.Metric, f.Scenario.About)
			past := 1.01 * claim.Is.High
			if math.IsInf(past, 0) {
				past = 0.99 * claim.Is.Low
			}
			tried := 0
			for _, r := range f.rows {
				if r.Style.Name != claim.Style || claim.Engines != nil && !slices.Contains(claim.Engines, r.Engine) {
					continue
				}
				unit := 1.0
				if claim.Of != "" {
					unit = f.base(r, claim.Of).judged(cmp.Or(claim.OfMetric, m))
				}
				samples := r.values(m)
				measured := slices.Clone(samples)
				for i := range samples {
					samples[i] = past * unit
				}
				if v, _ := f.judgeClaim(claim); len(v.failures) == 0 {
					t.Errorf("%s: %q holds at %v", r.Name(), v, past)
				}
				copy(samples, measured)
				tried++
			}
			if tried == 0 {
				t.Errorf("%s: no case is covered by %+v", f.Scenario.Name, claim)
			}
		}
	}
}
