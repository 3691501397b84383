package paired

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/waitbench/waitbench/internal/compare"
	"github.com/waitbench/waitbench/internal/gate"
)

func cell(better compare.Direction, was, is []float64) gate.Cell {
	return gate.Cell{Rule: gate.Rule{Unit: compare.Unit{Better: better, Timed: true}, Threshold: 0.05}, Old: was, New: is}
}

// simulate samples a benchmark until it is clear, on a machine whose speed
// drifts, with 1 to 8% noise, and with a burst of load on one sample in twenty.
func simulate(r *rand.Rand, factor float64, cells int) gate.Status {
	c, noise := cell(compare.Lower, nil, nil), 0.01+0.07*r.Float64()
	sample := func(mean float64) float64 {
		if r.IntN(20) == 0 {
			mean *= 1 + r.Float64()
		}
		return mean * math.Exp(noise*r.NormFloat64())
	}
	for _, look := range Looks {
		for len(c.Old) < look {
			speed := 1 + r.Float64()
			c.Old, c.New = append(c.Old, sample(speed)), append(c.New, sample(speed*factor))
		}
		if e := Test(c, cells); e.Status != gate.Unclear {
			return e.Status
		}
	}
	return gate.Unclear
}

func TestErrorRates(t *testing.T) {
	const trials, cells = 5000, 10
	for _, tt := range []struct {
		factor      float64
		status      gate.Status
		least, most float64
	}{
		{1, gate.Regressed, 0, 0.0002},
		{1, gate.Fine, 0.99, 1},
		{1.05, gate.Regressed, 0, gate.Alpha / cells},
		{1.05, gate.Fine, 0, 0.25},
		{1.10, gate.Regressed, 0.93, 1},
		{1.15, gate.Regressed, 0.99, 1},
	} {
		r, n := rand.New(rand.NewPCG(1, 2)), 0.0
		for range trials {
			if simulate(r, tt.factor, cells) == tt.status {
				n++
			}
		}
		t.Logf("×%v: %s in %v", tt.factor, tt.status, n/trials)
		if n/trials < tt.least || n/trials > tt.most {
			t.Errorf("want from %v to %v", tt.least, tt.most)
		}
	}
}

func TestConstantSamples(t *testing.T) {
	for _, tt := range []struct {
		better  compare.Direction
		was, is float64
		n       int
		change  float64
		status  gate.Status
	}{
		{compare.Lower, 100, 100, MinToPass - 1, 0, gate.Unclear},
		{compare.Lower, 100, 105, MinToPass, 0.05, gate.Fine},
		{compare.Lower, 100, 106, MinToFail - 1, 0.06, gate.Unclear},
		{compare.Lower, 100, 106, MinToFail, 0.06, gate.Regressed},
		{compare.Lower, 0, 1, MinToFail, math.Inf(1), gate.Regressed},
		{compare.Lower, 1, 0, MinToFail, -1, gate.Fine},
		{compare.Higher, 100, 90, MinToFail, -0.1, gate.Regressed},
		{compare.Higher, 100, 200, MinToFail, 1, gate.Fine},
	} {
		e := Test(cell(tt.better, slices.Repeat([]float64{tt.was}, tt.n), slices.Repeat([]float64{tt.is}, tt.n)), 1)
		if near := e.Change == tt.change || math.Abs(e.Change-tt.change) < 1e-9; !near || e.Status != tt.status {
			t.Errorf("%+v: got %+v", tt, e)
		}
	}
}
