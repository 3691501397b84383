package gate

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/waitbench/waitbench/internal/compare"
)

const suiteSize = 1000

var timeRule = Rule{Unit: compare.Unit{Better: compare.Lower}, Threshold: defaultThreshold}

// noisy returns a cell with 1 to 8% noise, whose new side is factor times the old.
func noisy(r *rand.Rand, samples int, factor float64) Cell {
	c, noise := Cell{Rule: timeRule}, 0.01+0.07*r.Float64()
	for range samples {
		c.Old = append(c.Old, 1000*(1+noise*r.NormFloat64()))
		c.New = append(c.New, 1000*factor*(1+noise*r.NormFloat64()))
	}
	return c
}

func TestUnchangedSuitesPass(t *testing.T) {
	const suites = 200
	r := rand.New(rand.NewPCG(1, 1))
	failed := 0
	for range suites {
		var report Report
		for range suiteSize {
			c := noisy(r, 10, 1)
			if e := Unpaired(c, suiteSize); e.Status != Fine {
				report.Rows = append(report.Rows, &Row{Cell: c, Evidence: e})
			}
		}
		if report.Verdict() != Pass {
			failed++
		}
	}
	t.Logf("%d of %d suites failed", failed, suites)
	if failed > suites/100 {
		t.Error("that is more than 1 in 100")
	}
}

func TestDoublingIsCaughtInALargeSuite(t *testing.T) {
	const trials = 10_000
	r := rand.New(rand.NewPCG(2, 2))
	for name, outliers := range map[string][2]float64{
		"no outlier": {1, 1}, "in old": {10, 1}, "in new": {1, 10}, "in both": {10, 10}, "low in new": {1, 0.1},
	} {
		verdicts := map[Verdict]int{}
		for range trials {
			c := noisy(r, 6, 2)
			c.Old[0] *= outliers[0]
			c.New[0] *= outliers[1]
			verdicts[(&Report{Rows: []*Row{{Cell: c, Evidence: Unpaired(c, suiteSize)}}}).Verdict()]++
		}
		t.Logf("%s: %v", name, verdicts)
		if verdicts[Pass] > 0 || verdicts[Inconclusive] > trials/200 {
			t.Errorf("%s: a doubling must never pass, and must nearly always be proven", name)
		}
	}
}

// At the threshold itself, the test errs as often as it says.
func TestErrorRateAtTheThreshold(t *testing.T) {
	const trials = 20_000
	r := rand.New(rand.NewPCG(3, 3))
	alarms := 0.0
	for range trials {
		if Unpaired(noisy(r, 10, 1+defaultThreshold), 1).Status == Regressed {
			alarms++
		}
	}
	if rate := alarms / trials; math.Abs(rate-Alpha) > 0.01 {
		t.Errorf("error rate %v, want %v", rate, Alpha)
	}
}
